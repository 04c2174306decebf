//! Work that came back with no ticket to watch it by. It stays with a person until it is given out again or given up.

use baton_domain::{
    Refusal,
    assignments::{Assignment, GiveUp, TimerKind, UNATTENDED},
    audit::EventKind,
    ids::AssignmentId,
    inbox::InboxKind,
};

use crate::{Result, audit::Entry, command::Handle, command::Writer, inbox::NewInboxItem, store::Sql};

impl Writer {
    /// Its person has dismissed it, so they are asked again in a day.
    pub async fn put_off(&mut self, id: AssignmentId) -> Result<()> {
        match self.assignment(id).await?.ticket_id {
            Some(_) => Ok(()),
            None => self.start_timer(TimerKind::Returned, id, self.now + UNATTENDED).await,
        }
    }

    pub async fn report_returned(&mut self, id: AssignmentId) -> Result<()> {
        let last = self.assignment(id).await?;
        let text = format!("This is still not done. {}", last.outcome());
        self.ask(&last.chain, NewInboxItem::on_assignment(InboxKind::Returned, &last, &text)).await.map(drop)
    }

    /// The same work in the same channel is that work given out again.
    pub(super) async fn take_over_returned(&mut self, new: &Assignment) -> Result<()> {
        for returned in self.returned_where(sql!("channel_id = ?", new.channel_id)).await? {
            if returned.description == new.description {
                self.close_returned(returned.id).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn close_returned(&mut self, id: AssignmentId) -> Result<()> {
        self.settle(id, &[InboxKind::Returned]).await?;
        self.set_timer(TimerKind::Returned, id, None).await
    }

    async fn returned_where(&mut self, condition: Sql) -> Result<Vec<Assignment>> {
        let query = sql!(
            "? AND ticket_id IS NULL AND (
                EXISTS (SELECT 1 FROM @inbox WHERE about_id = assignments.id AND kind = ?)
                OR EXISTS (SELECT 1 FROM @timers WHERE kind = ? AND subject_id = assignments.id))",
            condition,
            InboxKind::Returned,
            TimerKind::Returned
        );
        self.assignments_where(query).await
    }
}

impl Handle for GiveUp {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let assignment = writer.assignment(self.assignment).await?;
        if assignment.ticket_id.is_some() || assignment.status.is_active() {
            let detail =
                "Only a channel's work that has come back is given up. Cancel a ticket, or a run that is active.";
            return Err(Refusal::invalid(detail).into());
        }
        if !writer.returned_where(sql!("id = ?", assignment.id)).await?.is_empty() {
            writer.close_returned(assignment.id).await?;
            writer.record(Entry::on_assignment(EventKind::WorkGivenUp, &assignment)).await?;
        }
        Ok(assignment)
    }
}
