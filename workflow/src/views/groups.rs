//! Parts a selection of tickets into groups, each a narrower selection.

use std::collections::HashMap;

use baton_domain::ids::{PrincipalId, ProjectId};
use baton_domain::search::fold;
use baton_domain::tickets::{Priority, Status};
use baton_domain::views::Grouping;
use uuid::Uuid;

use crate::Result;
use crate::command::Reader;
use crate::store::{Load, Sql};
use crate::tickets::{Lead, Selection, Source, by_name, has_label};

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

    fn read_from(mut self, lead: Option<Lead>) -> Self {
        self.selection.lead = lead;
        self
    }

    fn of_status(whole: &Selection, status: Status) -> Option<Self> {
        let narrow = |it: &mut Selection| it.statuses = Some(vec![status]);
        let part = whole.admits_status(status).then(|| Self::new(whole, status, status.label(), narrow))?;
        Some(part.read_from(Some(Lead::Index("by_status"))))
    }

    fn of_priority(whole: &Selection, priority: Priority) -> Option<Self> {
        let narrow = |it: &mut Selection| it.priorities = Some(vec![priority]);
        let part = whole.admits_priority(priority).then(|| Self::new(whole, priority, priority.label(), narrow))?;
        Some(part.read_from(Some(Lead::Index("by_priority"))))
    }
}

/// The rows that a column of tickets names, and the index of tickets by that column.
struct Holders {
    source: &'static str,
    column: &'static str,
    index: &'static str,
}

const PEOPLE: Holders = Holders { source: "@all_principals", column: "assignee_id", index: "by_assignee" };
const PROJECTS: Holders = Holders { source: "@all_projects", column: "project_id", index: "by_project" };

/// What a ticket is grouped by.
struct Traits {
    number: i64,
    status: Status,
    priority: Priority,
    assignee: Option<PrincipalId>,
    project: Option<ProjectId>,
    labels: Vec<String>,
}

load_fields!(Traits { number, status, priority, assignee, project, labels });

impl Traits {
    fn groups(self, grouping: Grouping) -> Vec<String> {
        match grouping {
            Grouping::Status => vec![self.status.to_string()],
            Grouping::Priority => vec![self.priority.to_string()],
            Grouping::Assignee => vec![value_of(self.assignee)],
            Grouping::Project => vec![value_of(self.project)],
            Grouping::Label if !self.labels.is_empty() => self.labels,
            Grouping::Label | Grouping::None => vec![String::new()],
        }
    }
}

impl Reader {
    /// In the order in which they show. Those that the selection itself rules out are left out, and so may be
    /// empty ones, except for that in which a reader is to `resume`.
    pub(super) async fn parts(
        &mut self,
        mut whole: Selection,
        grouping: Grouping,
        resume: Option<&str>,
    ) -> Result<Vec<Part>> {
        if grouping != Grouping::None {
            self.narrow(&mut whole).await?;
        }
        let whole = &whole;
        let mut parts: Vec<_> = match grouping {
            Grouping::None => return Ok(vec![Part::new(whole, "", "", |_| ())]),
            Grouping::Status => STATUSES.into_iter().filter_map(|it| Part::of_status(whole, it)).collect(),
            Grouping::Priority => Priority::RANKED.into_iter().filter_map(|it| Part::of_priority(whole, it)).collect(),
            Grouping::Assignee => {
                // Those who have left keep their tickets.
                let people = self.holders(whole, whole.assignee, PEOPLE, resume).await?;
                let nobody = if self.has_outsider(None).await? { "Unassigned, or not a member" } else { "Unassigned" };
                let part = |(id, name): (_, Option<String>)| {
                    Part::new(whole, value_of(id), name.as_deref().unwrap_or(nobody), |it| it.assignee = Some(id))
                };
                people.into_iter().map(part).collect()
            }
            Grouping::Project => {
                let projects = self.holders(whole, whole.project, PROJECTS, resume).await?;
                let part = |(id, name): (Option<_>, Option<String>)| {
                    Part::new(whole, value_of(id), name.as_deref().unwrap_or("No project"), |it| it.project = Some(id))
                        .read_from(id.map(|_| Lead::Index("by_project")))
                };
                projects.into_iter().map(part).collect()
            }
            Grouping::Label => {
                let labels = self.labels_on(whole, resume).await?;
                let labelled = labels.iter().map(|label| {
                    Part::new(whole, label, label, |it| it.require(has_label(label)))
                        .read_from(Some(Lead::Label(sql!("?", label))))
                });
                labelled.chain([Part::new(whole, "", "No label", |it| it.require(sql!("t.labels = '[]'")))]).collect()
            }
        };
        if whole.is_few() && parts.len() > 1 {
            let mut members = self.members_of(whole, grouping).await?;
            parts
                .iter_mut()
                .for_each(|part| part.selection.keep_proven(members.remove(&part.value).unwrap_or_default()));
        }
        Ok(parts)
    }

    /// The numbers of a few tickets, by group.
    async fn members_of(&mut self, few: &Selection, grouping: Grouping) -> Result<HashMap<String, Vec<i64>>> {
        let Source { tables, conditions, .. } = few.source(self.db.dialect());
        let columns = "t.number, t.status, t.priority, t.assignee_id, t.project_id, t.labels";
        let mut members = HashMap::<_, Vec<_>>::new();
        for ticket in self.db.all::<Traits>(sql!("SELECT {columns} FROM ? WHERE ?", tables, conditions)).await? {
            let number = ticket.number;
            ticket.groups(grouping).into_iter().for_each(|group| members.entry(group).or_default().push(number));
        }
        Ok(members)
    }

    /// Those that the tickets may name, by name, and last the lack of one. A name shows only
    /// above tickets that are seen.
    async fn holders<Id: Load + Ord + Copy>(
        &mut self,
        whole: &Selection,
        only: Option<Option<Id>>,
        Holders { source, column, index }: Holders,
        resume: Option<&str>,
    ) -> Result<Vec<(Option<Id>, Option<String>)>> {
        let mut query = sql!("SELECT id, name FROM {source} holder WHERE TRUE");
        if only.is_none() {
            let has_any = self.has_any(whole, &Lead::Index(index), sql!("t.{column} = holder.id"));
            query.and(sql!("id = ? OR ?", resume.and_then(|id| id.parse::<Uuid>().ok()), has_any));
        }
        let mut named: Vec<(Option<Id>, Option<String>)> = self.db.all(query).await?;
        named.sort_by_cached_key(|(id, name)| (name.as_deref().map(fold), *id));
        named.push((None, None));
        named.retain(|&(id, _)| only.is_none_or(|only| only == id));
        Ok(named)
    }

    /// The labels that the tickets may have, by name.
    async fn labels_on(&mut self, whole: &Selection, resume: Option<&str>) -> Result<Vec<String>> {
        let is_on_any = self.has_any(whole, &Lead::Label(sql!("used.name")), sql!("TRUE"));
        let mut labels = self.labels_where(is_on_any).await?;
        labels.extend(resume.filter(|label| !label.is_empty()).map(str::to_owned));
        Ok(by_name(labels))
    }

    /// The condition that a group has tickets, so that an empty one takes no query. Of a few, that is learnt later.
    fn has_any(&self, whole: &Selection, lead: &Lead, is_in_group: Sql) -> Sql {
        if whole.is_few() {
            return sql!("TRUE");
        }
        let Source { tables, conditions, .. } = whole.source_from(lead, self.db.dialect());
        sql!("(SELECT 1 FROM ? WHERE ? AND ? LIMIT 1) = 1", tables, conditions, is_in_group)
    }
}
