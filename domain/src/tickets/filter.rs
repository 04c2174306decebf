//! Which tickets to list, and in what order.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Priority, Status};
use crate::ids::{IterationRef, PrincipalRef, ProjectRef, TicketRef};
use crate::schedule::DayRange;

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
        /// The manual order, in which the oldest come first until they are moved.
        Rank = "rank" | "manual",
    }
}

/// Every part that is set must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams, utoipa::ToSchema), into_params(parameter_in = Query))]
pub struct TicketFilter {
    /// A key, a number, an external key, or words in the title, description or a comment. The last may be unfinished.
    pub q: Option<String>,
    /// backlog, open, inProgress, blocked, inReview, done, failed or cancelled. This filter and the next five take
    /// several values with commas between, of which a ticket must have one.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub status: Option<AnyOf<Status>>,
    /// urgent, high, medium, low or none.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub priority: Option<AnyOf<Priority>>,
    /// An agent's name, a person's e-mail address, an id, `me`, `none`, or `name:` and an `external_assignee`.
    pub assignee: Option<PrincipalRef>,
    pub label: Option<String>,
    /// A project's name or id, or `none`.
    pub project: Option<ProjectRef>,
    /// An iteration's name or id, `current`, `next`, or `none`.
    pub iteration: Option<IterationRef>,
    /// As `status`, for the tickets to leave out. The other filters with `not_` are alike.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub not_status: Option<AnyOf<Status>>,
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub not_priority: Option<AnyOf<Priority>>,
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub not_assignee: Option<PrincipalRef>,
    pub not_label: Option<String>,
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub not_project: Option<ProjectRef>,
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub not_iteration: Option<IterationRef>,
    /// A day, or `FIRST..LAST` with either end left open. A day is `2027-01-31`, `today`, or relative to today, like
    /// `-7d`, `2w` or `-1m`.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub created: Option<DayRange>,
    /// As `created`.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub updated: Option<DayRange>,
    /// As `created`, or `none`.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub due: Option<DayRange>,
    /// As `created`, or `none`.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>), schema(value_type = Option<String>))]
    pub finished: Option<DayRange>,
    /// A ticket's key for its sub-tickets, or `none` for the top level.
    pub parent: Option<TicketRef>,
    /// Whether it is open, has nobody at work on it, and waits for no blocker.
    pub ready: Option<bool>,
    /// Whether it has a blocker, and neither of them is done or cancelled.
    pub blocked: Option<bool>,
    /// newest, oldest, updated, priority, due, title, or rank for the manual order. By default the newest come first or,
    /// in a search, the best matches.
    #[cfg_attr(feature = "schema", param(inline), schema(value_type = Option<String>))]
    pub sort: Option<Sort>,
}

impl TicketFilter {
    /// Stands for "has none".
    pub const NONE: &str = "none";
    /// Before the name of an assignee who is no member. Unlike the bare name, it is valid when no ticket has it.
    pub const OUTSIDER: &str = "name:";
    /// Of the values of one filter.
    pub const MOST_VALUES: usize = 100;

    /// Whether every ticket passes it.
    pub fn is_empty(&self) -> bool {
        *self == Self { sort: self.sort, ..Self::default() }
    }

    pub fn statuses(&self) -> Option<Vec<Status>> {
        admitted(Status::ALL, self.status.as_ref(), self.not_status.as_ref())
    }

    pub fn priorities(&self) -> Option<Vec<Priority>> {
        admitted(Priority::ALL, self.priority.as_ref(), self.not_priority.as_ref())
    }
}

/// A filter's value without its [`TicketFilter::OUTSIDER`], if it has one.
pub fn outsiders_name(value: &str) -> &str {
    value.strip_prefix(TicketFilter::OUTSIDER).unwrap_or(value)
}

/// What to show for a filter's value whose name is not known. An id would say nothing.
pub fn value_in_words(value: &str) -> &str {
    if uuid::Uuid::try_parse(value).is_ok() { "Unknown" } else { outsiders_name(value) }
}

/// Nothing if neither is given.
fn admitted<T: Copy + PartialEq>(all: &[T], wanted: Option<&AnyOf<T>>, not: Option<&AnyOf<T>>) -> Option<Vec<T>> {
    let admits = |it: &T| wanted.is_none_or(|any| any.0.contains(it)) && not.is_none_or(|any| !any.0.contains(it));
    wanted.or(not).map(|_| all.iter().copied().filter(admits).collect())
}

/// The names in a filter's value. A name can hold a comma itself, so first try the value as a whole.
pub fn names_in(list: &str) -> Result<Vec<&str>, crate::Refusal> {
    crate::limits::refuse_nul("filter", list)?;
    let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    match names.len() {
        ..=TicketFilter::MOST_VALUES => Ok(names),
        _ => Err(crate::Refusal::over_limit(format!("A filter takes at most {} values.", TicketFilter::MOST_VALUES))),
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
