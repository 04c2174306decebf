//! Filters, and what the lists and the ticket page are made of.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Priority, Progress, Readiness, Status, Ticket, TicketRow, TicketTag};
use crate::{
    assignments::Assignment,
    channels::TimelineEntry,
    collaborators::Collaborator,
    delegation::Meter,
    handoffs::Handoff,
    ids::{PrincipalRef, ProjectRef, TicketRef},
    links::Relation,
    page::Page,
    schedule::Conflict,
};

vocabulary! {
    #[derive(Default)]
    pub enum Sort("sort order") {
        #[default]
        Newest = "newest",
        Oldest = "oldest",
        /// The last to change first.
        Updated = "updated",
        /// Urgent first, and no priority last.
        Priority = "priority",
        /// The earliest due date first, and none last.
        Due = "due" | "due date",
        Title = "title",
    }
}

/// Which tickets to list, and in what order. Every part that is set must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct TicketFilter {
    /// A key, an external key, or words in the title, description or a comment.
    pub q: Option<String>,
    /// One status, or several with commas between.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>))]
    pub status: Option<AnyOf<Status>>,
    /// One priority, or several with commas between.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>))]
    pub priority: Option<AnyOf<Priority>>,
    /// A principal, `me`, or `none` for unassigned tickets.
    pub assignee: Option<PrincipalRef>,
    pub label: Option<String>,
    /// A project, or `none` for tickets outside any.
    pub project: Option<ProjectRef>,
    /// A ticket, or `none` for the roots of the tree.
    pub parent: Option<TicketRef>,
    /// Whether the ticket is open, has no active assignment, and waits for no blocker.
    pub ready: Option<bool>,
    /// Whether the ticket has a blocker, and neither of them is done or cancelled.
    pub blocked: Option<bool>,
    /// By default the newest come first or, in a search, the best matches.
    #[cfg_attr(feature = "schema", param(inline))]
    pub sort: Option<Sort>,
}

impl TicketFilter {
    /// Stands for "has none" in the filters on assignee, project and parent.
    pub const NONE: &str = "none";

    /// Whether every ticket passes it.
    pub fn is_empty(&self) -> bool {
        *self == Self { sort: self.sort, ..Self::default() }
    }
}

/// Alternatives, written with commas between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnyOf<T>(pub Vec<T>);

impl<T: FromStr> FromStr for AnyOf<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        text.split(',').map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl<T: fmt::Display> fmt::Display for AnyOf<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(T::to_string).collect::<Vec<_>>().join(","))
    }
}

impl<T: fmt::Display> Serialize for AnyOf<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de, T: FromStr<Err: fmt::Display>> Deserialize<'de> for AnyOf<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// One page of the tree: the roots or, under a filter, the matches and whatever stands above them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TreePage {
    pub matches: Page<TicketRow>,
    /// Every ancestor of a match that is not itself among `matches`.
    pub ancestors: Vec<TicketRow>,
}

/// All that the ticket page shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TicketDetail {
    pub ticket: Ticket,
    /// From the root down to the parent.
    pub ancestors: Vec<TicketTag>,
    /// The first page of sub-tickets.
    pub children: Page<TicketRow>,
    /// Its links. The parent and the sub-tickets are above.
    pub links: Vec<Relation>,
    pub collaborators: Vec<Collaborator>,
    pub readiness: Readiness,
    /// Where its dates contradict each other, its links or its project's target.
    pub conflicts: Vec<Conflict>,
    /// The sum of the estimates below it.
    pub points_below: Option<i64>,
    /// Its latest assignments, newest first.
    pub assignments: Vec<Assignment>,
    pub handoff: Option<Handoff>,
    /// How its tree stands, if it has a budget or work on it has been billed.
    pub meter: Option<Meter>,
    /// The latest entries, oldest first. The cursor leads to earlier ones.
    pub timeline: Page<TimelineEntry>,
}

/// How many tickets have each status.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema), schema(value_type = Object))]
pub struct StatusCounts(pub BTreeMap<Status, i64>);

impl StatusCounts {
    pub fn of(&self, status: Status) -> i64 {
        self.0.get(&status).copied().unwrap_or(0)
    }

    pub fn all(&self) -> i64 {
        self.0.values().sum()
    }

    pub fn progress(&self) -> Progress {
        let mut progress = Progress::default();
        self.0.iter().for_each(|(&status, &count)| progress.add(status, count));
        progress
    }
}
