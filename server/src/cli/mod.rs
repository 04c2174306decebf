//! The command line. Results go to stdout, and progress and logs to stderr.

mod admin;
mod agent;
mod audit;
mod export;
mod import;
mod output;
mod serve;
mod signals;
mod storage;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::output::Output;
use self::storage::Storage;

/// A self-hosted ticket tracker that people and AI agents share.
#[derive(Parser)]
#[command(name = "baton", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    storage: Storage,
    #[command(flatten)]
    output: Output,
    /// What to log, as a level or a list of `target=level`
    #[arg(long, env = "BATON_LOG", global = true, default_value = "warn,baton=info", value_name = "FILTER")]
    log: String,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the pages and the API
    Serve(serve::Serve),
    /// Connect an agent to a server
    #[command(subcommand)]
    Agent(agent::Agent),
    /// Manage accounts and fill workspaces
    #[command(subcommand)]
    Admin(admin::Admin),
    /// Import another tracker's export: Jira, Linear, GitHub, Beads, Baton or plain CSV
    Import(import::Import),
    /// Write a workspace's tickets to stdout
    Export(export::Export),
    /// Verify or export a workspace's audit trail
    #[command(subcommand)]
    Audit(audit::Audit),
}

impl Cli {
    pub async fn run(self) -> ExitCode {
        let Self { command, storage, output, log } = self;
        tracing_subscriber::fmt()
            .with_env_filter(EnvFilter::new(log))
            .with_writer(io::stderr)
            .with_ansi(io::stderr().is_terminal())
            .init();

        let result = match command {
            Command::Serve(serve) => serve.run(&storage, output).await,
            Command::Agent(agent) => agent.run().await,
            Command::Admin(admin) => admin.run(&storage, output).await,
            Command::Import(import) => import.run(&storage, output).await,
            Command::Export(export) => export.run(&storage).await,
            Command::Audit(audit) => audit.run(&storage, output).await,
        };
        let Err(error) = result else { return ExitCode::SUCCESS };
        // A reader that has had enough, such as `head`, needs no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    }
}
