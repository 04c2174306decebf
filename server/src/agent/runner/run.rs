//! One run: the agent's turns with the check between them, and then its commit.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use baton_domain::coding::PassageKind;
use baton_domain::members::Secret;
use futures::future::join;
use tokio::process::Command;

use super::acp::Session;
use super::git::Worktree;
use super::plain::Plain;
use super::reports::{self, Reports};
use super::{Runner, artifacts, process, text};
use crate::agent::secrets::Secrets;
use crate::agent::transcript::Transcript;
use crate::agent::work::{Ending, Job, Stopped};
use crate::bridge::frames::FromAgent;
use crate::scratch::Scratch;

/// How long a run that was stopped goes on trying to report its last words and its cost.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub struct Run<'a> {
    pub runner: &'a Runner,
    pub job: &'a Job,
    pub token: Secret,
    pub secrets: Secrets,
    pub transcript: Transcript,
    pub reports: Reports,
    artifacts: PathBuf,
}

enum Agent<'a> {
    Plain(Plain<'a>),
    Acp(Box<Session<'a>>),
}

pub async fn carry_out(runner: &Runner, job: &Job) -> Result<Ending> {
    let supervised = runner.acp.is_some() || runner.repository.is_some() || runner.checker.is_some();
    let token = job.unless_stopped(job.client.run_token(&job.briefing, supervised)).await;
    let token = token.context("The run's token could not be had")?;
    let folder = Scratch::new().context("The folder for artifacts could not be made")?;
    let secrets =
        Secrets::with([&runner.token, &token], runner.repository.as_ref().and_then(|it| it.origin.as_deref()));
    let (transcript, (reports, reporting)) = (Transcript::new(secrets.clone()), reports::open(job, secrets.clone()));
    let run = Run {
        runner,
        job,
        token,
        secrets: secrets.clone(),
        transcript: transcript.clone(),
        reports,
        artifacts: folder.path(),
    };

    let mut outcome = Err(Stopped.into());
    let working = async {
        outcome = run.work().await;
        run.transcript.close();
        drop(run);
        job.stop.cancelled().await;
        tokio::time::sleep(LAST_WORDS).await;
    };
    // Reporting ends only once the work has.
    tokio::select! {
        () = working => {}
        _ = join(transcript.send(job), reporting) => {}
    }

    let (said, ending): (_, fn(String) -> Ending) = match outcome {
        Ok(result) => (result, Ending::Completed),
        Err(error) if error.is::<Stopped>() => return Err(error),
        Err(error) => (format!("{error:#}"), Ending::Failed),
    };
    let remarks = artifacts::upload_all(job, folder).await;
    Ok(ending(text::result(&secrets.mask(&said), &remarks)))
}

impl Run<'_> {
    pub fn notice(&self, text: &str) {
        self.transcript.note(PassageKind::Notice, text);
    }

    /// However the agent ends, what it has left is committed.
    async fn work(&self) -> Result<String> {
        let Some(repository) = &self.runner.repository else { return self.converse(None).await };
        let worktree = repository.check_out(self).await.context("The worktree could not be made")?;
        let outcome = self.converse(Some(&worktree)).await;
        let handed_in = worktree.hand_in(self, outcome.is_ok()).await;
        match (outcome?, handed_in) {
            (result, Ok(())) => Ok(result),
            (_, Err(error)) if error.is::<Stopped>() => Err(error),
            (result, Err(error)) => bail!("{error:#}\n\nThe agent had finished with:\n\n{result}"),
        }
    }

    async fn converse(&self, worktree: Option<&Worktree<'_>>) -> Result<String> {
        let folder = worktree.map_or_else(std::env::current_dir, |it| Ok(it.path().to_owned()))?;
        let mut agent = match &self.runner.acp {
            Some(acp) => Agent::Acp(Session::start(self, acp, &folder)?.into()),
            None => Agent::Plain(Plain::new(self, &folder)),
        };
        let outcome = self.take_turns(&mut agent, &folder, worktree).await;
        if let Agent::Acp(session) = agent {
            session.end().await;
        }
        outcome
    }

    async fn take_turns(
        &self,
        agent: &mut Agent<'_>,
        folder: &Path,
        worktree: Option<&Worktree<'_>>,
    ) -> Result<String> {
        let mut prompt = text::prompt(&self.job.briefing, self.runner, worktree);
        let mut tries = 0;
        loop {
            tries += 1;
            let result = match agent {
                Agent::Plain(command) => command.say(&prompt).await?,
                Agent::Acp(session) => session.say(&prompt).await?,
            };
            let Some(checker) = &self.runner.checker else { return Ok(result) };
            let check = checker.check(self, folder, worktree, tries).await?;
            let is_last = check.passed || tries > checker.retries;
            prompt = text::failed_check(&check);
            self.report(FromAgent::Check { assignment_id: self.job.briefing.assignment_id, check }).await?;
            if is_last {
                return Ok(result);
            }
        }
    }

    /// For what the run must not end without.
    pub async fn report(&self, frame: FromAgent) -> Result<()> {
        self.job.unless_stopped(self.job.client.request(frame)).await.map(drop)
    }

    /// The agent's program.
    pub fn command(&self, folder: &Path) -> Command {
        let (runner, briefing) = (self.runner, &self.job.briefing);
        let mut command = process::command(&runner.program, folder);
        command
            .args(&runner.arguments)
            .env("BATON_URL", runner.server.origin().ascii_serialization())
            .env("BATON_TOKEN", &self.token.0)
            .env("BATON_WORKSPACE", &self.job.workspace)
            .env("BATON_ASSIGNMENT_ID", briefing.assignment_id.to_string())
            .env("BATON_CHANNEL_ID", briefing.channel_id.to_string())
            .env("BATON_ARTIFACTS", &self.artifacts);
        command
    }

    pub fn unrunnable(&self) -> String {
        format!("The command `{}` could not be run", self.runner.program.display())
    }
}
