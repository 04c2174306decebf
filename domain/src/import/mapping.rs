//! How a file's columns, priorities and people were understood, and how someone corrects that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Import, ImportedProject, ImportedTicket};
use crate::audit::Field;
use crate::projects::Visibility;
use crate::search::fold;
use crate::tickets::{Priority, Status};

vocabulary! {
    /// What a column of a sheet is read as.
    pub enum ColumnUse("use of a column") {
        Title = "title",
        Key = "key" | "id",
        Description = "description",
        Status = "status",
        Priority = "priority",
        Labels = "labels",
        Assignee = "assignee",
        Creator = "creator",
        Project = "project",
        Iteration = "iteration",
        Estimate = "estimate",
        Url = "url",
        Parent = "parent",
        BlockedBy = "blocked-by",
        Blocks = "blocks",
        RelatedTo = "related-to",
        DuplicateOf = "duplicate-of",
        Due = "due-date",
        Start = "start-date",
        Created = "created",
        Updated = "updated",
        Started = "started",
        Finished = "finished",
        Cancelled = "cancelled",
        Archived = "archived",
        /// A line at the end of the description.
        Note = "note",
        Ignore = "ignore",
    }
}

impl ColumnUse {
    pub fn label(self) -> String {
        match self {
            Self::Url => "URL".to_owned(),
            Self::Note => "A line in the description".to_owned(),
            Self::Ignore => "Left out".to_owned(),
            other => other.as_str()[..1].to_uppercase() + &other.as_str()[1..].replace('-', " "),
        }
    }
}

/// A column that has values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnMapping {
    pub heading: String,
    /// The start of its first value.
    pub example: String,
    /// Absent for one that is read in its tracker's own way, as Jira's comments are.
    pub read_as: Option<ColumnUse>,
}

/// One of the file's own priorities, and what it becomes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PriorityMapping {
    pub name: String,
    pub priority: Priority,
    pub tickets: usize,
}

/// An assignee or a creator in the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PersonMapping {
    pub name: String,
    /// As [`super::name_in_files`] gives them. Without one, the name is kept as text.
    pub member: Option<String>,
    pub tickets: usize,
}

/// One of a file's first rows, as the ticket that it makes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleRow {
    pub title: String,
    pub status: Status,
    /// "High priority", "under OPS-1" and the like.
    pub facts: Vec<String>,
}

/// What is given for a name, whatever its case and accents.
pub fn chosen_for<'a, T>(choices: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    let name = (!choices.is_empty()).then(|| fold(name.trim()))?;
    choices.iter().find(|(other, _)| fold(other.trim()) == name).map(|(_, choice)| choice)
}

impl Import {
    const SAMPLE_ROWS: usize = 5;
    const MOST_PEOPLE: usize = 200;

    pub fn sample(&self) -> Vec<SampleRow> {
        self.tickets.iter().take(Self::SAMPLE_ROWS).map(ImportedTicket::as_sample).collect()
    }

    /// Those who are named most often come first.
    pub fn person_mappings(&self, member: impl Fn(&str) -> Option<String>) -> Vec<PersonMapping> {
        let mut counts = BTreeMap::<_, usize>::new();
        for ticket in &self.tickets {
            let creator = ticket.creator.as_ref().filter(|_| ticket.creator != ticket.assignee);
            ticket.assignee.iter().chain(creator).for_each(|name| *counts.entry(name).or_default() += 1);
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, tickets)| std::cmp::Reverse(tickets));
        let mapping =
            |(name, tickets): (&String, _)| PersonMapping { name: name.clone(), member: member(name), tickets };
        counts.into_iter().take(Self::MOST_PEOPLE).map(mapping).collect()
    }

    /// Names people as they have been mapped. One who is mapped to nobody keeps their name.
    pub fn map_people(&mut self, people: &BTreeMap<String, String>) {
        let people: BTreeMap<_, _> = people.iter().map(|(name, member)| (fold(name.trim()), member)).collect();
        for ImportedTicket { assignee, creator, comments, .. } in &mut self.tickets {
            for name in [assignee, creator].into_iter().chain(comments.iter_mut().map(|it| &mut it.author)).flatten() {
                if let Some(member) = people.get(&fold(name)).filter(|member| !member.is_empty()) {
                    name.clone_from(member);
                }
            }
        }
    }

    /// Puts every ticket in this project, in place of the file's own. If one of those is private, so is this.
    pub fn move_to(&mut self, project: &str) {
        let private = self.projects.iter().find(|it| it.visibility == Visibility::Private).cloned();
        self.projects.retain(|it| fold(&it.name) == fold(project));
        if let Some(private) = private {
            let like = self.projects.pop().unwrap_or(private);
            self.projects = vec![ImportedProject { name: project.to_owned(), visibility: Visibility::Private, ..like }];
        }
        self.planning.split_off_writings();
        self.feeders.remove(&Field::Project);
        self.tickets.iter_mut().for_each(|ticket| ticket.project = Some(project.to_owned()));
    }
}

impl ImportedTicket {
    fn as_sample(&self) -> SampleRow {
        let links = self.relations.len() - usize::from(self.parent().is_some());
        let facts = [
            (self.priority != Priority::None).then(|| format!("{} priority", self.priority.label())),
            self.assignee.as_ref().map(|name| format!("for {name}")),
            self.project.as_ref().map(|name| format!("in {name}")),
            self.parent().map(|key| format!("under {key}")),
            (links > 0).then(|| format!("links: {links}")),
            (!self.labels.is_empty()).then(|| format!("labels: {}", self.labels.join(", "))),
            self.estimate.map(|points| format!("points: {points}")),
            self.due_date.map(|date| format!("due {date}")),
        ];
        SampleRow { title: self.title.clone(), status: self.status, facts: facts.into_iter().flatten().collect() }
    }
}
