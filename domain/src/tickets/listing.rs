//! What the lists and the ticket page are made of.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Progress, Readiness, Status, Ticket, TicketRow, TicketTag};
use crate::{
    assignments::Assignment, channels::TimelineEntry, collaborators::Collaborator, delegation::Meter,
    handoffs::Handoff, links::Relation, page::Page, schedule::Conflict,
};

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

/// What a ticket went to the trash with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Company {
    /// The key of the ticket that was deleted, and took this one along.
    Above(String),
    /// How many it took along itself.
    Below(i64),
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
