//! Running counts, kept in step with every write so that no page counts tickets.

use std::collections::BTreeMap;

use baton_domain::ids::ProjectId;
use baton_domain::members::Actor;
use baton_domain::scope::Scope;
use baton_domain::search::fold;
use baton_domain::tickets::{Progress, Status, StatusCounts, Ticket};

use crate::command::{Reader, Writer};
use crate::store::{Arg, Bulk, Sql};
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
        match **self.scope() {
            Scope::Everything => self.labels_where(sql!("TRUE")).await,
            // Most labels are soon met on a ticket that is seen.
            Scope::AllBut { .. } => {
                let is_seen = sql!(
                    "EXISTS (SELECT 1 FROM @ticket_labels l CROSS JOIN @tickets[by_number] t
                     WHERE l.label = used.name AND t.number = l.number)"
                );
                self.labels_where(is_seen).await
            }
            Scope::Only { .. } => {
                let sets = sql!(
                    "SELECT DISTINCT labels FROM @tickets[by_project] WHERE project_id IS NOT NULL AND deleted_at IS NULL"
                );
                let sets: Vec<Vec<String>> = self.db.all(sets).await?;
                Ok(by_name(sets.concat()))
            }
        }
    }

    /// Of all the labels in use, hidden ones too, those whose `used.name` meets the condition.
    pub async fn labels_where(&mut self, condition: Sql) -> Result<Vec<String>> {
        let in_use = sql!("SELECT DISTINCT name FROM @all_tallies WHERE scope = ? AND tickets > 0", Tallied::Label);
        self.db.all(sql!("SELECT name FROM (?) used WHERE ?", in_use, condition)).await.map(by_name)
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
                "SELECT '', status, CASE scope WHEN ? THEN tickets ELSE -tickets END FROM @all_tallies
                 WHERE scope IN (?, ?) UNION ALL SELECT '', status, tickets FROM @tallies",
                Tallied::Workspace,
                Tallied::Workspace,
                Tallied::Project
            ),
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

/// Each once.
pub(crate) fn by_name(mut labels: Vec<String>) -> Vec<String> {
    labels.sort_by_cached_key(|label| (fold(label), label.clone()));
    labels.dedup();
    labels
}

const ADD_TO_TALLIES: Bulk = Bulk::new(
    "tallies",
    "INSERT INTO tallies (workspace_id, scope, name, status, tickets)
     SELECT column1, column2, column3, column4, SUM(column5) FROM ? WHERE TRUE GROUP BY column1, column2, column3, column4
     ON CONFLICT (workspace_id, scope, name, status) DO UPDATE SET tickets = tallies.tickets + excluded.tickets",
);
const ADD_LABELS: Bulk =
    Bulk::new("ticket_labels", "INSERT INTO ticket_labels (workspace_id, label, number) SELECT * FROM ?");
const DROP_LABELS: Bulk =
    Bulk::new("ticket_labels", "DELETE FROM ticket_labels WHERE (workspace_id, label, number) IN (SELECT * FROM ?)");
const ADD_TO_ITERATIONS: Bulk = Bulk::new(
    "iteration_tickets",
    "INSERT INTO iteration_tickets (workspace_id, iteration_id, ticket_id) SELECT * FROM ? WHERE TRUE ON CONFLICT DO NOTHING",
);
const ADD_TO_PARENTS: Bulk = Bulk::new(
    "tickets",
    "UPDATE tickets SET children_done = children_done + column2, children_total = children_total + column3,
         children_cancelled = children_cancelled + column4
     FROM ? WHERE id = column1",
);

impl Writer {
    /// Counts some tickets out and others in, wherever they belong. One in the trash belongs nowhere.
    pub(super) async fn recount(&mut self, out: &[&Ticket], into: &[&Ticket]) -> Result<()> {
        let (mut tallies, mut labels) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
        let mut parents = BTreeMap::<_, Progress>::new();
        let mut planned = BTreeMap::<_, i64>::new();
        for (tickets, step) in [(out, -1), (into, 1)] {
            for ticket in tickets.iter().filter(|ticket| ticket.deleted_at.is_none()) {
                let scopes = [(Tallied::Workspace, String::new())]
                    .into_iter()
                    .chain(ticket.project.iter().map(|project| (Tallied::Project, project.id.to_string())))
                    .chain(ticket.labels.iter().map(|label| (Tallied::Label, label.clone())));
                scopes.for_each(|(scope, name)| *tallies.entry((scope, name, ticket.status)).or_default() += step);
                ticket.labels.iter().for_each(|label| *labels.entry((label, ticket.number)).or_default() += step);
                ticket.iteration.iter().for_each(|it| *planned.entry((it.id, ticket.id)).or_default() += step);
                ticket.parent_id.into_iter().for_each(|id| parents.entry(id).or_default().add(ticket.status, step));
            }
        }
        tallies.retain(|_, step| *step != 0);
        parents.retain(|_, steps| *steps != Progress::default());

        let workspace = self.workspace;
        let [dropped, added]: [Vec<_>; 2] = [-1, 1].map(|way| {
            let changed = labels.iter().filter(|&(_, &step)| step == way);
            changed.map(|((label, number), _)| row![workspace, label, number]).collect()
        });
        let parents = parents.iter().map(|(id, by)| row![id, by.done, by.total, by.cancelled]).collect();
        let tallies = tallies.iter().map(|((scope, name, status), step)| row![workspace, scope, name, status, step]);
        self.db.later(ADD_TO_TALLIES, tallies.collect())?;
        self.db.execute_for_each(&DROP_LABELS, dropped).await?;
        self.db.later(ADD_LABELS, added)?;
        let planned = planned.iter().filter(|&(_, &step)| step > 0);
        self.db.later(
            ADD_TO_ITERATIONS,
            planned.map(|((iteration, ticket), _)| row![workspace, iteration, ticket]).collect(),
        )?;
        self.db.execute_for_each(&ADD_TO_PARENTS, parents).await
    }

    pub async fn forget_tallies(&mut self, project: ProjectId) -> Result<()> {
        let its = columns! { workspace_id: self.workspace, scope: Tallied::Project, name: project.to_string() };
        self.db.execute(sql!("DELETE FROM tallies WHERE ?", its.conditions())).await.map(drop)
    }
}
