//! Walks up and down the tree of tickets.
//!
//! Here and elsewhere a `CROSS JOIN` tells SQLite which table to start from. PostgreSQL decides for itself.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::iter::successors;

use baton_domain::ids::TicketId;
use baton_domain::links::check_parent;
use baton_domain::tickets::{Ticket, TicketRow, TicketTag, TreePage, check_depth};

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
                 UNION ALL SELECT t.id, level + 1 FROM down CROSS JOIN @tickets[by_parent] t
                 WHERE t.parent_id = down.id AND t.deleted_at IS NULL
             )
             SELECT id, level FROM down ORDER BY level, id",
            ticket
        );
        self.db.all(query).await
    }

    /// Gives each page the ancestors of its matches that are not among them, newest first.
    pub async fn add_ancestors(&mut self, pages: Vec<&mut TreePage>) -> Result<()> {
        let rows = pages.iter().flat_map(|page| &page.matches.items);
        let children: Vec<_> = rows.filter(|row| row.parent.is_some()).map(|row| row.id).collect();
        if children.is_empty() {
            return Ok(());
        }
        let query = sql!(
            "WITH RECURSIVE up (id) AS (
                 SELECT parent_id FROM ? AS rows_given CROSS JOIN @tickets WHERE id = rows_given.column1
                 UNION SELECT t.parent_id FROM up CROSS JOIN @tickets t WHERE t.id = up.id
             )
             SELECT {ROW} FROM up CROSS JOIN @tickets t {ROW_JOINS} WHERE t.id = up.id",
            Sql::table(&children)
        );
        let all: Vec<TicketRow> = self.all_shown(query).await?;
        let by_key: HashMap<_, _> = all.iter().map(|row| (&row.key, row)).collect();
        let parent_of = |row: &TicketRow| by_key.get(row.parent.as_ref()?).copied();
        for TreePage { matches, ancestors } in pages {
            let mut met: HashSet<_> = matches.items.iter().map(|row| row.id).collect();
            for row in &matches.items {
                let above = successors(parent_of(row), |row| parent_of(row));
                ancestors.extend(above.take_while(|ancestor| met.insert(ancestor.id)).cloned());
            }
            ancestors.sort_by_key(|row| Reverse(row.number));
        }
        Ok(())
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
