//! Undoing changes to tickets. A preview is the same work, in a transaction that is never committed.

mod marks;
mod restore;
mod scope;
mod strands;

use baton_domain::audit::EventKind;
use baton_domain::members::{Actor, Via};
use baton_domain::undo::{StoppedRun, Undo, UndoReport};
use baton_domain::{Code, Refusal};

use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::secrets::fingerprint;
use crate::{Baton, Result};

impl Baton {
    pub async fn preview_undo(&self, actor: &Actor, undo: Undo) -> Result<UndoReport> {
        let mut writer = self.trial(actor).await?;
        writer.refresh_actor().await?;
        let mut report = Undo { preview: None, ..undo }.handle(&mut writer).await?;
        writer.conceal(&mut report).await.map(|()| report)
    }
}

impl Handle for Undo {
    async fn handle(self, writer: &mut Writer) -> Result<UndoReport> {
        writer.actor.authorize(self.scope()?.access())?;
        let (undoer, since) = (Actor { via: Via::Undo, ..writer.actor.clone() }, writer.counters.head.seq);
        let mut undoing = writer.acting_as(undoer);
        let work = undoing.stop_and_gather(self.scope()?).await?;
        let tickets = undoing.restore_all(work.tickets).await?;
        // What follows from the undo belongs in its report.
        undoing.finish_command().await?;
        let runs = undoing.runs_cancelled_after(since).await?;
        drop(undoing);

        let changed = tickets.iter().filter(|it| it.is_changed());
        let effects: Vec<_> = changed.map(|it| (it.ticket.id, it.trashed, it.recovered, &it.restored)).collect();
        let fingerprint = fingerprint(&(&runs, effects))?;
        if self.preview.is_some_and(|seen| seen != fingerprint) {
            let detail = "This would no longer do what its preview showed, so nothing was undone. Preview it again.";
            return Err(Refusal::new(Code::VersionConflict, detail).into());
        }
        let report = UndoReport { cancelled: runs.len(), runs, tickets, fingerprint };
        if let Some(agent) = work.agent.filter(|_| report.cancelled + report.changed() > 0) {
            let undone = Entry::new(EventKind::ChangesUndone, &agent).under(self.assignment);
            writer.record(undone.note(Some(report.summary()))).await?;
        }
        Ok(report)
    }
}

impl Writer {
    async fn runs_cancelled_after(&mut self, seq: i64) -> Result<Vec<StoppedRun>> {
        let cancelled = sql!(
            "id IN (SELECT assignment_id FROM @events WHERE seq > ? AND kind = ?)",
            seq,
            EventKind::AssignmentCancelled
        );
        let runs = self.assignments_where(cancelled).await?;
        Ok(runs.into_iter().map(|run| StoppedRun { id: run.id, agent: run.agent, channel: run.channel }).collect())
    }
}
