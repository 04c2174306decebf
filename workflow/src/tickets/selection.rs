//! A filter with its names looked up: a set of tickets that can be narrowed, listed and counted.

use baton_domain::collaborators::CollaboratorRole;
use baton_domain::ids::{PrincipalId, ProjectId};
use baton_domain::links::LinkType;
use baton_domain::scope::Scope;
use baton_domain::tickets::{Priority, Readiness, Sort, Status, TicketFilter};

use super::Tallied;
use crate::Result;
use crate::command::Reader;
use crate::store::Sql;

/// A part that is `None` admits any ticket, and `Some(None)` those without an assignee or a project.
#[derive(Clone)]
pub(crate) struct Selection {
    pub statuses: Option<Vec<Status>>,
    pub priorities: Option<Vec<Priority>>,
    pub assignee: Option<Option<PrincipalId>>,
    /// The assignee, if any ticket has them in the role `assignee`. Looking there too is slower, so it is not done in vain.
    co_assignee: Option<PrincipalId>,
    pub project: Option<Option<ProjectId>>,
    pub label: Option<String>,
    /// Words to search for, which put the tickets in an order of their own.
    pub search: Option<String>,
    pub sort: Sort,
    rest: Vec<Sql>,
}

/// The pieces of a query for a selection, all but its search. The tickets are `t`.
pub(crate) struct Source {
    pub tables: &'static str,
    /// The column by which the first table is in the order of the tickets' numbers.
    pub number: &'static str,
    pub conditions: Sql,
}

impl Reader {
    pub async fn select(&mut self, filter: &TicketFilter) -> Result<Selection> {
        let mut selection = Selection {
            statuses: filter.status.clone().map(|any| any.0),
            priorities: filter.priority.clone().map(|any| any.0),
            assignee: match &filter.assignee {
                Some(none) if none.as_str() == TicketFilter::NONE => Some(None),
                Some(assignee) => Some(Some(self.principal_past_or_present(assignee).await?)),
                None => None,
            },
            project: match &filter.project {
                Some(none) if none.as_str() == TicketFilter::NONE => Some(None),
                Some(project) => Some(Some(self.project_tag(project).await?.id)),
                None => None,
            },
            co_assignee: None,
            label: filter.label.clone(),
            search: filter.q.clone().filter(|text| !text.trim().is_empty()),
            sort: filter.sort.unwrap_or_default(),
            rest: Vec::new(),
        };
        if let Some(Some(id)) = selection.assignee
            && self.db.exists(shared_with(id)).await?
        {
            selection.co_assignee = Some(id);
        }
        match &filter.parent {
            Some(none) if none.as_str() == TicketFilter::NONE => selection.require(self.is_root()),
            Some(parent) => {
                let id = self.ticket(parent).await?.id;
                selection.require(sql!("t.parent_id = ?", id));
            }
            None => {}
        }
        match filter.ready {
            Some(true) => {
                let open = selection.admits_status(Readiness::STATUS).then_some(Readiness::STATUS);
                selection.statuses = Some(open.into_iter().collect());
                selection.require(is_ready());
            }
            Some(false) => selection.require(sql!("NOT (?)", is_ready())),
            None => {}
        }
        if filter.sort.is_some() {
            self.resolve_search(&mut selection).await?;
        }
        Ok(selection)
    }

    /// The condition that `tickets t` has no parent that the reader sees.
    pub fn is_root(&self) -> Sql {
        match **self.scope() {
            Scope::Everything => sql!("t.parent_id IS NULL"),
            _ => sql!("NOT EXISTS (SELECT 1 FROM @tickets above WHERE above.id = t.parent_id)"),
        }
    }

    /// Turns the search into a condition like the others, at the price of finding all of its matches.
    pub async fn resolve_search(&mut self, selection: &mut Selection) -> Result<()> {
        if let Some(text) = selection.search.take() {
            selection.require(self.holding(&text).await?);
        }
        Ok(())
    }
}

impl Selection {
    pub fn require(&mut self, condition: Sql) {
        self.rest.push(condition);
    }

    pub fn require_label(&mut self, label: &str) {
        match self.label {
            Some(_) => self.require(has_label(label)),
            None => self.label = Some(label.to_owned()),
        }
    }

    pub fn admits_status(&self, status: Status) -> bool {
        self.statuses.as_ref().is_none_or(|statuses| statuses.contains(&status))
    }

    pub fn admits_priority(&self, priority: Priority) -> bool {
        self.priorities.as_ref().is_none_or(|priorities| priorities.contains(&priority))
    }

    /// The tally that counts these tickets by status, if one does.
    pub fn tally(&self) -> Option<(Tallied, String)> {
        let plain = self.priorities.is_none() && self.assignee.is_none() && self.search.is_none();
        match (self.project, &self.label) {
            _ if !plain || !self.rest.is_empty() => None,
            (None, None) => Some((Tallied::Workspace, String::new())),
            (Some(Some(project)), None) => Some((Tallied::Project, project.to_string())),
            (None, Some(label)) => Some((Tallied::Label, label.clone())),
            _ => None,
        }
    }

    /// A label may be rare. With `from_label`, its tickets are read from the labels' index and not found by testing all.
    pub fn source(&self, from_label: bool) -> Source {
        let mut all = sql!("t.deleted_at IS NULL");
        let parts = [
            self.statuses.as_deref().map(|statuses| sql!("t.status IN ?", statuses)),
            self.priorities.as_deref().map(|priorities| sql!("t.priority IN ?", priorities)),
            self.assignee.map(|id| match id {
                None => sql!("t.assignee_id IS NULL"),
                Some(id) if self.co_assignee == Some(id) => {
                    sql!("(t.assignee_id = ? OR t.id IN (SELECT ticket_id FROM ?))", id, shared_with(id))
                }
                Some(id) => sql!("t.assignee_id = ?", id),
            }),
            self.project.map(|id| id.map_or(sql!("t.project_id IS NULL"), |id| sql!("t.project_id = ?", id))),
            self.label.as_deref().filter(|_| !from_label).map(has_label),
        ];
        parts.into_iter().flatten().chain(self.rest.iter().cloned()).for_each(|part| all.and(part));
        match self.label.as_ref().filter(|_| from_label) {
            Some(label) => {
                // Without the `+ 0`, SQLite carries a cursor's bound over to `t.number`, and scans that range for each row.
                all.and(sql!("l.label = ? AND t.number = l.number + 0", label));
                Source { tables: "@ticket_labels l CROSS JOIN @tickets t", number: "l.number", conditions: all }
            }
            None => Source { tables: "@tickets t", number: "t.number", conditions: all },
        }
    }
}

fn shared_with(principal: PrincipalId) -> Sql {
    sql!("@collaborators WHERE principal_id = ? AND role = ?", principal, CollaboratorRole::Assignee)
}

fn has_label(label: &str) -> Sql {
    sql!("EXISTS (SELECT 1 FROM @ticket_labels WHERE label = ? AND number = t.number)", label)
}

/// [`Readiness`] as a condition on `tickets t`. The property test holds the two to the same answer.
fn is_ready() -> Sql {
    sql!(
        "t.status = ?
         AND NOT EXISTS (SELECT 1 FROM @all_assignments WHERE ticket_id = t.id AND finished_at IS NULL)
         AND NOT EXISTS (
             SELECT 1 FROM @links CROSS JOIN @all_tickets blocker
             WHERE links.target_id = t.id AND links.type = ?
               AND blocker.id = links.source_id AND blocker.deleted_at IS NULL AND blocker.status NOT IN ?
         )",
        Readiness::STATUS,
        LinkType::Blocks,
        Readiness::CLEARED.as_slice()
    )
}
