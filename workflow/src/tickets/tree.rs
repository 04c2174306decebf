//! Walks up and down the tree of tickets.
//!
//! Here and elsewhere a `CROSS JOIN` tells SQLite which table to start from. PostgreSQL decides for itself.

use baton_domain::ids::TicketId;
use baton_domain::links::check_parent;
use baton_domain::tickets::{Ticket, TicketRow, TicketTag, check_depth};

use super::{ROW, ROW_JOINS, TAG};
use crate::Result;
use crate::command::{Reader, Writer};
use crate::store::Sql;

impl Reader {
    /// The tickets from the root, or from below the nearest hidden one, down to this one.
    pub async fn lineage(&mut self, ticket: TicketId) -> Result<Vec<TicketTag>> {
        let query = sql!(
            "WITH RECURSIVE up (id, parent_id, height) AS (
                 SELECT id, parent_id, 0 FROM @tickets WHERE id = ?
                 UNION ALL SELECT t.id, t.parent_id, height + 1 FROM up CROSS JOIN @tickets t WHERE t.id = up.parent_id
             )
             SELECT {TAG} FROM up CROSS JOIN @tickets t WHERE t.id = up.id ORDER BY height DESC",
            ticket
        );
        self.db.all(query).await
    }

    /// The ticket and its descendants outside the trash, level by level, each with its level from 1.
    pub async fn subtree(&mut self, ticket: TicketId) -> Result<Vec<(TicketId, i64)>> {
        let query = sql!(
            "WITH RECURSIVE down (id, level) AS (
                 SELECT id, CAST(1 AS BIGINT) FROM @tickets WHERE id = ?
                 UNION ALL SELECT t.id, level + 1 FROM down CROSS JOIN @tickets t
                 WHERE t.parent_id = down.id AND t.deleted_at IS NULL
             )
             SELECT id, level FROM down ORDER BY level, id",
            ticket
        );
        self.db.all(query).await
    }

    /// Every ancestor of these rows that is not among them, newest first.
    pub async fn ancestors_of(&mut self, rows: &[TicketRow]) -> Result<Vec<TicketRow>> {
        let children: Vec<_> = rows.iter().filter(|row| row.parent.is_some()).map(|row| row.id).collect();
        if children.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(
            "WITH RECURSIVE up (id) AS (
                 SELECT parent_id FROM ? AS rows_given CROSS JOIN @tickets WHERE id = rows_given.column1
                 UNION SELECT t.parent_id FROM up CROSS JOIN @tickets t WHERE t.id = up.id
             )
             SELECT {ROW} FROM up CROSS JOIN @tickets t {ROW_JOINS} WHERE t.id = up.id ORDER BY t.number DESC",
            Sql::table(&children)
        );
        let mut ancestors: Vec<TicketRow> = self.all_shown(query).await?;
        ancestors.retain(|ancestor| rows.iter().all(|row| row.id != ancestor.id));
        Ok(ancestors)
    }
}

impl Writer {
    /// Sets the parent on this copy of a ticket, unless that makes a cycle or too deep a tree.
    pub async fn place_under(&mut self, ticket: &mut Ticket, parent: &TicketTag) -> Result<()> {
        let mut writer = self.seeing_all();
        let lineage = writer.lineage(parent.id).await?;
        check_parent(&ticket.tag(), &lineage)?;
        let height = match ticket.children.is_empty() {
            true => 1,
            false => writer.subtree(ticket.id).await?.last().map_or(1, |&(_, level)| level as usize),
        };
        check_depth(lineage.len(), height)?;
        ticket.set_parent(Some(parent));
        Ok(())
    }
}
