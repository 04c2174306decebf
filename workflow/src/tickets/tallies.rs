//! Running counts, kept in step with every write so that no page counts tickets.

use std::collections::{BTreeMap, BTreeSet};

use baton_domain::members::Actor;
use baton_domain::scope::Scope;
use baton_domain::search::fold;
use baton_domain::tickets::{Progress, Status, StatusCounts, Ticket};

use crate::command::{Reader, Writer};
use crate::store::{Arg, Sql};
use crate::{Baton, Result};

/// A set of tickets that is counted by status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tallied {
    Workspace,
    /// Named by the project's id.
    Project,
    Label,
}

impl Arg for Tallied {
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
        let mut tallies = self.reader(actor).await?.tallies(Tallied::Workspace, None).await?;
        Ok(tallies.remove("").unwrap_or_default())
    }

    /// The labels in use, by name.
    pub async fn labels(&self, actor: &Actor) -> Result<Vec<String>> {
        self.reader(actor).await?.labels().await
    }
}

impl Reader {
    pub async fn labels(&mut self) -> Result<Vec<String>> {
        let in_use = sql!("SELECT DISTINCT name FROM @all_tallies WHERE scope = ? AND tickets > 0", Tallied::Label);
        let mut labels: Vec<String> = match **self.scope() {
            Scope::Everything => self.db.all(in_use).await?,
            // Most labels are soon met on a ticket that is seen.
            Scope::AllBut { .. } => {
                let seen = "SELECT 1 FROM @ticket_labels l CROSS JOIN @tickets t WHERE l.label = used.name AND t.number = l.number";
                self.db.all(sql!("SELECT name FROM (?) used WHERE EXISTS ({seen})", in_use)).await?
            }
            Scope::Only { .. } => {
                let sets: Vec<Vec<String>> =
                    self.db.all(sql!("SELECT DISTINCT labels FROM @tickets WHERE deleted_at IS NULL")).await?;
                BTreeSet::from_iter(sets.into_iter().flatten()).into_iter().collect()
            }
        };
        labels.sort_by_cached_key(|label| (fold(label), label.clone()));
        Ok(labels)
    }

    /// How many tickets have the label, hidden ones too. It is for choosing a plan, and not for showing.
    pub(super) async fn all_labelled(&mut self, label: &str) -> Result<i64> {
        let query = sql!("SELECT tickets FROM @all_tallies WHERE scope = ? AND name = ?", Tallied::Label, label);
        Ok(self.db.all::<i64>(query).await?.into_iter().sum())
    }

    /// Whether [`Self::tallies`] has these counts. A label's run across projects, so only one who sees them all has those.
    pub fn has_tallies(&self, tallied: Tallied) -> bool {
        tallied != Tallied::Label || **self.scope() == Scope::Everything
    }
    /// The counts under each name, or under one name. A name without tickets is left out.
    pub async fn tallies(&mut self, tallied: Tallied, only: Option<String>) -> Result<BTreeMap<String, StatusCounts>> {
        let mut query = match (tallied, &**self.scope()) {
(Tallied::Workspace, Scope::Only { .. }) => sql!("SELECT '', status, tickets FROM @tallies"),
// Those in no project, and those in each project that is seen.
(Tallied::Workspace, Scope::AllBut { .. }) => sql!(
                "SELECT '', status, CASE scope WHEN ? THEN tickets ELSE -tickets END FROM @all_tallies WHERE scope IN (?, ?)
                 UNION ALL SELECT '', status, tickets FROM @tallies", Tallied::Workspace, Tallied::Workspace, Tallied::Project),
_ => sql!("SELECT name, status, tickets FROM @tallies WHERE scope = ? AND tickets > 0", tallied),
};
        if let Some(name) = only.filter(|_| tallied != Tallied::Workspace) {
            query.and(sql!("name = ?", name));
        }
        let mut tallies = BTreeMap::<_, StatusCounts>::new();
        for (name, status, count) in self.db.all::<(String, Status, i64)>(query).await? {
            *tallies.entry(name).or_default().0.entry(status).or_default() += count;
        }
        tallies.values_mut().for_each(|tally| tally.0.retain(|_, count| *count > 0));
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
            let scopes = [(Tallied::Workspace, String::new())]
                .into_iter()
                .chain(ticket.project.iter().map(|project| (Tallied::Project, project.id.to_string())))
                .chain(ticket.labels.iter().map(|label| (Tallied::Label, label.clone())));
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
