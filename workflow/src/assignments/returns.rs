//! Work that came back with no ticket to watch it by. It stays with a person until it is given out again or given up.

use baton_domain::{
    Refusal,
    assignments::{Assignment, GiveUp, TimerKind, UNATTENDED},
    audit::EventKind,
    ids::AssignmentId,
    inbox::InboxKind,
};
use sha2::{Digest, Sha256};

use crate::{Result, audit::Entry, command::Handle, command::Writer, inbox::NewInboxItem};

/// Stands for any text in `returned_as`.
const UNKNOWN: i64 = -1;

/// What returned work is looked up by, so that new work is not compared with all of it.
fn hash_of(work: &Assignment) -> i64 {
    let [a, b, c, d, ..]: [u8; 32] = Sha256::digest(&work.description).into();
    u32::from_be_bytes([a, b, c, d]).into()
}

impl Writer {
    pub(super) async fn open_returned(&mut self, last: &Assignment) -> Result<()> {
        match last.ticket_id {
            Some(_) => Ok(()),
            None => self.mark_returned(last.id, Some(hash_of(last))).await,
        }
    }

    /// After a redaction, which may have changed the texts, and leaves no hash of one.
    pub async fn forget_returned_texts(&mut self) -> Result<()> {
        let forget = sql!(
            "UPDATE assignments SET returned_as = ? WHERE workspace_id = ? AND returned_as IS NOT NULL",
            UNKNOWN,
            self.workspace
        );
        self.db.execute(forget).await.map(drop)
    }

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

    /// Work on a ticket, or the same work in the same channel, settles what waited for a person there. Gives the runs that
    /// had come back.
    pub(super) async fn take_over_returned(&mut self, new: &Assignment) -> Result<Vec<AssignmentId>> {
        if let Some(ticket) = new.ticket_id {
            use InboxKind::{HandoffFailed, Returned, Review, Unattended};
            let settled = self.settle_on_ticket(ticket, &[Returned, Unattended, HandoffFailed, Review]).await?;
            return Ok(settled.iter().filter(|it| it.kind == Returned).filter_map(|it| it.assignment_id).collect());
        }
        let alike = sql!(
            "SELECT record FROM @assignments[by_return]
             WHERE returned_as IS NOT NULL AND returned_as IN (?, ?) AND channel_id = ?",
            UNKNOWN,
            hash_of(new),
            new.channel_id
        );
        let alike: Vec<Assignment> = self.db.records(alike).await?;
        let same: Vec<_> = alike.iter().filter(|it| it.description == new.description).map(|it| it.id).collect();
        for &returned in &same {
            self.close_returned(returned).await?;
        }
        Ok(same)
    }

    pub(super) async fn close_returned(&mut self, id: AssignmentId) -> Result<()> {
        self.settle(id, &[InboxKind::Returned]).await?;
        self.set_timer(TimerKind::Returned, id, None).await?;
        self.mark_returned(id, None).await
    }

    async fn mark_returned(&mut self, id: AssignmentId, hash: Option<i64>) -> Result<()> {
        self.db.execute(sql!("UPDATE assignments SET returned_as = ? WHERE id = ?", hash, id)).await.map(drop)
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
        if writer.db.exists(sql!("@assignments WHERE id = ? AND returned_as IS NOT NULL", assignment.id)).await? {
            writer.close_returned(assignment.id).await?;
            writer.record(Entry::on_assignment(EventKind::WorkGivenUp, &assignment)).await?;
        }
        Ok(assignment)
    }
}
