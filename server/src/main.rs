//! The `baton` binary.

use std::process::ExitCode;

use clap::Parser;

/// Rendering a page is mostly small allocations, at which this is faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    baton::Cli::parse().run().await
}
