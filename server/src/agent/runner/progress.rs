//! Turns a command's stderr into status updates and escalations, without ever making the command wait.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::text;
use crate::agent::work::Job;

const UPDATE_INTERVAL: Duration = Duration::from_secs(1);
const TAIL_LINES: usize = 20;
/// As many as one assignment can have open.
const WAITING_ESCALATIONS: usize = 20;

pub struct Stderr {
    latest: watch::Sender<String>,
    escalations: mpsc::Sender<String>,
    finished: CancellationToken,
    tail: VecDeque<String>,
}

/// Where to put the lines, and the future that reports them. That ends once the last has been reported.
pub fn report(job: &Job) -> (Stderr, impl Future<Output = ()>) {
    let (latest, mut lines) = watch::channel(String::new());
    let (escalations, mut reasons) = mpsc::channel(WAITING_ESCALATIONS);
    let finished = CancellationToken::new();
    let stderr = Stderr { latest, escalations, finished: finished.clone(), tail: VecDeque::new() };

    let updating = async move {
        while lines.changed().await.is_ok() {
            let line = lines.borrow_and_update().clone();
            job.update(line).await;
            _ = timeout(UPDATE_INTERVAL, finished.cancelled()).await;
        }
    };
    let escalating = async move {
        while let Some(reason) = reasons.recv().await {
            job.escalate(reason).await;
        }
    };
    (stderr, async { _ = tokio::join!(updating, escalating) })
}

impl Stderr {
    pub fn take(&mut self, line: &str) {
        let line = text::printable(line.trim_end());
        if line.is_empty() {
            return;
        }
        match line.strip_prefix("/escalate ") {
            // With so many waiting, one more would tell nobody anything.
            Some(reason) => _ = self.escalations.try_send(reason.trim_start().to_owned()),
            None => _ = self.latest.send_replace(line.clone()),
        }
        if self.tail.len() == TAIL_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }

    /// Gives the last lines.
    pub fn finish(self) -> Vec<String> {
        self.finished.cancel();
        self.tail.into()
    }
}
