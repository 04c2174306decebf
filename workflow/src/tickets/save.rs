//! Stores a ticket together with all that follows from it: its version, events, tallies and search row.

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::AssignmentId;
use baton_domain::inbox::InboxKind;
use baton_domain::projects::check_making_public;
use baton_domain::tickets::{Readiness, Ticket};

use super::columns::mutable_columns;
use crate::audit::Entry;
use crate::command::Writer;
use crate::inbox::NewInboxItem;
use crate::search::Indexed;
use crate::secrets::new_id;
use crate::{Error, Result};

/// Why a ticket changed.
#[derive(Default)]
pub(crate) struct Grounds {
    pub reason: Option<String>,
    pub forced: bool,
    /// The assignment whose step moved the ticket.
    pub assignment: Option<AssignmentId>,
    /// A person has confirmed that it leaves a private project for all to see.
    pub make_public: bool,
}

impl Grounds {
    pub fn under(assignment: AssignmentId) -> Self {
        Self { assignment: Some(assignment), ..Self::default() }
    }
}

impl Writer {
    /// A blank ticket under the next key. Fill it in, and pass it to [`Self::insert_ticket`].
    pub fn draft_ticket(&mut self) -> Ticket {
        self.counters.last_number += 1;
        Ticket::new(new_id(), self.counters.last_number, String::new(), &self.actor, self.now)
    }

    pub async fn insert_ticket(&mut self, ticket: &Ticket) -> Result<()> {
        self.scope().check_keeps(ticket)?;
        self.insert_tickets(&[ticket]).await?;
        self.tell_assignee(ticket).await?;
        self.tell_newly_described(None, ticket).await
    }

    /// Nobody is told.
    pub async fn insert_tickets(&mut self, tickets: &[&Ticket]) -> Result<()> {
        let (mut rows, mut events) = (Vec::new(), Vec::new());
        for &ticket in tickets {
            let identity = columns! {
                id: ticket.id,
                workspace_id: self.workspace,
                number: ticket.number,
                key: ticket.key,
                origin_kind: ticket.origin_kind,
                channel_id: ticket.channel_id,
                delegated_by: ticket.delegated_by.as_ref().map(|delegator| delegator.id),
                delegation_depth: ticket.delegation_depth,
                delegation_root: ticket.delegation_root,
                created_at: ticket.created_at,
            };
            rows.push(identity.and(mutable_columns(ticket)));
            self.index(Indexed::ticket(ticket))?;

            let blank = Ticket::new(ticket.id, ticket.number, String::new(), &self.actor, self.now);
            let fields = blank.changes_to(ticket).into_iter().map(|change| Change::added(change.field, change.after));
            let (assigned, rest): (Vec<_>, Vec<_>) =
                fields.partition(|change| matches!(change.field, Field::Assignee | Field::Team));
            events.push(Entry::on_ticket(EventKind::TicketCreated, ticket).changes(rest));
            if !assigned.is_empty() {
                events.push(Entry::on_ticket(EventKind::TicketAssigned, ticket).changes(assigned));
            }
        }
        self.db.insert_later("tickets", rows, "")?;
        self.watch_due_dates(tickets)?;
        self.recount(&[], tickets).await?;
        self.record_all(events).map(drop)
    }

    /// An import's thousands of tickets are no news.
    async fn tell_assignee(&mut self, ticket: &Ticket) -> Result<()> {
        match ticket.assignee.as_ref().filter(|_| !self.actor.is_system()) {
            Some(assignee) => self.notify(assignee.id, NewInboxItem::on_ticket(InboxKind::Assigned, ticket, "")).await,
            None => Ok(()),
        }
    }

    /// Stores `after` as the next version of `before`, and records what changed. Does nothing if nothing did.
    pub async fn update_ticket(&mut self, before: &Ticket, after: Ticket) -> Result<Ticket> {
        self.update_ticket_on(Grounds::default(), before, after).await
    }

    pub async fn edit_ticket(&mut self, before: &Ticket, edit: impl FnOnce(&mut Ticket)) -> Result<Ticket> {
        let mut after = before.clone();
        edit(&mut after);
        self.update_ticket(before, after).await
    }

    pub async fn update_ticket_on(&mut self, grounds: Grounds, before: &Ticket, mut after: Ticket) -> Result<Ticket> {
        if after.iteration.is_some() && Readiness::CLEARED.contains(&before.status) && after.status != before.status {
            self.cadence().await?.roll_over(&mut after);
        }
        let mut changes = before.changes_to(&after);
        if changes.is_empty() {
            return Ok(after);
        }
        self.check_move(before, &after, grounds.make_public).await?;
        self.write_version(before, &mut after, &changes).await?;
        self.queue_push(before, &after).await?;
        if after.budget_cents != before.budget_cents {
            self.rebudget(after.id.into(), after.budget_cents).await?;
        }

        let moved = EventKind::of_move(after.status);
        let assigned = if after.assignee.is_some() { EventKind::TicketAssigned } else { EventKind::TicketUnassigned };
        let kind_of = |change: &Change| match change.field {
            Field::Status | Field::ErrorMessage => moved,
            Field::Assignee => assigned,
            Field::Team if after.team.is_some() || after.assignee != before.assignee => assigned,
            Field::Parent => EventKind::TicketParentChanged,
            _ => EventKind::TicketUpdated,
        };
        while let Some(kind) = changes.first().map(kind_of) {
            let entry = Entry::on_ticket(kind, &after)
                .or_project(before.project.as_ref().map(|project| project.id))
                .changes(changes.extract_if(.., |change| kind_of(change) == kind));
            let entry = if kind == moved { entry.note(grounds.reason.clone()).forced(grounds.forced) } else { entry };
            let seq = self.record(entry.under(grounds.assignment)).await?;
            if kind == moved {
                self.keep_former_times(seq, before)?;
                self.note_move(before, &after, &grounds);
            }
            if kind == EventKind::TicketAssigned {
                self.follow_for(after.id, after.assignee.clone()).await?;
                self.tell_assignee(&after).await?;
            }
        }
        self.keep_due_date_watched(before, &after).await?;
        self.settle_unmerged(before, &after).await?;
        self.tell_newly_described(Some(before), &after).await?;
        Ok(after)
    }

    /// Every change of project passes here, or follows a parent that has, whoever makes it and by whatever way in.
    pub async fn check_move(&mut self, before: &Ticket, after: &Ticket, make_public: bool) -> Result<()> {
        if before.project_id() == after.project_id() {
            return Ok(());
        }
        let (leaves, enters) =
            (self.if_private(before.project_id()).await?, self.if_private(after.project_id()).await?);
        self.trace.hid_something |= enters.is_some();
        self.scope().check_keeps(after)?;
        if leaves.is_some() && (enters.is_none() || !self.scope().sees_project(leaves)) {
            check_making_public(&before.key, make_public, &self.actor)?;
        }
        Ok(())
    }

    /// Stores the next version without an event. The caller records one.
    async fn write_version(&mut self, before: &Ticket, after: &mut Ticket, changes: &[Change]) -> Result<()> {
        after.raise_version(changes);
        after.updated_at = self.now;
        let changed = mutable_columns(after).changed_from(&mutable_columns(before)).assignments();
        let update = sql!("UPDATE tickets SET ? WHERE id = ? AND version = ?", changed, before.id, before.version);
        if self.db.execute(update).await? != 1 {
            return Err(Error::fault(format!("{} was saved from a stale copy", before.key)));
        }
        self.recount(&[before], &[after]).await?;
        if (&before.title, &before.description) != (&after.title, &after.description) {
            self.index(Indexed::ticket(after))?;
        }
        Ok(())
    }
}
