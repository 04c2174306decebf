//! The `baton` binary.

use std::process::ExitCode;

use clap::Parser;

#[tokio::main]
async fn main() -> ExitCode {
    baton::Cli::parse().run().await
}
