//! `baton logs`.

use std::time::Duration;

use anyhow::{Context, Result};
use baton_domain::assignments::{Assignment, AssignmentFilter};
use baton_domain::coding::{Passage, PassageKind, TranscriptEntry};
use baton_domain::ids::AssignmentId;
use baton_domain::limits::headline;
use baton_domain::{Code, Refusal};

use super::api::{Api, Server};
use super::screen;
use crate::cli::{Output, Storage};

const POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Logs {
    /// An assignment's id, or a ticket's key for its latest run [default: the latest run of all]
    run: Option<String>,
    /// Go on until the run ends
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    server: Server,
}

/// What has been printed of a run.
struct Follower {
    api: Api,
    output: Output,
    run: String,
    position: i64,
    remark: Option<String>,
}

impl Logs {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let api = self.server.connect(storage).await?;
        let run = match self.run.as_deref().map(str::parse::<AssignmentId>) {
            Some(Ok(id)) => id,
            _ => {
                let filter = AssignmentFilter { ticket: self.run.map(Into::into), ..AssignmentFilter::default() };
                api.list::<Assignment>(&["assignments"], &filter, 1)
                    .await?
                    .items
                    .pop()
                    .context("there has been no run")?
                    .id
            }
        };
        let mut follower = Follower { api, output, run: run.to_string(), position: 0, remark: None };
        loop {
            match follower.catch_up().await {
                Ok(true) if self.follow => {}
                Err(error) if self.follow && will_pass(&error) => tracing::warn!("trying again: {error:#}"),
                outcome => return outcome.map(drop),
            }
            tokio::time::sleep(POLL).await;
        }
    }
}

fn will_pass(error: &anyhow::Error) -> bool {
    let is_busy = |refusal: &Refusal| matches!(refusal.code, Code::RateLimited | Code::Unavailable);
    error.is::<reqwest::Error>() || error.downcast_ref().is_some_and(is_busy)
}

impl Follower {
    /// Whether the run goes on. With `--json` each line is an entry of the transcript, and there are no others.
    async fn catch_up(&mut self) -> Result<bool> {
        let run: Assignment = self.api.get(&["assignments", &self.run]).await?;
        loop {
            let (route, cursor) = (["assignments", &self.run, "transcript"], Some(self.position.to_string()));
            let page = self.api.page::<TranscriptEntry>(&route, &(), usize::MAX, cursor).await?;
            for entry in &page.items {
                screen::print(self.output, entry, &in_words(&entry.passage))?;
                self.position = entry.position;
            }
            if page.next_cursor.is_none() {
                break;
            }
        }
        let remark = match run.open_permission() {
            _ if !run.status.is_active() => Some(run.outcome()),
            Some(permission) => Some(format!("{}Answer in the Inbox.", permission.question(&run.agent))),
            // An agent that keeps no transcript has only its updates.
            None => run.last_update.as_ref().filter(|_| self.position == 0).map(|update| update.message.clone()),
        };
        if let Some(new) = remark.as_ref().filter(|_| remark != self.remark && !self.output.is_json()) {
            screen::print(self.output, &(), &format!("== {new}"))?;
        }
        self.remark = remark;
        Ok(run.status.is_active())
    }
}

fn in_words(Passage { kind, text, call }: &Passage) -> String {
    let text = console::strip_ansi_codes(text);
    let text = text.strip_suffix('\n').unwrap_or(&text);
    match (kind, call) {
        (_, Some(call)) => format!("== {} ({})\n{text}", call.title, call.status).trim_end().to_owned(),
        (PassageKind::Prompt, _) => format!("== Prompt: {}", headline(text)),
        (PassageKind::Plan, _) => format!("== Plan\n{text}"),
        (PassageKind::Notice | PassageKind::Cut, _) => format!("== {text}"),
        _ => text.to_owned(),
    }
}
