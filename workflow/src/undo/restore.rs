//! Puts tickets back: out of the trash, then their fields, then into it. What has to stay is kept, and listed.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use baton_domain::{
    Command,
    audit::Field,
    ids::TicketId,
    tickets::{DeleteTicket, RestoreTicket},
    undo::{Existence, Mark, Reversal, UndoneTicket},
};

use crate::{Result, command::Writer};

impl Writer {
    pub(super) async fn restore_all(&mut self, tickets: Vec<(TicketId, Reversal)>) -> Result<Vec<UndoneTicket>> {
        let since = self.counters.head.seq;
        let mut dropped = self.recover(&tickets).await?;
        let (mut report, mut doomed) = (Vec::new(), HashMap::new());
        let ids: Vec<_> = tickets.iter().map(|(id, _)| *id).collect();
        let at_work = self.agents_at_work_on(&ids).await?;
        let mut copies: HashMap<_, _> = self.tickets_by("id", &ids, sql!("TRUE")).await?.into_iter().collect();
        // Latest first, so that a tree is taken apart in the order opposite to that in which it was built.
        for (id, reversal) in tickets.into_iter().rev() {
            let ticket = match copies.remove(&id).filter(|_| !reversal.changes(Field::Parent)) {
                Some(copy) => copy,
                // Where it may go depends on its sub-tickets, which may have moved by now.
                None => self.ticket_even_in_trash(&id.into()).await?,
            };
            let mut entry = UndoneTicket::untouched(&ticket);
            match (reversal.existence, ticket.deleted_at) {
                (Some(Existence::Created(_)), Some(_)) => {}
                (_, Some(_)) => entry.keep(None, "It is in the trash.".into()),
                (Some(Existence::Created(mark) | Existence::Restored(mark)), None) => {
                    let at_work = at_work.get(&id).map(|agent| format!("{agent} has been at work on it"));
                    match reversal.taken_up.clone().or(at_work) {
                        Some(reason) => entry.keep(None, format!("It stays out of the trash: {reason} since.")),
                        None => {
                            let marks = reversal.into_strands().into_iter().flat_map(|strand| strand.marks);
                            doomed.insert(id, marks.chain([mark]).collect());
                            entry.trashed = true;
                        }
                    }
                }
                (Some(Existence::Deleted(mark)), None) => {
                    entry.recovered = true;
                    dropped.remove(&id).into_iter().flatten().for_each(|reason| entry.keep(None, reason));
                    self.mark_undone(id, &[mark])?;
                    self.restore(ticket, reversal.into_strands(), &mut entry).await?;
                }
                (None, None) => self.restore(ticket, reversal.into_strands(), &mut entry).await?,
            }
            report.push(entry);
        }
        report.retain(|entry| entry.is_changed() || !entry.kept.is_empty());
        report.reverse();
        self.trash_all(&mut report, &doomed).await?;
        self.withdraw_notices(&ids).await?;
        self.mark_undoing(since).await.map(|()| report)
    }

    /// Restores the trees that the work deleted. Gives, for each root, what could not come back with it.
    async fn recover(&mut self, tickets: &[(TicketId, Reversal)]) -> Result<HashMap<TicketId, Vec<String>>> {
        let (mut dropped, mut roots) = (HashMap::new(), HashMap::new());
        for &(id, _) in tickets.iter().rev().filter(|(_, it)| matches!(it.existence, Some(Existence::Deleted(_)))) {
            if self.db.exists(sql!("@tickets WHERE id = ? AND deleted_with = id", id)).await? {
                self.actor.authorize(Command::from(RestoreTicket { ticket: id.into() }).access())?;
                let (restored, below) = self.restore_tree(&id.into()).await?;
                roots.extend(below.into_iter().map(|ticket| (ticket, id)));
                dropped.insert(id, restored.dropped);
            }
        }
        for (ends, why) in self.seeing_all().revive_links(&Vec::from_iter(roots.keys().copied())).await? {
            if let Some(&root) = ends.iter().find_map(|end| roots.get(end)) {
                dropped.entry(root).or_default().push(why);
            }
        }
        Ok(dropped)
    }

    /// By ticket, one of the agents that are.
    pub(super) async fn agents_at_work_on(&mut self, tickets: &[TicketId]) -> Result<HashMap<TicketId, String>> {
        let query = sql!(
            "SELECT column1, p.name FROM ? it CROSS JOIN @all_assignments[by_channel] a CROSS JOIN @all_principals p
             WHERE a.channel_id = column1 AND a.finished_at IS NULL AND p.id = a.agent_id ORDER BY a.seq DESC",
            self.db.dialect().ids(tickets)
        );
        Ok(self.db.all(query).await?.into_iter().collect())
    }

    /// A doomed ticket stays if any ticket below it does. The others go as whole subtrees.
    async fn trash_all(&mut self, report: &mut [UndoneTicket], doomed: &HashMap<TicketId, Vec<Mark>>) -> Result<()> {
        let query = sql!(
            "SELECT t.id, t.parent_id FROM ? it CROSS JOIN @all_tickets[by_parent] t
             WHERE t.parent_id = column1 AND t.deleted_at IS NULL",
            self.db.dialect().ids(&Vec::from_iter(doomed.keys()))
        );
        let parents: HashMap<TicketId, TicketId> = self.db.all(query).await?.into_iter().collect();
        let above = |ticket: TicketId| successors(parents.get(&ticket), |id| parents.get(id)).copied();
        let staying: HashSet<_> =
            parents.keys().filter(|id| !doomed.contains_key(id)).flat_map(|&id| above(id)).collect();

        let mut going = Vec::new();
        for entry in report.iter_mut().filter(|entry| entry.trashed) {
            entry.trashed = !staying.contains(&entry.ticket.id);
            if entry.trashed {
                going.push(&entry.ticket);
            } else {
                entry.keep(None, "It stays out of the trash: it has sub-tickets that stay.".into());
            }
        }
        let tags: HashMap<_, _> = going.iter().map(|&ticket| (ticket.id, ticket)).collect();
        let mut with_roots = Vec::new();
        for ticket in going {
            self.actor.authorize(Command::from(DeleteTicket { ticket: ticket.id.into() }).access())?;
            self.mark_undone(ticket.id, &doomed[&ticket.id])?;
            with_roots
                .push((ticket.id, above(ticket.id).map_while(|id| tags.get(&id).copied()).last().unwrap_or(ticket)));
        }
        self.move_across(&with_roots, true).await
    }
}
