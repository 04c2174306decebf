//! Lists a selection of tickets, a page at a time.

use baton_domain::ids::TicketId;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::{Sort, TicketFilter, TicketRow};

use super::order::{self, Stretch};
use super::{ROW, ROW_JOINS, Selection};
use crate::Result;
use crate::command::Reader;

impl Reader {
    pub(super) async fn tickets(&mut self, filter: &TicketFilter, paging: &Paging) -> Result<Page<TicketRow>> {
        let selection = self.select(filter).await?;
        self.selected(&selection, paging).await
    }

    pub(super) async fn children(&mut self, parent: TicketId, paging: &Paging) -> Result<Page<TicketRow>> {
        let mut selection = Selection::default();
        (selection.parent, selection.sort) = (Some(parent), Sort::Rank);
        self.selected(&selection, paging).await
    }

    pub async fn selected(&mut self, selection: &Selection, paging: &Paging) -> Result<Page<TicketRow>> {
        if let Some(text) = selection.bare_search().filter(|_| !self.scope().is_guests()) {
            return self.search(text, paging).await;
        }
        let mut selection = selection.clone();
        if selection.search.is_some() || !matches!(selection.sort, Sort::Newest | Sort::Oldest) {
            self.narrow(&mut selection).await?;
        }
        let (size, mut rows) = (paging.size()?, Vec::new());
        for Stretch { tier, tables, rest } in order::stretches(&selection, self.db.dialect(), paging)? {
            let query = sql!("SELECT {ROW} FROM ? {ROW_JOINS} WHERE ? LIMIT ?", tables, rest, size + 1 - rows.len());
            rows.extend(self.db.all::<TicketRow>(query).await?.into_iter().map(|row| (tier, row)));
            if rows.len() > size {
                break;
            }
        }
        let rows = self.shown(rows).await?;
        Ok(Page::cut(rows, size, |(tier, row)| order::cursor(&selection, *tier, row)).map(|(_, row)| row))
    }
}
