//! A filter with its names looked up: a set of tickets that can be narrowed, listed and counted.

use std::sync::Arc;

use baton_domain::ids::{IterationId, PrincipalId, ProjectId, TicketId};
use baton_domain::scope::Scope;
use baton_domain::tickets::{Priority, Readiness, Sort, Status, TicketFilter};

use super::filters::is_shared_with;
use super::readiness::{is_blocked, is_ready};
use super::{Lead, Numbers, Tallied};
use crate::Result;
use crate::command::Reader;
use crate::store::Sql;

/// A part that is `None` admits any ticket, and `Some(None)` those without an assignee or a project.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub statuses: Option<Vec<Status>>,
    pub priorities: Option<Vec<Priority>>,
    pub assignee: Option<Option<PrincipalId>>,
    /// The assignee, if any ticket has them in the role `assignee`. Looking there too is slower, so it is not done in vain.
    pub co_assignee: Option<PrincipalId>,
    pub project: Option<Option<ProjectId>>,
    pub label: Option<String>,
    pub parent: Option<TicketId>,
    pub iteration: Option<IterationId>,
    pub search: Option<String>,
    pub among: Option<Arc<Numbers>>,
    /// Whether the best matches of the search come first, whatever `sort` says.
    pub is_ranked: bool,
    pub sort: Sort,
    /// Whether it is work to pick from, which follows the manual order within a priority.
    pub is_a_queue: bool,
    /// Where to read it from, if that is better known than its filters tell.
    pub lead: Option<Lead>,
    /// How many tickets its workspace has ever had, once that matters.
    pub(super) out_of: usize,
    rest: Vec<Sql>,
}

impl Reader {
    pub async fn select(&mut self, filter: &TicketFilter) -> Result<Selection> {
        let mut selection = Selection {
            statuses: filter.statuses(),
            priorities: filter.priorities(),
            is_a_queue: filter.ready == Some(true),
            search: filter.q.clone().filter(|text| !text.trim().is_empty()),
            sort: filter.sort.unwrap_or_default(),
            ..Selection::default()
        };
        selection.is_ranked = selection.search.is_some() && filter.sort.is_none();
        self.narrow_by_names(&mut selection, filter).await?;
        self.narrow_by_days(&mut selection, filter).await?;
        match &filter.parent {
            Some(none) if none.as_str() == TicketFilter::NONE => selection.require(self.is_root()),
            Some(parent) => selection.parent = Some(self.ticket(parent).await?.id),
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
        if let Some(wanted) = filter.blocked {
            let not = if wanted { "" } else { "NOT" };
            selection.require(sql!("{not} (t.status NOT IN ? AND ?)", Readiness::CLEARED.as_slice(), is_blocked()));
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
}

impl Selection {
    pub fn require(&mut self, condition: Sql) {
        self.rest.push(condition);
    }

    /// Leaves out all but these, which are known to meet what it requires. That is then not planned and tested again.
    pub fn keep_proven(&mut self, numbers: Vec<i64>) {
        self.keep(numbers);
        self.rest.clear();
    }

    pub fn admits_status(&self, status: Status) -> bool {
        self.statuses.as_ref().is_none_or(|statuses| statuses.contains(&status))
    }

    pub fn admits_priority(&self, priority: Priority) -> bool {
        self.priorities.as_ref().is_none_or(|priorities| priorities.contains(&priority))
    }

    /// The tally that counts these tickets by status, if one does.
    pub fn tally(&self) -> Option<(Tallied, String)> {
        let plain =
            self.priorities.is_none() && self.assignee.is_none() && self.search.is_none() && self.parent.is_none();
        match (self.project, &self.label) {
            _ if !plain || self.iteration.is_some() || self.among.is_some() || !self.rest.is_empty() => None,
            (None, None) => Some((Tallied::Workspace, String::new())),
            (Some(Some(project)), None) => Some((Tallied::Project, project.to_string())),
            (None, Some(label)) => Some((Tallied::Label, label.clone())),
            _ => None,
        }
    }

    /// The words, if it is no more than a search for them.
    pub(super) fn bare_search(&self) -> Option<&str> {
        let is_bare = self.conditions() == Self::default().conditions() && self.label.is_none() && self.lead.is_none();
        self.search.as_deref().filter(|_| is_bare && self.is_ranked)
    }

    /// On `tickets t`, for all but its label, its search and its numbers.
    pub(super) fn conditions(&self) -> Sql {
        let mut all = sql!("t.deleted_at IS NULL");
        let parts = [
            self.statuses.as_deref().map(|statuses| sql!("t.status IN ?", statuses)),
            self.priorities.as_deref().map(|priorities| sql!("t.priority IN ?", priorities)),
            self.assignee.map(|id| match id {
                None => sql!("t.assignee_id IS NULL"),
                Some(id) if self.co_assignee == Some(id) => {
                    sql!("t.assignee_id = ? OR ?", id, is_shared_with(&[id.into()]))
                }
                Some(id) => sql!("t.assignee_id = ?", id),
            }),
            self.project.map(|id| id.map_or(sql!("t.project_id IS NULL"), |id| sql!("t.project_id = ?", id))),
            self.parent.map(|id| sql!("t.parent_id = ?", id)),
            self.iteration.map(|id| sql!("t.iteration_id = ?", id)),
        ];
        parts.into_iter().flatten().chain(self.rest.iter().cloned()).for_each(|part| all.and(part));
        all
    }
}
