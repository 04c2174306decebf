//! Undoing an agent's changes to tickets. A preview is the same work, in a transaction that is never committed.

mod restore;
mod scope;

use baton_domain::{
    audit::EventKind,
    members::{Access, Actor, Via},
    undo::{Undo, UndoReport},
};

use crate::{Baton, Result, audit::Entry, execute::Handle, transaction::Writer};

impl Baton {
    pub async fn preview_undo(&self, actor: &Actor, undo: Undo) -> Result<UndoReport> {
        actor.authorize(Access::HumanContributor)?;
        undo.handle(&mut self.writer(actor).await?).await
    }
}

impl Handle for Undo {
    async fn handle(self, writer: &mut Writer) -> Result<UndoReport> {
        let undoer = Actor { via: Via::Undo, ..writer.actor.clone() };
        let mut undoing = writer.acting_as(undoer);
        let work = undoing.stop_and_gather(self.scope()?).await?;
        let report = UndoReport { cancelled: work.cancelled, tickets: undoing.restore_all(work.tickets).await? };
        drop(undoing);
        if report.cancelled + report.changed() > 0 {
            let undone = Entry::new(EventKind::ChangesUndone, &work.agent).under(self.assignment);
            writer.record(undone.note(Some(report.summary()))).await?;
        }
        Ok(report)
    }
}
