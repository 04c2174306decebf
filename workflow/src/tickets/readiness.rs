//! [`Readiness`] for one ticket, and as a condition on many. The property test holds the two to the same answer.

use baton_domain::ids::TicketId;
use baton_domain::links::LinkType;
use baton_domain::scope::Scope;
use baton_domain::tickets::{Hold, Readiness, Status, Ticket, TicketTag};

use super::TAG;
use crate::Result;
use crate::command::Reader;
use crate::store::Sql;

/// The start of a query, with the tables `parents`, which has `first` and its ancestors, and `climb`. That goes up from each
/// uncleared blocker of a parent, and stops at that parent. So a row whose `above` is null is for a blocker outside its subtree.
fn with_parents_from(first: Sql) -> Sql {
    // PostgreSQL expects a hundred parents, and would read all links for each ticket. Asking whether a parent has any
    // changes no result, and has it expect one.
    sql!(
        "WITH RECURSIVE parents (id, parent_id, status) AS (
             SELECT a.id, a.parent_id, a.status FROM @all_tickets a WHERE a.id = ?
             UNION ALL SELECT a.id, a.parent_id, a.status FROM parents CROSS JOIN @all_tickets a WHERE a.id = parents.parent_id
         ), climb (parent, blocker, above) AS (
             SELECT parents.id, b.id, b.parent_id FROM parents CROSS JOIN @links[by_target] l CROSS JOIN @all_tickets b
             WHERE l.target_id = parents.id AND l.type = ? AND b.id = l.source_id
               AND b.deleted_at IS NULL AND b.status NOT IN ?
               AND (SELECT 1 FROM @links[by_target] WHERE target_id = parents.id LIMIT 1) = 1
             UNION ALL SELECT parent, blocker, a.parent_id FROM climb CROSS JOIN @all_tickets a
             WHERE a.id = above AND above <> parent
         )",
        first,
        LinkType::Blocks,
        Readiness::CLEARED.as_slice()
    )
}

impl Reader {
    pub async fn readiness(&mut self, ticket: &Ticket) -> Result<Readiness> {
        let reader = &mut *self;
        let (links, holds, active) = at_once!(
            reader: reader.links(ticket.id).await,
            reader.holds_if_open(ticket).await,
            reader.active_on(ticket.id).await,
        )?;
        self.shown(Readiness::of(ticket, &links, &holds, &active)).await
    }

    /// In any other status, the status is reason enough.
    pub(super) async fn holds_if_open(&mut self, ticket: &Ticket) -> Result<Vec<Hold>> {
        if ticket.status != Readiness::STATUS {
            return Ok(Vec::new());
        }
        // A hidden parent or sub-ticket holds it too, and is not in this copy.
        let is_whole = self.is_writing || **self.scope() == Scope::Everything;
        let has_unfinished = match is_whole {
            true => ticket.children.total > ticket.children.done,
            false => {
                self.db.exists(sql!("@all_tickets WHERE id = ? AND children_total > children_done", ticket.id)).await?
            }
        };
        let above =
            if is_whole && ticket.parent_id.is_none() { Vec::new() } else { self.holds_above(ticket.id).await? };
        Ok(has_unfinished.then_some(Hold::UnfinishedSubTickets).into_iter().chain(above).collect())
    }

    /// Those of the ticket's ancestors, hidden or not.
    pub async fn holds_above(&mut self, ticket: TicketId) -> Result<Vec<Hold>> {
        let query = sql!(
            "?, held (parent, blocker) AS (
                 SELECT parent, blocker FROM climb WHERE above IS NULL UNION ALL SELECT id, NULL FROM parents
             )
             SELECT {TAG}, b.id, b.key, b.title, b.status
             FROM held CROSS JOIN @all_tickets t LEFT JOIN @all_tickets b ON b.id = held.blocker
             WHERE t.id = held.parent AND (held.blocker IS NOT NULL OR t.status = ?)",
            with_parents_from(sql!("(SELECT parent_id FROM @all_tickets WHERE id = ?)", ticket)),
            Status::Cancelled
        );
        let mut rows: Vec<(TicketTag, Option<TicketTag>)> = self.db.all(query).await?;
        rows.sort_by_key(|(ancestor, blocker)| (ancestor.id, blocker.as_ref().map(|it| it.id)));
        let hold = |(ancestor, blocker)| match blocker {
            Some(blocker) => Hold::BlockedAncestor { ancestor, blocker },
            None => Hold::CancelledAncestor(ancestor),
        };
        Ok(rows.into_iter().map(hold).collect())
    }
}

/// The condition that `tickets t` is ready. Without the `CASE`, PostgreSQL would expect next to none to pass, and test every
/// open ticket in place of following the order's index to the end of a page.
pub(super) fn is_ready() -> Sql {
    sql!(
        "t.status = ? AND CASE WHEN t.children_total = t.children_done
         AND (SELECT 1 FROM @all_assignments[by_ticket] WHERE ticket_id = t.id AND finished_at IS NULL LIMIT 1) IS NULL
         AND NOT ? AND (t.parent_id IS NULL OR NOT EXISTS (
             ? SELECT 1 FROM parents WHERE status = ? UNION ALL SELECT 1 FROM climb WHERE above IS NULL))
         THEN TRUE ELSE FALSE END",
        Readiness::STATUS,
        is_blocked(),
        with_parents_from(sql!("t.parent_id")),
        Status::Cancelled
    )
}

/// The condition that `tickets t` has a blocker that is not cleared. For an `EXISTS`, PostgreSQL would first list all such
/// tickets, in every query of a page.
pub(crate) fn is_blocked() -> Sql {
    sql!(
        "((SELECT 1 FROM @links[by_target] CROSS JOIN @all_tickets blocker
             WHERE links.target_id = t.id AND links.type = ?
               AND blocker.id = links.source_id AND blocker.deleted_at IS NULL AND blocker.status NOT IN ?
           LIMIT 1) IS NOT NULL)",
        LinkType::Blocks,
        Readiness::CLEARED.as_slice()
    )
}
