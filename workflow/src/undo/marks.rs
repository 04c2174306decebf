//! What an undo needs and events do not hold: which changes are undone already, and a ticket's times before a move.

use std::collections::HashSet;

use baton_domain::{
    audit::EventKind,
    ids::TicketId,
    inbox::InboxKind,
    tickets::{Status, Ticket},
    undo::Mark,
};
use jiff::Timestamp;

use crate::{Result, command::Writer};

load_fields!(Mark { seq, place });

impl Writer {
    pub(super) async fn undone_on(&mut self, tickets: &[TicketId]) -> Result<HashSet<Mark>> {
        let tickets = self.db.dialect().ids(tickets);
        let query = sql!("SELECT seq, place FROM ? it CROSS JOIN @undone WHERE ticket_id = column1", tickets);
        Ok(self.db.all(query).await?.into_iter().collect())
    }

    pub(super) fn mark_undone(&mut self, ticket: TicketId, marks: &[Mark]) -> Result<()> {
        let row =
            |it: &Mark| columns! { workspace_id: self.workspace, ticket_id: ticket, seq: it.seq, place: it.place };
        let rows = marks.iter().map(row).collect();
        self.db.insert_later("undone", rows, "ON CONFLICT DO NOTHING")
    }

    /// Withdraws the notices that told of changes to these tickets which are now undone.
    pub(super) async fn withdraw_notices(&mut self, tickets: &[TicketId]) -> Result<()> {
        let withdraw = sql!(
            "DELETE FROM inbox WHERE id IN (
                 SELECT i.id FROM ? it CROSS JOIN @all_inbox[by_ticket] i WHERE i.ticket_id = column1 AND i.kind IN ?
                 AND i.seq IN (SELECT seq FROM @undone WHERE ticket_id = i.ticket_id))",
            self.db.dialect().ids(tickets),
            [InboxKind::Assigned, InboxKind::ReviewRequested, InboxKind::StatusChanged].as_slice()
        );
        self.db.execute(withdraw).await.map(drop)
    }

    /// Notes that the events after `seq` only took changes back.
    pub(super) async fn mark_undoing(&mut self, seq: i64) -> Result<()> {
        let insert = sql!(
            "INSERT INTO undone (workspace_id, ticket_id, seq, place)
             SELECT workspace_id, ticket_id, seq, 0 FROM @all_events WHERE seq > ? AND ticket_id IS NOT NULL",
            seq
        );
        self.db.execute(insert).await.map(drop)
    }

    /// Keeps the times that the move recorded at `seq` overwrote.
    pub fn keep_former_times(&mut self, seq: i64, before: &Ticket) -> Result<()> {
        let row = columns! {
            workspace_id: self.workspace,
            seq: seq,
            started_at: before.started_at,
            blocked_at: before.blocked_at,
            finished_at: before.finished_at,
        };
        self.db.insert_later("former_times", vec![row], "")
    }

    /// Gives a ticket that is back in its former status the times that it had before the move at `seq`.
    pub(super) async fn put_back_times(&mut self, ticket: &mut Ticket, seq: i64) -> Result<()> {
        let kept = sql!("SELECT started_at, blocked_at, finished_at FROM @former_times WHERE seq = ?", seq);
        if let Some(times) = self.db.first(kept).await? {
            (ticket.started_at, ticket.blocked_at, ticket.finished_at) = times;
            return Ok(());
        }
        // Format 1 kept none. There the move before is when the ticket came into that status.
        let moves: Vec<_> = Status::ALL.iter().copied().map(EventKind::of_move).collect();
        let entered = sql!(
            "SELECT MAX(at) FROM @events WHERE ticket_id = ? AND seq < ? AND kind || '' IN ?",
            ticket.id,
            seq,
            moves.as_slice()
        );
        let entered: Option<Timestamp> = self.db.one(entered).await?;
        let reason = ticket.error_message.clone();
        ticket.enter(ticket.status, reason.as_deref(), entered.unwrap_or(ticket.created_at));
        Ok(())
    }
}
