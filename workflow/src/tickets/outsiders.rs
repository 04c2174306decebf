//! Assignees who are only a name from another tracker. A filter takes them as it takes members.

use crate::Result;
use crate::command::Reader;
use crate::store::Sql;

const MOST_OFFERED: usize = 200;
/// Ends in a condition, to which more can be added.
const ASSIGNED: &str = "@tickets[by_outsider] o WHERE o.external_assignee IS NOT NULL AND o.deleted_at IS NULL";

impl Reader {
    /// It steps from one name to the next, so it costs as much for a hundred thousand tickets as for ten.
    pub async fn outsiders(&mut self) -> Result<Vec<String>> {
        let query = sql!(
            "WITH RECURSIVE names (name, place) AS (
                 SELECT CAST('' AS TEXT), 0
                 UNION ALL SELECT (
                     SELECT o.external_assignee FROM {ASSIGNED} AND o.external_assignee > names.name
                     ORDER BY o.external_assignee LIMIT 1
                 ), place + 1 FROM names WHERE name IS NOT NULL AND place < {MOST_OFFERED}
             )
             SELECT name FROM names WHERE name <> '' ORDER BY place"
        );
        self.db.all(query).await
    }

    /// Whether a ticket has this one or, with no name, any.
    pub async fn has_outsider(&mut self, name: Option<&str>) -> Result<bool> {
        let named = name.map_or(sql!("TRUE"), |name| sql!("o.external_assignee = ?", name));
        self.db.exists(sql!("{ASSIGNED} AND ?", named)).await
    }
}

/// The condition that `tickets t` is assigned to one of these or, with no names, to any.
pub(super) fn is_outsiders(names: Option<&[&str]>) -> Sql {
    let named = names.map_or(sql!("TRUE"), |names| sql!("o.external_assignee IN ?", names));
    sql!("t.number IN (SELECT o.number FROM {ASSIGNED} AND ?)", named)
}
