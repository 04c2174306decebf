//! What a view shows: its tickets in groups, as far as the reader has scrolled, and how many there are in all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Grouping, Layout};
use crate::{
    Refusal,
    assignments::AssignmentStatus,
    ids::TicketId,
    live::Topic,
    tickets::{Status, TreePage},
};

/// How much of a view to read. A page reads all that it shows at once, so that no ticket is in two places or in none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// Where a list or a tree starts: the `next_cursor` of an earlier listing.
    pub cursor: Option<String>,
    /// The tickets of a list or a tree in all, or of each column of a board.
    pub rows: usize,
    /// The columns that have been scrolled further.
    pub columns: Vec<(Status, usize)>,
    /// The values of the groups that are folded away.
    pub folded: Vec<String>,
    /// Cards that the reader has moved, which show however far down their column they belong.
    pub moved: Vec<TicketId>,
}

impl Reach {
    pub const MOST_ROWS: usize = 1_000;
    pub const MOST_MOVED: usize = 50;

    pub fn rows(rows: usize) -> Self {
        Self { rows, ..Self::default() }
    }

    pub fn check(&self) -> Result<(), Refusal> {
        let mut lengths = self.columns.iter().map(|&(_, rows)| rows).chain([self.rows]);
        if lengths.all(|rows| (1..=Self::MOST_ROWS).contains(&rows)) && self.moved.len() <= Self::MOST_MOVED {
            return Ok(());
        }
        let (rows, moved) = (Self::MOST_ROWS, Self::MOST_MOVED);
        Err(Refusal::over_limit(format!("A list or a column holds 1 to {rows} tickets, and {moved} moved ones.")))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub layout: Layout,
    pub grouping: Grouping,
    /// A board has its empty columns too. Without a grouping there is at most one.
    pub groups: Vec<Group>,
    /// Where a list or a tree goes on.
    pub next_cursor: Option<String>,
    /// Absent if tickets would have to be counted one by one.
    pub counts: Option<Counts>,
    /// Whether the reader sees any estimate at all, without which there are no points to add up.
    pub has_estimates: bool,
    /// The active assignments on a board's cards.
    pub work: Vec<Work>,
    /// What could change it.
    pub follows: Vec<Topic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// As in [`Counts::groups`].
    pub value: String,
    pub name: String,
    /// Only a tree has ancestors. A folded group has its first ticket alone.
    pub page: TreePage,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Counts {
    /// Each matching ticket once.
    pub total: i64,
    /// The groups that have tickets, by status, priority, label, or the id of an assignee or a project. The tickets
    /// that have none are under the empty string.
    pub groups: BTreeMap<String, i64>,
}

impl Counts {
    pub fn of(&self, value: &str) -> i64 {
        self.groups.get(value).copied().unwrap_or(0)
    }
}

/// Who is at work on a ticket, and the last that they said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    pub ticket: TicketId,
    pub agent: String,
    pub status: AssignmentStatus,
    pub update: Option<String>,
}
