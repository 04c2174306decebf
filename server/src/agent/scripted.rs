//! The demo's agent. It follows a script, but over the real bridge.

use std::time::Duration;

use anyhow::{Context, Result};
use baton_domain::agents::{AgentPatch, CreateAgent};
use baton_domain::channels::{CreateChannel, PostMessage};
use baton_domain::coding::{MergeOrder, MergeOutcome};
use baton_domain::ids::UserId;
use baton_domain::members::{Secret, Via};
use baton_workflow::Baton;
use futures::FutureExt;
use futures::future::join;

use super::scripted_change;
use super::transcript::Transcript;
use super::work::{Ending, Job, Worker};

const NAME: &str = "demo-scripted";
const DESCRIPTION: &str = "A scripted demo agent. It runs no model and does no real work.";
const WELCOME: &str = "I am a **scripted** agent: no model, only a few fixed steps. Type one of these below and watch.

- `/assign @demo-scripted Summarize this week` runs to the end and shares a file.
- `/assign @demo-scripted Please escalate` asks for a person, which shows in your Inbox.
- `/assign @demo-scripted Please fail` fails, and the work comes back to you.
- `/cancel` stops me halfway.

You can also open a ticket and dispatch it to me. I am running a plan too: read the scripted transcript and changes of its first ticket from your Inbox and approve them, and the next ones start. The Agents page shows how to connect an agent of your own.";
const STEPS: [&str; 3] = ["reading the assignment", "pretending to work", "writing a report"];
const STEP_TIME: Duration = Duration::from_secs(2);

pub struct Scripted;

impl Scripted {
    /// Adds the agent to the demo, with a channel in which it says what to try. Gives its token.
    pub async fn enrol(baton: &Baton, owner: UserId, workspace: &str) -> Result<Secret> {
        let owner = baton.actor_for_user(owner, workspace, Via::Page).await?;
        let profile = AgentPatch { description: Some(DESCRIPTION.into()), ..CreateAgent::named(NAME).0 };
        let token =
            baton.execute(&owner, CreateAgent(profile)).await?.token.context("the new agent has no token")?.reveal();
        let channel = baton.execute(&owner, CreateChannel { name: "general".into() }).await?.id.into();
        let agent = baton.actor_for_token(&token.0, Via::Bridge).await?;
        baton.execute(&agent, PostMessage { channel, content: WELCOME.into() }).await?;
        baton.demo_plan(&owner, NAME).await?;
        Ok(token)
    }

    async fn play(job: &Job, transcript: &Transcript) -> Ending {
        // The lines after the first may quote a ticket, whose words are not meant for the script.
        let task = job.briefing.description.lines().next().unwrap_or_default();
        let is_first_run = job.briefing.continues.is_none();
        let asks_to =
            |verb| is_first_run && task.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case(verb));
        for (index, step) in STEPS.iter().enumerate() {
            job.update(format!("Scripted step {} of {}: {step}", index + 1, STEPS.len())).await;
            scripted_change::narrate(index, transcript);
            if index == 0 && asks_to("escalate") {
                job.escalate("Scripted escalation: you asked for one. A real agent would say what it needs.".into())
                    .await;
            }
            tokio::time::sleep(STEP_TIME).await;
        }
        if asks_to("fail") {
            return Ending::Failed("Scripted failure: you asked for one.".into());
        }
        if let Err(error) = scripted_change::report(job).await {
            return Ending::Failed(format!("The scripted change could not be reported: {error:#}"));
        }
        let report = format!("# Scripted report\n\n{DESCRIPTION} It was asked:\n\n> {task}\n");
        match job.client.upload(&job.briefing, "scripted-report.md", report.len() as u64, report.into()).await {
            Ok(()) => Ending::Completed("Scripted result: I took my three steps and shared a report.".into()),
            Err(error) => Ending::Failed(format!("The scripted report could not be shared: {error:#}")),
        }
    }
}

impl Worker for Scripted {
    async fn work(&self, job: &Job) -> Ending {
        let transcript = Transcript::default();
        let play = Self::play(job, &transcript).inspect(|_| transcript.close());
        let played = job.stop.run_until_cancelled(join(play, transcript.send(job))).await;
        played.map_or(Ending::Stopped, |(ending, ())| ending)
    }

    /// There is no repository.
    async fn merge(&self, _: &MergeOrder) -> MergeOutcome {
        MergeOutcome::Merged
    }

    fn reply(&self) -> Option<String> {
        Some(format!("I am scripted, so this is all that I can say. To see me work, type `/assign @{NAME} anything`."))
    }
}
