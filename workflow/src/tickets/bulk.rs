//! One change to many tickets, in a few statements for each thousand.

use std::collections::HashMap;

use baton_domain::audit::EventKind;
use baton_domain::ids::TicketId;
use baton_domain::tickets::{Ticket, TicketTag};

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

    /// Empties a `column` that names something which is being deleted. `clear` does the same to a copy of a ticket.
    pub async fn clear_on_all(&mut self, ids: &[TicketId], column: &'static str, clear: fn(&mut Ticket)) -> Result<()> {
        let text = format!(
            "UPDATE tickets SET {column} = NULL, version = column2, field_versions = column3, updated_at = column4
             FROM ? WHERE id = column1"
        );
        let update = Bulk { table: "tickets", text: text.into() };
        for some in ids.chunks(Sql::MOST_VALUES) {
            let (mut rows, mut events) = (Vec::new(), Vec::new());
            for before in self.tickets_with(some).await? {
                let mut after = before.clone();
                clear(&mut after);
                let changes = before.changes_to(&after);
                after.raise_version(&changes);
                rows.push(row![after.id, after.version, Json(&after.field_versions), self.now]);
                events.push(Entry::on_ticket(EventKind::TicketUpdated, &before).changes(changes));
            }
            self.db.execute_for_each(&update, rows).await?;
            self.record_all(events)?;
        }
        Ok(())
    }
}
