//! One change to many tickets, in a few statements for each thousand.

use std::collections::HashMap;

use baton_domain::audit::EventKind;
use baton_domain::ids::TicketId;
use baton_domain::tickets::{Ticket, TicketTag};

use super::columns::mutable_columns;
use crate::Result;
use crate::audit::Entry;
use crate::command::{Reader, Writer};
use crate::store::{Bulk, Json, Sql};

const MOVE_ACROSS: Bulk = Bulk::new(
    "tickets",
    "UPDATE tickets SET version = version + 1, updated_at = column2, deleted_at = column3, deleted_with = column4
     FROM ? WHERE id = column1",
);

impl Reader {
    /// In this order, those in the trash too.
    pub async fn tickets_with(&mut self, ids: &[TicketId]) -> Result<Vec<Ticket>> {
        let mut found: HashMap<_, _> = self.tickets_by("id", ids, sql!("TRUE")).await?.into_iter().collect();
        Ok(ids.iter().filter_map(|id| found.remove(id)).collect())
    }
}

impl Writer {
    /// Moves tickets into the trash or out of it, each as part of the subtree of the root beside it.
    pub async fn move_across(&mut self, tickets: &[(TicketId, &TicketTag)], into_trash: bool) -> Result<()> {
        let (now, deleted_at) = (self.now, into_trash.then_some(self.now));
        let kind = if into_trash { EventKind::TicketDeleted } else { EventKind::TicketRestored };
        for some in tickets.chunks(Sql::MOST_VALUES) {
            let (ids, roots): (Vec<_>, HashMap<_, _>) = some.iter().map(|&(id, root)| (id, (id, root))).unzip();
            let mut tickets = self.tickets_with(&ids).await?;
            let rows = some.iter().map(|(id, root)| row![id, now, deleted_at, into_trash.then_some(root.id)]);
            self.db.execute_for_each(&MOVE_ACROSS, rows.collect()).await?;

            tickets.iter_mut().for_each(|ticket| ticket.deleted_at = None);
            let counted: Vec<_> = tickets.iter().collect();
            let (out, into) = counted.split_at(if into_trash { counted.len() } else { 0 });
            self.recount(out, into).await?;
            out.iter().for_each(|ticket| self.note_gone(ticket));
            let entry = |ticket: &Ticket| {
                let above = roots.get(&ticket.id).filter(|root| root.id != ticket.id);
                Entry::on_ticket(kind, ticket).note(above.map(|root| format!("With {}.", root.key)))
            };
            self.record_all(tickets.iter().map(entry).collect())?;
        }
        Ok(())
    }

    /// A parent has moved to another project. Those that follow it leave its project or none, so its own move was
    /// the one to check.
    pub(super) async fn take_descendants_along(&mut self, before: &Ticket, parent: &Ticket) -> Result<()> {
        let below: Vec<_> = self.subtree(parent.id).await?.into_iter().skip(1).map(|(id, _)| id).collect();
        self.trace.hid_something |= self.if_private(parent.project_id()).await?.is_some();
        for some in below.chunks(Sql::MOST_VALUES) {
            let mut old = self.tickets_with(some).await?;
            old.retain(|it| it.follows_out_of(before.project_id()) && it.project_id() != parent.project_id());
            let moved = |it: &mut Ticket| it.project.clone_from(&parent.project);
            self.set_on_each(&old, "project_id", moved).await?;
        }
        Ok(())
    }

    /// Makes one edit to all these tickets. It must change `column` alone.
    pub async fn edit_all(&mut self, ids: &[TicketId], column: &'static str, edit: impl Fn(&mut Ticket)) -> Result<()> {
        for some in ids.chunks(Sql::MOST_VALUES) {
            let tickets = self.tickets_with(some).await?;
            self.set_on_each(&tickets, column, &edit).await?;
        }
        Ok(())
    }

    async fn set_on_each(&mut self, tickets: &[Ticket], column: &'static str, set: impl Fn(&mut Ticket)) -> Result<()> {
        let text = format!(
            "UPDATE tickets SET {column} = column2, version = column3, field_versions = column4, updated_at = column5
             FROM ? WHERE id = column1"
        );
        let (mut next, mut rows, mut events) = (tickets.to_vec(), Vec::new(), Vec::new());
        for (before, after) in tickets.iter().zip(&mut next) {
            set(after);
            let changes = before.changes_to(after);
            if changes.is_empty() {
                continue;
            }
            after.raise_version(&changes);
            let value = mutable_columns(after).0.into_iter().find(|&(name, _)| name == column).unwrap_or_default().1;
            rows.push(row![after.id, value, after.version, Json(&after.field_versions), self.now]);
            events.push(
                Entry::on_ticket(EventKind::TicketUpdated, after).or_project(before.project_id()).changes(changes),
            );
        }
        self.db.execute_for_each(&Bulk { table: "tickets", text: text.into() }, rows).await?;
        self.recount(&Vec::from_iter(tickets), &Vec::from_iter(&next)).await?;
        if column == "labels" && !self.actor.is_system() {
            for (before, after) in tickets.iter().zip(&next) {
                self.queue_push(before, after).await?;
            }
        }
        self.record_all(events).map(drop)
    }
}
