//! Makes any program an agent: one process for each assignment.

mod artifacts;
mod process;
mod progress;
mod text;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use baton_domain::members::Secret;

use tokio::process::Command;
use url::Url;

use super::work::{Ending, Job, Worker};
use crate::scratch::Scratch;

pub struct Runner {
    pub server: Url,

    pub program: OsString,
    pub arguments: Vec<OsString>,
}

impl Worker for Runner {
    async fn work(&self, job: &Job) -> Ending {
        self.run(job).await.unwrap_or_else(|error| Ending::Failed(format!("{error:#}")))
    }
}

impl Runner {
    async fn run(&self, job: &Job) -> Result<Ending> {
        let Some(token) = job.stop.run_until_cancelled(job.client.run_token(&job.briefing)).await else {
            return Ok(Ending::Stopped);
        };
        let token = token.context("The run's token could not be had")?;
        let folder = Scratch::new().context("The folder for artifacts could not be made")?;
        let (mut stderr, reporting) = progress::report(job);
        let running = async {
            let (command, prompt) = (self.command(job, &token, &folder.path()), text::prompt(&job.briefing));
            let exit = process::run(command, &prompt, |line| stderr.take(line), &job.stop).await;
            (exit, stderr.finish())
        };
        let ((exit, stderr_tail), _) = tokio::join!(running, job.stop.run_until_cancelled(reporting));
        let exit = exit.with_context(|| format!("The command `{}` could not be run", self.program.display()))?;
        let Some(process::Exit { status, stdout }) = exit else { return Ok(Ending::Stopped) };

        let remarks = artifacts::upload_all(job, folder).await;
        Ok(if status.success() {
            Ending::Completed(text::result(&stdout, &remarks))
        } else {
            let reason = format!("The command failed ({status}).\n\n{}\n{stdout}", text::code_block(&stderr_tail));
            Ending::Failed(text::result(&reason, &remarks))
        })
    }

    fn command(&self, job: &Job, token: &Secret, artifacts: &Path) -> Command {
        let mut command = Command::new(&self.program);
        // The runner's own token is among these, and beside a server so are its key and its database.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"BATON_")) {
            command.env_remove(name);
        }
        command
            .args(&self.arguments)
            .env("BATON_URL", self.server.origin().ascii_serialization())
            .env("BATON_TOKEN", &token.0)
            .env("BATON_WORKSPACE", &job.workspace)
            .env("BATON_ASSIGNMENT_ID", job.briefing.assignment_id.to_string())
            .env("BATON_CHANNEL_ID", job.briefing.channel_id.to_string())
            .env("BATON_ARTIFACTS", artifacts);
        command
    }
}
