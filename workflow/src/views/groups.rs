//! Parts a selection of tickets into groups, each a narrower selection.

use baton_domain::ids::{PrincipalId, ProjectId};
use baton_domain::search::fold;
use baton_domain::tickets::{Priority, Status};
use baton_domain::views::Grouping;

use crate::Result;
use crate::command::Reader;
use crate::tickets::Selection;

/// Work under way comes first.
const STATUSES: [Status; 8] = {
    use Status::*;
    [InProgress, InReview, Blocked, Open, Backlog, Done, Failed, Cancelled]
};

/// A group, which may turn out to have no tickets.
pub(super) struct Part {
    pub value: String,
    pub name: String,
    pub selection: Selection,
}

/// The value of a group of the tickets that have this id, or have none.
pub(super) fn value_of(id: Option<impl ToString>) -> String {
    id.map(|id| id.to_string()).unwrap_or_default()
}

impl Part {
    fn new(whole: &Selection, value: impl ToString, name: &str, narrow: impl FnOnce(&mut Selection)) -> Self {
        let mut selection = whole.clone();
        narrow(&mut selection);
        Self { value: value.to_string(), name: name.to_owned(), selection }
    }

    pub fn of_status(whole: &Selection, status: Status) -> Option<Self> {
        let narrow = |it: &mut Selection| it.statuses = Some(vec![status]);
        whole.admits_status(status).then(|| Self::new(whole, status, status.label(), narrow))
    }

    fn of_priority(whole: &Selection, priority: Priority) -> Option<Self> {
        let narrow = |it: &mut Selection| it.priorities = Some(vec![priority]);
        whole.admits_priority(priority).then(|| Self::new(whole, priority, priority.label(), narrow))
    }
}

impl Reader {
    /// In the order in which they show. Those that the selection itself rules out are left out.
    pub(super) async fn parts(&mut self, whole: &Selection, grouping: Grouping) -> Result<Vec<Part>> {
        Ok(match grouping {
            Grouping::None => vec![Part::new(whole, "", "", |_| ())],
            Grouping::Status => STATUSES.into_iter().filter_map(|it| Part::of_status(whole, it)).collect(),
            Grouping::Priority => Priority::RANKED.into_iter().filter_map(|it| Part::of_priority(whole, it)).collect(),
            Grouping::Assignee => {
                // Those who have left keep their tickets.
                let people = self.names::<PrincipalId>("@all_principals", "Unassigned").await?.into_iter();
                let people = people.filter(|&(id, _)| whole.assignee.is_none_or(|only| only == id));
                people.map(|(id, name)| Part::new(whole, value_of(id), &name, |it| it.assignee = Some(id))).collect()
            }
            Grouping::Project => {
                let projects = self.names::<ProjectId>("@all_projects", "No project").await?.into_iter();
                let projects = projects.filter(|&(id, _)| whole.project.is_none_or(|only| only == id));
                projects.map(|(id, name)| Part::new(whole, value_of(id), &name, |it| it.project = Some(id))).collect()
            }
            Grouping::Label => {
                let labels = self.labels().await?;
                let labelled = labels.iter().map(|label| Part::new(whole, label, label, |it| it.require_label(label)));
                labelled.chain([Part::new(whole, "", "No label", |it| it.require(sql!("t.labels = '[]'")))]).collect()
            }
        })
    }

    /// The ids in a table by name, and last the lack of one. A name shows only above tickets that are seen.
    async fn names<Id: crate::store::Load + Ord + Copy>(
        &mut self,
        source: &'static str,
        none: &str,
    ) -> Result<Vec<(Option<Id>, String)>> {
        let mut named: Vec<(Option<Id>, String)> = self.db.all(sql!("SELECT id, name FROM {source}")).await?;
        named.sort_by_cached_key(|(id, name)| (fold(name), *id));
        named.push((None, none.to_owned()));
        Ok(named)
    }
}
