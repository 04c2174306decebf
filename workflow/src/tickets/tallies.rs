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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
            self.count_tickets(&[before], -1).await?;
            self.count_tickets(&[after], 1).await?;
        }
        Ok(())
    }

    /// Counts tickets in (`1`) or out (`-1`) wherever they belong. One in the trash belongs nowhere.
    pub(super) async fn count_tickets(&mut self, tickets: &[&Ticket], step: i64) -> Result<()> {
        let workspace = self.workspace;
        let (mut tallies, mut parents, mut labels) = (BTreeMap::new(), BTreeMap::<_, Progress>::new(), Vec::new());
        for ticket in tickets.iter().filter(|ticket| ticket.deleted_at.is_none()) {
            let scopes = [(Scope::Workspace, String::new())]
                .into_iter()
                .chain(ticket.project.iter().map(|project| (Scope::Project, project.id.to_string())))
                .chain(ticket.labels.iter().map(|label| (Scope::Label, label.clone())));
            for (scope, name) in scopes {
                *tallies.entry((scope, name, ticket.status)).or_insert(0_i64) += step;
            }
            for label in &ticket.labels {
                labels.push(columns! { workspace_id: workspace, label: label, number: ticket.number });
            }
            if let Some(parent) = ticket.parent_id {
                parents.entry(parent).or_default().add(ticket.status, step);
            }
        }

        let mut rows = Vec::new();
        for ((scope, name, status), tickets) in tallies {
            rows.push(columns! { workspace_id: workspace, scope: scope, name: name, status: status, tickets: tickets });
        }
        let adding = "ON CONFLICT (workspace_id, scope, name, status) DO UPDATE SET tickets = tallies.tickets + excluded.tickets";
        self.db.insert_all("tallies", rows, adding).await?;

        if step > 0 {
            self.db.insert_all("ticket_labels", labels, "").await?;
        } else {
            for row in labels {
                self.db.execute(sql!("DELETE FROM ticket_labels WHERE ?", row.conditions())).await?;
            }
        }

        let by: Vec<_> =
            parents.iter().map(|(id, by)| sql!("(?, ?, ?, ?)", id, by.done, by.total, by.cancelled)).collect();
        for batch in Sql::batches(&by) {
            let update = sql!(
                "UPDATE tickets SET children_done = children_done + steps.column2,
                     children_total = children_total + steps.column3, children_cancelled = children_cancelled + steps.column4
                 FROM (VALUES ?) AS steps WHERE tickets.id = steps.column1",
                batch
            );
            self.db.execute(update).await?;
        }
        Ok(())
    }
}
