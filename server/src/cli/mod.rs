//! The command line. Results go to stdout, and progress and logs to stderr.

mod admin;
mod agent;
mod audit;
mod backup;
mod export;
mod import;
mod logging;
mod output;
mod remote;
mod serve;
mod signals;
mod storage;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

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
    #[command(flatten)]
    logging: logging::Logging,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the pages and the API
    Serve(serve::Serve),
    /// Connect an agent to a server
    #[command(subcommand)]
    Agent(agent::Agent),
    /// Keep a server's address and an API token, for `ticket`, `inbox` and `logs`
    Login(remote::Login),
    /// List, read and change tickets on a server
    Ticket(Box<remote::Tickets>),
    /// Show what waits for you
    Inbox(remote::Inbox),
    /// Print a run's transcript
    Logs(remote::Logs),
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
    /// Write all the data to one file, also while serving
    Backup(backup::BackUp),
    /// Fill an empty SQLite or PostgreSQL database from a backup
    Restore(backup::Restore),
    /// Print a shell's completions for this program
    Completions { shell: Shell },
}

impl Cli {
    pub async fn run(self) -> ExitCode {
        let Self { command, storage, output, logging } = self;
        logging.start();

        let result = match command {
            Command::Serve(serve) => serve.run(&storage, output).await,
            Command::Agent(agent) => agent.run(&storage).await,
            Command::Login(login) => login.run(&storage, output).await,
            Command::Ticket(tickets) => tickets.run(&storage, output).await,
            Command::Inbox(inbox) => inbox.run(&storage, output).await,
            Command::Logs(logs) => logs.run(&storage, output).await,
            Command::Admin(admin) => admin.run(&storage, output).await,
            Command::Import(import) => import.run(&storage, output).await,
            Command::Export(export) => export.run(&storage).await,
            Command::Audit(audit) => audit.run(&storage, output).await,
            Command::Backup(back_up) => back_up.run(&storage, output).await,
            Command::Restore(restore) => restore.run(&storage, output).await,
            Command::Completions { shell } => print_completions(shell),
        };
        let Err(error) = result else { return ExitCode::SUCCESS };
        // A reader that has had enough, such as `head`, needs no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    }
}

fn print_completions(shell: Shell) -> anyhow::Result<()> {
    // The generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "baton", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
