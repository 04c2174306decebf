//! Puts tickets back: out of the trash, then their fields, then into it. What has to stay is kept, and listed.

use std::collections::{HashMap, HashSet};

use baton_domain::{
    ids::TicketId,
    tickets::{DeleteTicket, RestoreTicket},
    undo::{Mark, Passage, Reversal, UndoneTicket},
};

use crate::{Result, command::Writer};

impl Writer {
    pub(super) async fn restore_all(&mut self, tickets: Vec<(TicketId, Reversal)>) -> Result<Vec<UndoneTicket>> {
        let since = self.counters.head.seq;
        let mut dropped = self.recover(&tickets).await?;
        let (mut report, mut doomed) = (Vec::new(), HashMap::new());
        // Latest first, so that a tree is taken apart in the order opposite to that in which it was built.
        for (id, reversal) in tickets.into_iter().rev() {
            let ticket = self.ticket_even_in_trash(&id.into()).await?;
            let mut entry = UndoneTicket::untouched(&ticket);
            match (reversal.passage, ticket.deleted_at) {
                (Some(Passage::Created(_)), Some(_)) => {}
                (_, Some(_)) => entry.keep(None, "It is in the trash.".into()),
                (Some(Passage::Created(mark) | Passage::Restored(mark)), None) => {
                    match self.reason_to_stay(id, &reversal).await? {
                        Some(reason) => entry.keep(None, format!("It stays out of the trash: {reason} since.")),
                        None => {
                            let marks = reversal.into_strands().into_iter().flat_map(|strand| strand.marks);
                            doomed.insert(id, marks.chain([mark]).collect());
                            entry.trashed = true;
                        }
                    }
                }
                (Some(Passage::Deleted(mark)), None) => {
                    entry.recovered = true;
                    dropped.remove(&id).into_iter().flatten().for_each(|reason| entry.keep(None, reason));
                    self.mark_undone(id, &[mark]).await?;
                    self.restore(ticket, reversal.into_strands(), &mut entry).await?;
                }
                (None, None) => self.restore(ticket, reversal.into_strands(), &mut entry).await?,
            }
            report.push(entry);
        }
        report.retain(|entry| entry.is_changed() || !entry.kept.is_empty());
        report.reverse();
        self.trash_all(&mut report, &doomed).await?;
        self.mark_undoing(since).await.map(|()| report)
    }

    /// Restores the trees that the work deleted. Gives, for each root, what could not come back with it.
    async fn recover(&mut self, tickets: &[(TicketId, Reversal)]) -> Result<HashMap<TicketId, Vec<String>>> {
        let mut dropped = HashMap::new();
        for (id, _) in tickets.iter().rev().filter(|(_, it)| matches!(it.passage, Some(Passage::Deleted(_)))) {
            if self.db.exists(sql!("@tickets WHERE id = ? AND deleted_with = id", id)).await? {
                dropped.insert(*id, self.perform(RestoreTicket { ticket: (*id).into() }).await?.dropped);
            }
        }
        Ok(dropped)
    }

    async fn reason_to_stay(&mut self, ticket: TicketId, reversal: &Reversal) -> Result<Option<String>> {
        let at_work = self.agent_at_work_on(ticket).await?.map(|agent| format!("{agent} has been at work on it"));
        Ok(reversal.taken_up.clone().or(at_work))
    }

    pub(super) async fn agent_at_work_on(&mut self, ticket: TicketId) -> Result<Option<String>> {
        let active = self.all_assignments_where(sql!("channel_id = ? AND finished_at IS NULL", ticket)).await?;
        Ok(active.into_iter().next().map(|run| run.agent))
    }

    async fn trash_all(&mut self, report: &mut [UndoneTicket], doomed: &HashMap<TicketId, Vec<Mark>>) -> Result<()> {
        let mut gone = HashSet::new();
        for entry in report.iter_mut().filter(|entry| entry.trashed) {
            let id = entry.ticket.id;
            if !gone.contains(&id) {
                let subtree: Vec<_> =
                    self.seeing_all().subtree(id).await?.into_iter().map(|(below, _)| below).collect();
                if !subtree.iter().all(|below| doomed.contains_key(below)) {
                    entry.trashed = false;
                    entry.keep(None, "It stays out of the trash: it has sub-tickets that stay.".into());
                    continue;
                }
                self.perform(DeleteTicket { ticket: id.into() }).await?;
                gone.extend(subtree);
            }
            self.mark_undone(id, &doomed[&id]).await?;
        }
        Ok(())
    }
}
