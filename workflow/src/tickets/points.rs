//! Adds estimates up.

use baton_domain::ids::TicketId;
use baton_domain::tickets::Status;

use crate::Result;
use crate::command::Reader;
use crate::store::Sql;

pub(crate) const POINTS: &str = "CAST(sum(t.estimate) AS BIGINT)";

/// The condition that the estimate of `tickets t` counts in a sum.
pub(crate) fn has_points() -> Sql {
    sql!("t.estimate IS NOT NULL AND t.status <> ? AND ?", Status::Cancelled, has_own_points(&sql!("TRUE")))
}

/// The condition that nothing below `tickets t` has an estimate that stands in for its own. The walk stops at each
/// estimate, so all walks together visit a ticket once. Only a `part` that meets `counts` stands in.
pub(crate) fn has_own_points(counts: &Sql) -> Sql {
    sql!(
        "CASE WHEN t.children_total + t.children_cancelled = 0 THEN TRUE ELSE NOT EXISTS (
             WITH RECURSIVE below (id, estimate) AS (
                 SELECT t.id, CAST(NULL AS BIGINT)
                 UNION ALL SELECT part.id, CASE WHEN part.status <> ? AND ? THEN part.estimate END
                 FROM below CROSS JOIN @tickets[by_parent] part
                 WHERE below.estimate IS NULL AND part.parent_id = below.id AND part.deleted_at IS NULL
             ) SELECT 1 FROM below WHERE estimate IS NOT NULL) END",
        Status::Cancelled,
        counts
    )
}

impl Reader {
    /// The points of its descendants, if any has an estimate.
    pub(super) async fn points_below(&mut self, ticket: TicketId) -> Result<Option<i64>> {
        let query = sql!(
            "WITH RECURSIVE parents (id) AS (
                 SELECT id FROM @tickets WHERE id = ?
                 UNION ALL SELECT part.id FROM parents CROSS JOIN @tickets[by_parent] part
                 WHERE part.parent_id = parents.id AND part.deleted_at IS NULL AND part.children_total + part.children_cancelled > 0
             )
             SELECT {POINTS} FROM parents CROSS JOIN @tickets[by_parent] t
             WHERE t.parent_id = parents.id AND t.deleted_at IS NULL AND ?",
            ticket,
            has_points()
        );
        self.db.one(query).await
    }
}
