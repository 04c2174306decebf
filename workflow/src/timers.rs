//! Durable timers. A timer is a row, and firing it deletes that row in the same transaction as its effect. So any
//! number of nodes may try to fire it, and a crash at any point leaves it either fired or still due.

use std::{collections::HashMap, time::Duration};

use baton_domain::{
    assignments::{FireTimer, TimerKind},
    members::{Actor, Via, Workspace},
};
use futures::future::join_all;
use jiff::{SignedDuration, Timestamp, civil::Date};
use tokio::task::{AbortHandle, JoinSet};
use tracing::error;
use uuid::Uuid;

use crate::{
    Baton, Result,
    command::Handle,
    command::Writer,
    members::WORKSPACE,
    store::{Columns, Sql},
};

/// How late a timer can fire on a server that is not overloaded.
const TICK: Duration = Duration::from_millis(200);
/// A task that follows a long log then makes way for the next, which fires the deadlines that have come since.
const TENDED_FOR: SignedDuration = SignedDuration::from_secs(1);
const AT_ONCE: usize = 256;

impl Baton {
    /// Follows the logs, and fires timers as they fall due, until it is dropped. Each workspace has a task of its own, so
    /// one that is locked for long holds up no other.
    pub async fn run_timers(&self) -> ! {
        let (mut tasks, mut tending) = (JoinSet::new(), HashMap::new());
        loop {
            let waiting = self.waiting_workspaces().await.inspect_err(|cause| error!(%cause, "timers are not read"));
            while tasks.try_join_next().is_some() {}
            tending.retain(|_, task: &mut AbortHandle| !task.is_finished());
            for (workspace, until) in waiting.unwrap_or_default() {
                tending.entry(workspace.id).or_insert_with(|| tasks.spawn(self.clone().tend(workspace, until)));
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// Each with the time up to which its timers may fire.
    async fn waiting_workspaces(&self) -> Result<Vec<(Workspace, Timestamp)>> {
        // A clock that stands still is moved by hours that are meant to have passed.
        let until = if self.0.clock.is_fixed() { self.now() } else { self.keep_pulse().await? };
        let query = sql!(
            "SELECT {WORKSPACE} FROM workspaces w WHERE w.id IN (
                 SELECT workspace_id FROM timers WHERE due_at <= ?
                 UNION SELECT c.workspace_id FROM log_cursors c CROSS JOIN workspaces o
                 WHERE o.id = c.workspace_id AND c.seq < o.last_seq)",
            until
        );
        Ok(self.pools().read().await?.all(query).await?.into_iter().map(|workspace| (workspace, until)).collect())
    }

    async fn tend(self, workspace: Workspace, until: Timestamp) {
        let only = sql!("w.id = ?", workspace.id);
        loop {
            let behind =
                self.follow_logs_where(&only).await.inspect_err(|cause| error!(%cause, "a log is not followed"));
            if let Err(cause) = self.fire_timers_where(&only, until).await {
                error!(%cause, "a timer failed, and stays due");
            }
            if !matches!(behind, Ok(true)) || self.now() > until + TENDED_FOR {
                return;
            }
        }
    }

    /// Fires all that is due by the clock, and whatever that makes due. One that fails holds up no other.
    pub async fn fire_due_timers(&self) -> Result<()> {
        self.fire_timers_where(&sql!("TRUE"), Timestamp::MAX).await
    }

    /// A migration leaves a timer for what SQL cannot do.
    pub(crate) async fn finish_migrations(&self) -> Result<()> {
        self.fire_timers_where(&sql!("t.kind IN ?", [TimerKind::Labels, TimerKind::Search].as_slice()), Timestamp::MAX)
            .await
    }

    async fn fire_timers_where(&self, workspaces: &Sql, until: Timestamp) -> Result<()> {
        let mut failures = Vec::new();
        loop {
            let query = sql!(
                "SELECT {WORKSPACE}, t.kind, t.subject_id FROM timers t CROSS JOIN workspaces w
                 WHERE t.due_at <= ? AND w.id = t.workspace_id AND ? AND (t.kind <> ? OR t.due_at <= ?
                     AND NOT EXISTS (SELECT 1 FROM timers WHERE workspace_id = w.id AND kind = ?))
                 ORDER BY t.due_at LIMIT ? OFFSET ?",
                self.now(),
                workspaces,
                TimerKind::Assignment,
                until,
                TimerKind::Outage,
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

    /// As [`Self::set_timer`], for the start of a day in the workspace's time zone.
    pub async fn set_timer_on(&mut self, kind: TimerKind, subject: impl Into<Uuid>, day: Option<Date>) -> Result<()> {
        let zone = self.time_zone(None).await?;
        self.set_timer(kind, subject, day.and_then(|day| zone.to_timestamp(day.into()).ok())).await
    }

    /// Sets a timer, unless it is running already.
    pub async fn start_timer(&mut self, kind: TimerKind, subject: impl Into<Uuid>, due: Timestamp) -> Result<()> {
        let row = self.timer_key(kind, subject.into()).and(columns! { due_at: due });
        self.db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("timers"))).await.map(drop)
    }

    /// For subjects that are new, and so have no timers yet. It takes no statement of its own.
    pub fn start_timers(&mut self, kind: TimerKind, due: impl IntoIterator<Item = (Uuid, Timestamp)>) -> Result<()> {
        let rows = due.into_iter().map(|(subject, due)| self.timer_key(kind, subject).and(columns! { due_at: due }));
        let rows = rows.collect();
        self.db.insert_later("timers", rows, "")
    }

    fn timer_key(&self, kind: TimerKind, subject: Uuid) -> Columns {
        columns! { workspace_id: self.workspace, kind: kind, subject_id: subject }
    }
}

impl Handle for FireTimer {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let key = writer.timer_key(self.kind, self.subject).conditions();
        let take = sql!("DELETE FROM timers WHERE ? AND due_at <= ? RETURNING due_at", key, writer.now);
        let Some(due) = writer.db.first(take).await? else { return Ok(()) };
        match self.kind {
            TimerKind::Assignment => writer.expire(self.subject.into()).await,
            TimerKind::Ticket => writer.report_unattended(self.subject.into()).await,
            TimerKind::Returned => writer.report_returned(self.subject.into()).await,
            TimerKind::HandoffReminder => writer.remind_receiver(self.subject.into()).await,
            TimerKind::HandoffDeadline => writer.report_deadline(self.subject.into()).await,
            TimerKind::Decision => writer.repeat_decision(self.subject.into()).await,
            TimerKind::DueDate => writer.remind_of_due_date(self.subject.into()).await,
            TimerKind::PipelineStep => writer.take_step(self.subject.into()).await,
            TimerKind::Iterations => writer.keep_cadence().await,
            TimerKind::Labels => writer.merge_twin_labels().await,
            TimerKind::Search => crate::search::rebuild(&mut writer.db).await,
            TimerKind::Template => writer.recur(self.subject.into(), due).await,
            TimerKind::Outage => writer.make_up_for_outage(due).await,
            TimerKind::Attachment => writer.discard(self.subject.into()).await,
            TimerKind::Artifact => writer.settle_upload(self.subject.into()).await,
        }
    }
}
