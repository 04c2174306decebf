//! `--check`: a command that the runner itself runs on the agent's work.

use std::path::Path;

use anyhow::{Context, Result};
use baton_domain::coding::{CHECK_OUTPUT_BYTES, Check};
use tokio::process::Command;

use super::git::Worktree;
use super::process::{self, Exit};
use super::run::Run;
use super::text;
use crate::agent::work::Stopped;

pub struct Checker {
    /// For the shell. It is the operator's, and holds nothing from a ticket.
    pub command: String,
    /// How often a failure goes back to the agent.
    pub retries: u32,
}

impl Checker {
    /// In a worktree it is the commit that is checked, and what the check leaves behind is no part of the work.
    pub(super) async fn check(
        &self,
        run: &Run<'_>,
        folder: &Path,
        worktree: Option<&Worktree<'_>>,
        tries: u32,
    ) -> Result<Check> {
        if let Some(worktree) = worktree {
            worktree.commit(run).await?;
        }
        run.notice(&format!("Running the check: {}", self.command));
        run.reports.update("Running the check");
        let mut output = String::new();
        let on_line = |line: &str| {
            run.transcript.output(line);
            output += line;
            if output.len() > 8 * CHECK_OUTPUT_BYTES {
                output.drain(..output.ceil_char_boundary(4 * CHECK_OUTPUT_BYTES));
            }
        };
        let exit = process::run(self.shell(folder), "", on_line, &run.job.stop).await;
        if let Some(worktree) = worktree {
            worktree.discard().await?;
        }
        let Exit { status, .. } = exit.context("The check could not be run")?.ok_or(Stopped)?;
        run.notice(&if status.success() {
            "The check passed.".into()
        } else {
            format!("The check failed ({status}).")
        });

        let output = text::printable(&run.secrets.mask(&output));
        let output = output[output.ceil_char_boundary(output.len().saturating_sub(CHECK_OUTPUT_BYTES))..].to_owned();
        Ok(Check { command: run.secrets.mask(&self.command), passed: status.success(), tries, output })
    }

    /// All that it prints goes to stderr, and so stays in order.
    fn shell(&self, folder: &Path) -> Command {
        let (shell, arguments) = match cfg!(windows) {
            true => ("cmd", ["/C".to_owned(), format!("({}) 1>&2", self.command)]),
            false => ("sh", ["-c".to_owned(), format!("exec 1>&2\n{}", self.command)]),
        };
        let mut command = process::command(shell, folder);
        command.args(arguments);
        command
    }
}
