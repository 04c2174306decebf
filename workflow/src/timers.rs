//! Durable timers. A timer is a row, and firing it deletes that row in the same transaction as its effect. So any
//! number of nodes may try to fire it, and a crash at any point leaves it either fired or still due.

use std::time::Duration;

use baton_domain::{
    assignments::{FireTimer, TimerKind},
    members::{Actor, Via},
};
use futures::future::join_all;
use jiff::Timestamp;
use uuid::Uuid;

use crate::{Baton, Result, execute::Handle, members::WORKSPACE, store::Columns, transaction::Writer};

/// How late a timer can fire on a server that is not overloaded.
const TICK: Duration = Duration::from_millis(200);
const AT_ONCE: usize = 256;

impl Baton {
    /// Follows the logs, and fires timers as they fall due, until it is dropped.
    pub async fn run_timers(&self) -> ! {
        loop {
            let behind = self.follow_logs().await.inspect_err(|cause| tracing::error!(%cause, "a log is not followed"));
            if let Err(cause) = self.fire_due_timers().await {
                tracing::error!(%cause, "a timer failed, and stays due");
            }
            if !matches!(behind, Ok(true)) {
                tokio::time::sleep(TICK).await;
            }
        }
    }

    /// Fires all that is due by the clock, and whatever that makes due. One that fails holds up no other.
    pub async fn fire_due_timers(&self) -> Result<()> {
        let mut failures = Vec::new();
        loop {
            let query = sql!(
                "SELECT {WORKSPACE}, t.kind, t.subject_id FROM timers t CROSS JOIN workspaces w
                 WHERE t.due_at <= ? AND w.id = t.workspace_id ORDER BY t.due_at LIMIT ? OFFSET ?",
                self.now(),
                AT_ONCE,
                failures.len()
            );
            let due: Vec<(_, _, _)> = self.pools().read().await?.all(query).await?;
            if due.is_empty() {
                return failures.pop().map_or(Ok(()), Err);
            }
            let firings = due.into_iter().map(|(workspace, kind, subject)| async move {
                self.execute(&Actor::system(workspace, Via::Timer), FireTimer { kind, subject }).await
            });
            failures.extend(join_all(firings).await.into_iter().filter_map(Result::err));
        }
    }
}

impl Writer {
    /// Sets, moves or, with `None`, clears a timer.
    pub async fn set_timer(&mut self, kind: TimerKind, subject: impl Into<Uuid>, due: Option<Timestamp>) -> Result<()> {
        let key = self.timer_key(kind, subject.into());
        let statement = match due {
            Some(due) => key.upsert_into("timers", columns! { due_at: due }),
            None => sql!("DELETE FROM timers WHERE ?", key.conditions()),
        };
        self.db.execute(statement).await.map(drop)
    }

    /// Sets a timer, unless it is running already.
    pub async fn start_timer(&mut self, kind: TimerKind, subject: impl Into<Uuid>, due: Timestamp) -> Result<()> {
        let row = self.timer_key(kind, subject.into()).and(columns! { due_at: due });
        self.db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("timers"))).await.map(drop)
    }

    fn timer_key(&self, kind: TimerKind, subject: Uuid) -> Columns {
        columns! { workspace_id: self.workspace, kind: kind, subject_id: subject }
    }
}

impl Handle for FireTimer {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let key = writer.timer_key(self.kind, self.subject).conditions();
        let take = sql!("DELETE FROM timers WHERE ? AND due_at <= ?", key, writer.now);
        if writer.db.execute(take).await? == 0 {
            return Ok(());
        }
        match self.kind {
            TimerKind::Assignment => writer.expire(self.subject.into()).await,
            TimerKind::Ticket => writer.report_unattended(self.subject.into()).await,
            TimerKind::HandoffReminder => writer.remind_receiver(self.subject.into()).await,
            TimerKind::HandoffDeadline => writer.report_deadline(self.subject.into()).await,
            TimerKind::PipelineStep => writer.take_step(self.subject.into()).await,
            TimerKind::Artifact => writer.settle_upload(self.subject.into()).await,
        }
    }
}
