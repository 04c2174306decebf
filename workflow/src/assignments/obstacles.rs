//! Looks up what stands between a waiting assignment and its start.

use std::collections::BTreeMap;

use baton_domain::assignments::{Awaited, AwaitedAs, Standing, Wait};
use baton_domain::ids::{AssignmentId, TicketId};
use baton_domain::links::{LinkType, RelationKind};
use baton_domain::members::PrincipalKind;
use baton_domain::tickets::{Hold, Readiness, Status, TicketTag};
use uuid::Uuid;

use crate::Result;
use crate::command::Writer;
use crate::store::Sql;
use crate::tickets::TAG;

#[derive(Default)]
pub(super) struct Obstacles {
    /// Each with its ticket.
    pub awaited: Vec<(TicketId, Awaited)>,
    /// All after whose change this is to be looked up again.
    pub causes: BTreeMap<Uuid, Cause>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cause {
    /// Whether the assignment cannot start until it is finished.
    pub holds_up: bool,
    pub blocks: bool,
}

/// The condition that an agent or a person is on `tickets t`, or is being asked about it.
fn is_attended() -> Sql {
    sql!(
        "(EXISTS (SELECT 1 FROM @assignments[by_ticket] WHERE ticket_id = t.id AND finished_at IS NULL)
          OR EXISTS (SELECT 1 FROM @inbox[by_ticket] WHERE ticket_id = t.id AND decision = 1)
          OR EXISTS (SELECT 1 FROM @principals WHERE id = t.assignee_id AND kind = ? AND removed_at IS NULL)
          OR t.status = ? AND EXISTS (SELECT 1 FROM @watches WHERE ticket_id = t.id))",
        PrincipalKind::Human,
        Status::InReview
    )
}

impl Writer {
    /// It must see everything.
    pub(super) async fn obstacles_of(&mut self, run: AssignmentId, ticket: TicketId) -> Result<Obstacles> {
        let lineage: Vec<_> = self.lineage(ticket).await?.into_iter().map(|it| it.id).collect();
        let mut found = Obstacles::default();
        found.causes.extend(lineage.iter().map(|&id| (id.into(), Cause::default())));

        let mut others = self.called_off(run, &lineage).await?;
        let blockers = self.links(ticket).await?.into_iter().filter(|link| link.kind == RelationKind::BlockedBy);
        let uncleared = blockers.filter(|link| !Readiness::CLEARED.contains(&link.status));
        others.extend(uncleared.map(|link| (link.id, AwaitedAs::Blocker)));
        for hold in if lineage.len() > 1 { self.holds_above(ticket).await? } else { Vec::new() } {
            others.extend(match hold {
                Hold::BlockedAncestor { blocker, .. } => Some((blocker.id, AwaitedAs::Blocker)),
                Hold::CancelledAncestor(ancestor) => Some((ancestor.id, AwaitedAs::Ancestor)),
                Hold::UnfinishedSubTickets => None,
            });
        }
        let children = sql!(
            "SELECT id FROM @tickets[by_parent] WHERE parent_id = ? AND deleted_at IS NULL AND status NOT IN ?
             ORDER BY number LIMIT ?",
            ticket,
            Readiness::CLEARED.as_slice(),
            Wait::MOST_TICKETS
        );
        others.extend(self.db.all(children).await?.into_iter().map(|child| (child, AwaitedAs::SubTicket)));

        for (id, relation) in others {
            let cause = Cause { holds_up: true, blocks: relation == AwaitedAs::Blocker };
            if found.causes.insert(id.into(), cause).is_some_and(|known| known.holds_up)
                || found.awaited.len() == Wait::MOST_TICKETS
            {
                continue;
            }
            let (tag, standing, attended) = self.standing_of(id, run).await?;
            found.causes.entry(attended.into()).or_default().holds_up = true;
            found.awaited.push((id, Awaited { ticket: tag.key, relation, standing }));
        }
        Ok(found)
    }

    /// The blockers that the run has waited for, and that are cancelled or deleted but still linked.
    async fn called_off(&mut self, run: AssignmentId, lineage: &[TicketId]) -> Result<Vec<(TicketId, AwaitedAs)>> {
        let query = sql!(
            "SELECT t.id FROM @awaited a CROSS JOIN @tickets t
             WHERE a.assignment_id = ? AND a.blocks = 1 AND t.id = a.cause_id
               AND (t.status = ? OR t.deleted_at IS NOT NULL AND t.status <> ?)
               AND EXISTS (SELECT 1 FROM @links WHERE source_id = t.id AND type = ? AND target_id IN ?) ORDER BY t.id",
            run,
            Status::Cancelled,
            Status::Done,
            LinkType::Blocks,
            self.db.dialect().ids(lineage)
        );
        Ok(self.db.all(query).await?.into_iter().map(|id| (id, AwaitedAs::Blocker)).collect())
    }

    /// Also gives the ticket that someone is on: this one or, for a parent, one below it.
    async fn standing_of(&mut self, id: TicketId, waiter: AssignmentId) -> Result<(TicketTag, Standing, TicketId)> {
        let query = sql!(
            "SELECT {TAG}, t.deleted_at, t.children_total - t.children_done, CASE WHEN ? THEN t.id END FROM @tickets t WHERE t.id = ?",
            is_attended(),
            id
        );
        let (tag, deleted_at, unfinished, mut attended): (TicketTag, Option<i64>, i64, Option<TicketId>) =
            self.db.one(query).await?;
        if attended.is_none() && unfinished > 0 {
            attended = self.attended_below(id).await?;
        }
        let standing = match (Standing::of(tag.status, deleted_at.is_some(), attended.is_some()), attended) {
            (Standing::UnderWay, Some(attended)) if self.leads_back_to(attended, waiter).await? => Standing::Circular,
            (standing, _) => standing,
        };
        Ok((tag, standing, attended.unwrap_or(id)))
    }

    async fn attended_below(&mut self, parent: TicketId) -> Result<Option<TicketId>> {
        let query = sql!(
            "WITH RECURSIVE down (id) AS (
                 SELECT id FROM @tickets WHERE id = ?
                 UNION ALL SELECT t.id FROM down CROSS JOIN @tickets[by_parent] t
                 WHERE t.parent_id = down.id AND t.deleted_at IS NULL AND t.status NOT IN ?
             )
             SELECT t.id FROM down CROSS JOIN @tickets t WHERE t.id = down.id AND ? LIMIT 1",
            parent,
            Status::TERMINAL.as_slice(),
            is_attended()
        );
        self.db.first(query).await
    }

    /// Whether the work on the ticket waits, through however many others, for this assignment.
    async fn leads_back_to(&mut self, ticket: TicketId, waiter: AssignmentId) -> Result<bool> {
        let query = sql!(
            "WITH RECURSIVE reached (id) AS (
                 SELECT id FROM @assignments[by_ticket] WHERE ticket_id = ? AND waiting = 1
                 UNION SELECT next.id FROM reached CROSS JOIN @awaited a CROSS JOIN @assignments[by_ticket] next
                 WHERE a.assignment_id = reached.id AND a.holds_up = 1 AND next.ticket_id = a.cause_id AND next.waiting = 1
             )
             SELECT id FROM reached WHERE id = ?",
            ticket,
            waiter
        );
        Ok(self.db.first::<AssignmentId>(query).await?.is_some())
    }
}
