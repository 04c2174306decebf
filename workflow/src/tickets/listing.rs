//! Lists a selection of tickets, a page at a time.

use baton_domain::ids::TicketId;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::{Sort, TicketFilter, TicketRow};

use super::{ROW, ROW_JOINS, Selection, Source, order};
use crate::Result;
use crate::command::Reader;

/// Up to this many tickets of a label are sorted outright. With more, an order's own index meets them soon enough.
const FEW: i64 = 2_000;

impl Reader {
    pub async fn tickets(&mut self, filter: &TicketFilter, paging: &Paging) -> Result<Page<TicketRow>> {
        let selection = self.select(filter).await?;
        self.selected(&selection, paging).await
    }

    pub async fn children(&mut self, parent: TicketId, paging: &Paging) -> Result<Page<TicketRow>> {
        let mut selection = self.select(&TicketFilter::default()).await?;
        selection.require(sql!("t.parent_id = ?", parent));
        self.selected(&selection, paging).await
    }

    pub async fn selected(&mut self, selection: &Selection, paging: &Paging) -> Result<Page<TicketRow>> {
        if let Some(text) = &selection.search {
            return self.search(text, &selection.source(false).conditions, paging).await;
        }
        let from_label = match (&selection.label, selection.sort) {
            (None, _) | (_, Sort::Newest | Sort::Oldest) => true,
            (Some(label), _) => self.all_labelled(label).await? <= FEW,
        };
        let Source { tables, number, conditions } = selection.source(from_label);
        let (size, mut rows) = (paging.size()?, Vec::new());
        for stretch in order::stretches(selection, number, self.db.dialect(), paging)? {
            let query = sql!(
                "SELECT {ROW} FROM {tables} {ROW_JOINS} WHERE ? AND ? LIMIT ?",
                conditions,
                stretch,
                size + 1 - rows.len()
            );
            rows.extend(self.all_shown::<TicketRow>(query).await?);
            if rows.len() > size {
                break;
            }
        }
        Ok(Page::cut(rows, size, |row| order::cursor(selection.sort, row)))
    }
}
