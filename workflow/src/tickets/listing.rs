//! Lists tickets under a filter, newest first.

use baton_domain::{
    links::LinkType,
    page::{Page, Paging},
    tickets::{Readiness, TicketFilter, TicketRow},
};

use super::{ROW, ROW_JOINS};
use crate::{Result, store::Sql, transaction::Reader};

impl Reader {
    pub async fn tickets(&mut self, filter: &TicketFilter, paging: &Paging) -> Result<Page<TicketRow>> {
        let mut conditions = self.conditions(filter).await?;
        if let Some(text) = filter.q.as_deref().filter(|text| !text.trim().is_empty()) {
            return self.search(text, &conditions, paging).await;
        }
        // A label may be rare, so its list is read from the labels' index and not found by testing every ticket.
        let (source, number) = match &filter.label {
            Some(label) => {
                conditions.and(sql!(
                    "l.workspace_id = ? AND l.label = ? AND t.number = l.number",
                    self.workspace,
                    label
                ));
                ("ticket_labels l CROSS JOIN tickets t", "l.number")
            }
            None => ("tickets t", "t.number"),
        };
        self.rows_from(source, number, conditions, paging).await
    }

    pub async fn children(&mut self, parent: baton_domain::ids::TicketId, paging: &Paging) -> Result<Page<TicketRow>> {
        let conditions =
            sql!("t.workspace_id = ? AND t.deleted_at IS NULL AND t.parent_id = ?", self.workspace, parent);
        self.rows_from("tickets t", "t.number", conditions, paging).await
    }

    async fn rows_from(
        &mut self,
        source: &'static str,
        number: &'static str,
        mut conditions: Sql,
        paging: &Paging,
    ) -> Result<Page<TicketRow>> {
        if let Some(last) = paging.position::<i64>()? {
            conditions.and(sql!("{number} < ?", last));
        }
        let size = paging.size()?;
        let query =
            sql!("SELECT {ROW} FROM {source} {ROW_JOINS} WHERE ? ORDER BY {number} DESC LIMIT ?", conditions, size + 1);
        Ok(Page::cut(self.db.all(query).await?, size, |row: &TicketRow| row.number))
    }

    /// All of the filter but its search, as conditions on `tickets t`.
    async fn conditions(&mut self, filter: &TicketFilter) -> Result<Sql> {
        let mut all = sql!("t.workspace_id = ? AND t.deleted_at IS NULL", self.workspace);
        if let Some(statuses) = &filter.status {
            all.and(sql!("t.status IN ?", statuses.0.as_slice()));
        }
        if let Some(priorities) = &filter.priority {
            all.and(sql!("t.priority IN ?", priorities.0.as_slice()));
        }
        if let Some(label) = &filter.label {
            all.and(sql!(
                "EXISTS (SELECT 1 FROM ticket_labels WHERE workspace_id = t.workspace_id AND label = ? AND number = t.number)",
                label
            ));
        }
        match &filter.assignee {
            Some(none) if none.as_str() == TicketFilter::NONE => all.and(sql!("t.assignee_id IS NULL")),
            Some(assignee) => {
                let id = self.principal_past_or_present(assignee).await?;
                all.and(sql!("t.assignee_id = ?", id));
            }
            None => {}
        }
        match &filter.project {
            Some(none) if none.as_str() == TicketFilter::NONE => all.and(sql!("t.project_id IS NULL")),
            Some(project) => {
                let id = self.project_tag(project).await?.id;
                all.and(sql!("t.project_id = ?", id));
            }
            None => {}
        }
        match &filter.parent {
            Some(none) if none.as_str() == TicketFilter::NONE => all.and(sql!("t.parent_id IS NULL")),
            Some(parent) => {
                let id = self.ticket(parent).await?.id;
                all.and(sql!("t.parent_id = ?", id));
            }
            None => {}
        }
        match filter.ready {
            Some(true) => all.and(is_ready()),
            Some(false) => all.and(sql!("NOT (?)", is_ready())),
            None => {}
        }
        Ok(all)
    }
}

/// [`Readiness`] as a condition on `tickets t`. The property test holds the two to the same answer.
fn is_ready() -> Sql {
    sql!(
        "t.status = ?
         AND NOT EXISTS (SELECT 1 FROM assignments WHERE workspace_id = t.workspace_id AND ticket_id = t.id AND finished_at IS NULL)
         AND NOT EXISTS (
             SELECT 1 FROM links CROSS JOIN tickets blocker
             WHERE links.workspace_id = t.workspace_id AND links.target_id = t.id AND links.type = ?
               AND blocker.id = links.source_id AND blocker.deleted_at IS NULL AND blocker.status NOT IN ?
         )",
        Readiness::STATUS,
        LinkType::Blocks,
        Readiness::CLEARED.as_slice()
    )
}
