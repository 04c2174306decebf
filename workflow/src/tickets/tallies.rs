//! Running counts, kept in step with every write so that no page counts tickets.

use std::collections::BTreeMap;

use baton_domain::{
    members::Actor,
    search::fold,
    tickets::{Progress, StatusCounts, Ticket},
};

use crate::{
    Baton, Result,
    store::{Arg, Sql},
    transaction::{Reader, Writer},
};

/// A set of tickets that is counted by status.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Workspace,
    /// Named by the project's id.
    Project,
    Label,
}

impl Arg for Scope {
    fn write(&self, sql: &mut Sql) {
        match self {
            Self::Workspace => "workspace",
            Self::Project => "project",
            Self::Label => "label",
        }
        .write(sql);
    }
}

impl Baton {
    pub async fn ticket_counts(&self, actor: &Actor) -> Result<StatusCounts> {
        let mut tallies = self.reader(actor).await?.tallies(Scope::Workspace, None).await?;
        Ok(tallies.remove("").unwrap_or_default())
    }

    /// The labels in use, by name.
    pub async fn labels(&self, actor: &Actor) -> Result<Vec<String>> {
        let mut labels: Vec<_> = self.reader(actor).await?.tallies(Scope::Label, None).await?.into_keys().collect();
        labels.sort_by_cached_key(|label| fold(label));
        Ok(labels)
    }
}

impl Reader {
    /// The counts under each name in a scope, or under one name. A name without tickets is left out.
    pub async fn tallies(&mut self, scope: Scope, only: Option<String>) -> Result<BTreeMap<String, StatusCounts>> {
        let mut query = sql!(
            "SELECT name, status, tickets FROM tallies WHERE workspace_id = ? AND scope = ? AND tickets > 0",
            self.workspace,
            scope
        );
        if let Some(name) = only {
            query.and(sql!("name = ?", name));
        }
        let mut tallies = BTreeMap::<_, StatusCounts>::new();
        for (name, status, count) in self.db.all(query).await? {
            tallies.entry(name).or_default().0.insert(status, count);
        }
        Ok(tallies)
    }
}

impl Writer {
    pub(super) async fn recount_ticket(&mut self, before: &Ticket, after: &Ticket) -> Result<()> {
        let counted = |it: &Ticket| (it.status, it.parent_id, it.project.clone(), it.labels.clone(), it.deleted_at);
        if counted(before) != counted(after) {
            self.count_ticket(before, -1).await?;
            self.count_ticket(after, 1).await?;
        }
        Ok(())
    }

    /// Counts a ticket in (`1`) or out (`-1`) wherever it belongs. One in the trash belongs nowhere.
    pub(super) async fn count_ticket(&mut self, ticket: &Ticket, step: i64) -> Result<()> {
        if ticket.deleted_at.is_some() {
            return Ok(());
        }
        let workspace = self.workspace;
        let scopes = [(Scope::Workspace, String::new())]
            .into_iter()
            .chain(ticket.project.iter().map(|project| (Scope::Project, project.id.to_string())))
            .chain(ticket.labels.iter().map(|label| (Scope::Label, label.clone())));
        let rows = scopes.map(|(scope, name)| sql!("(?, ?, ?, ?, ?)", workspace, scope, name, ticket.status, step));
        let upsert = sql!(
            "INSERT INTO tallies (workspace_id, scope, name, status, tickets) VALUES ?
             ON CONFLICT (workspace_id, scope, name, status) DO UPDATE SET tickets = tallies.tickets + excluded.tickets",
            Sql::join(rows, ", ")
        );
        self.db.execute(upsert).await?;

        if !ticket.labels.is_empty() {
            let statement = if step > 0 {
                let rows = ticket.labels.iter().map(|label| sql!("(?, ?, ?)", workspace, label, ticket.number));
                sql!("INSERT INTO ticket_labels (workspace_id, label, number) VALUES ?", Sql::join(rows, ", "))
            } else {
                let (labels, number) = (ticket.labels.as_slice(), ticket.number);
                sql!(
                    "DELETE FROM ticket_labels WHERE workspace_id = ? AND label IN ? AND number = ?",
                    workspace,
                    labels,
                    number
                )
            };
            self.db.execute(statement).await?;
        }

        if let Some(parent) = ticket.parent_id {
            let mut by = Progress::default();
            by.add(ticket.status, step);
            let update = sql!(
                "UPDATE tickets SET children_done = children_done + ?, children_total = children_total + ?,
                 children_cancelled = children_cancelled + ? WHERE id = ?",
                by.done,
                by.total,
                by.cancelled,
                parent
            );
            self.db.execute(update).await?;
        }
        Ok(())
    }
}
