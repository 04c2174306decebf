//! Finds the events that an undo takes back.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use baton_domain::{
    Refusal,
    assignments::Assignment,
    audit::{Event, EventKind},
    ids::{AssignmentId, TicketId},
    undo::{MOST_UNDONE, Reversal, UndoScope},
};

use crate::{Result, audit::RECORD, command::Writer, store::Sql};

/// Tickets whose events are read in one statement.
const AT_ONCE: usize = 256;

pub(super) struct Gathered {
    /// Whose work it is, unless it is the caller's own.
    pub agent: Option<String>,
    /// Oldest change first.
    pub tickets: Vec<(TicketId, Reversal)>,
}

impl Writer {
    /// A run that is still going is stopped first, or it would go on making changes.
    pub(super) async fn stop_and_gather(&mut self, scope: UndoScope<'_>) -> Result<Gathered> {
        let reason = format!("{} undid this work.", self.actor.name());
        let (agent, conditions) = match scope {
            UndoScope::Run { assignment, delegated } => {
                let top = self.assignment(assignment).await?;
                let agent = top.agent.clone();
                let mut runs = if delegated { self.with_delegated(top).await? } else { vec![top] };
                let ids: Vec<AssignmentId> = runs.iter().map(|run| run.id).collect();
                runs.retain(|run| run.status.is_active());
                self.cancel_each(runs, &reason).await?;
                (Some(agent), vec![sql!("assignment_id IN ?", ids.as_slice())])
            }
            UndoScope::Span { agent, since, until } => {
                let id = self.principal_past_or_present(agent).await?;
                let name = self.db.one(sql!("SELECT name FROM @principals WHERE id = ?", id)).await?;
                let span = sql!("at >= ? AND at < ?", since, until);
                let runs = sql!("SELECT id FROM @assignments WHERE agent_id = ?", id);
                // What a person's token did over MCP was an agent's doing too. So were the moves that its work caused.
                let own = sql!("actor_id = ? AND (actor_kind = 'agent' OR via = 'mcp') AND ?", id, span);
                (Some(name), vec![own, sql!("assignment_id IN (?) AND actor_kind = 'system' AND ?", runs, span)])
            }
            UndoScope::Requests(keys) => {
                let mut conditions = Vec::new();
                for key in keys {
                    conditions.extend(self.events_of_request(key).await?);
                }
                let mut started = Vec::new();
                for made in &conditions {
                    let query = sql!(
                        "id IN (SELECT assignment_id FROM @events WHERE kind || '' = ? AND ?)
                         AND finished_at IS NULL",
                        EventKind::AssignmentCreated,
                        made
                    );
                    started.extend(self.assignments_where(query).await?);
                }
                // Starting and stopping a run move its ticket, and those moves go with it.
                conditions.extend(
                    started
                        .iter()
                        .map(|run| sql!("assignment_id = ? AND (actor_kind = 'system' OR via = 'undo')", run.id)),
                );
                self.cancel_each(started, &reason).await?;
                (None, conditions)
            }
        };
        Ok(Gathered { agent, tickets: self.reversals(conditions).await? })
    }

    async fn with_delegated(&mut self, top: Assignment) -> Result<Vec<Assignment>> {
        let mut runs = vec![top.clone()];
        // Oldest first, so each comes after the one that delegated it.
        for other in self.assignments_where(sql!("root_id = ?", top.chain.root)).await? {
            if runs.iter().any(|run| Some(run.id) == other.chain.parent) {
                runs.push(other);
            }
        }
        Ok(runs)
    }

    async fn reversals(&mut self, conditions: Vec<Sql>) -> Result<Vec<(TicketId, Reversal)>> {
        let kinds = Reversal::kinds();
        let changes = sql!("kind || '' IN ?", kinds.as_slice());
        let mut to_undo = HashMap::<TicketId, BTreeSet<i64>>::new();
        for condition in conditions {
            let query =
                sql!("SELECT ticket_id, seq FROM @events WHERE ? AND ticket_id IS NOT NULL AND ?", changes, condition);
            for (ticket, seq) in self.db.all::<(_, _)>(query).await? {
                to_undo.entry(ticket).or_default().insert(seq);
            }
        }
        if to_undo.len() > MOST_UNDONE {
            let count = to_undo.len();
            let detail =
                format!("That is {count} tickets; one undo takes {MOST_UNDONE}. Undo shorter spans, the latest first.");
            return Err(Refusal::over_limit(detail).into());
        }
        let mut to_undo: Vec<_> = to_undo.into_iter().collect();
        to_undo.sort_by_key(|(_, seqs)| seqs.first().copied());

        let mut reversals = Vec::new();
        for some in to_undo.chunks(AT_ONCE) {
            let firsts = Sql::join(some.iter().map(|(ticket, seqs)| sql!("(?, ?)", ticket, seqs.first())), ", ");
            let query = sql!(
                "SELECT {RECORD} FROM (VALUES ?) AS since CROSS JOIN @all_events[by_ticket] e
                 WHERE ticket_id = column1 AND seq >= column2 AND ?",
                firsts,
                changes
            );
            let mut events = HashMap::<_, BTreeMap<_, _>>::new();
            for event in self.db.all::<Event>(query).await? {
                events.entry(event.ticket_id).or_default().insert(event.seq, event);
            }
            let undone = self.undone_on(&some.iter().map(|(ticket, _)| *ticket).collect::<Vec<_>>()).await?;
            for (ticket, seqs) in some {
                let mut reversal = Reversal::default();
                for (seq, event) in events.remove(&Some(*ticket)).unwrap_or_default() {
                    reversal.read(event, seqs.contains(&seq), &undone);
                }
                reversals.extend((!reversal.is_empty()).then_some((*ticket, reversal)));
            }
        }
        Ok(reversals)
    }
}
