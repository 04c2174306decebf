//! Sends a run's status updates, escalations and other small reports, without ever making the agent wait.

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::text;
use crate::agent::secrets::Secrets;
use crate::agent::work::Job;
use crate::bridge::frames::FromAgent;

const UPDATE_INTERVAL: Duration = Duration::from_secs(1);
/// As many as one assignment can have open.
const WAITING_ESCALATIONS: usize = 20;

pub struct Reports {
    secrets: Secrets,
    latest: watch::Sender<String>,
    escalations: mpsc::Sender<String>,
    frames: mpsc::UnboundedSender<FromAgent>,
    _open: DropGuard,
}

/// Where to put the reports, and the future that sends them. That ends once they are dropped and the last is sent.
pub fn open(job: &Job, secrets: Secrets) -> (Reports, impl Future<Output = ()>) {
    let (latest, mut lines) = watch::channel(String::new());
    let (escalations, mut reasons) = mpsc::channel(WAITING_ESCALATIONS);
    let (frames, mut unsent) = mpsc::unbounded_channel();
    let finished = CancellationToken::new();
    let reports = Reports { secrets, latest, escalations, frames, _open: finished.clone().drop_guard() };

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
    let telling = async move {
        while let Some(frame) = unsent.recv().await {
            job.tell(frame).await;
        }
    };
    let while_it_runs = job.stop.run_until_cancelled(async { tokio::join!(updating, escalating) });
    (reports, async { _ = tokio::join!(while_it_runs, telling) })
}

impl Reports {
    pub fn stderr_line(&self, line: &str) {
        match line.strip_prefix("/escalate ").filter(|reason| !reason.trim().is_empty()) {
            // With so many waiting, one more would tell nobody anything.
            Some(reason) => _ = self.escalations.try_send(self.fit(reason.trim_start())),
            None => self.update(line),
        }
    }

    /// Only the latest in each second is sent.
    pub fn update(&self, line: &str) {
        let line = self.fit(line);
        if !line.is_empty() {
            self.latest.send_replace(line);
        }
    }

    /// These keep their order.
    pub fn send(&self, frame: FromAgent) {
        _ = self.frames.send(frame);
    }

    fn fit(&self, line: &str) -> String {
        text::printable(&self.secrets.mask(line.trim_end()))
    }
}
