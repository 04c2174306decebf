//! When a project's work is planned for, where that contradicts itself, and when the work is likely to end.

mod chains;
mod conflicts;
mod dates;
mod forecast;
mod pace;
mod ranges;
mod risks;
mod typed;

use std::collections::BTreeMap;

pub use conflicts::Conflict;
pub use dates::{Dates, Grip, add_days, days_between};
pub use forecast::{Forecast, Health};
use jiff::civil::Date;
pub use pace::{Finish, Pace};
pub use ranges::{Day, DayRange, instants};
pub use risks::Risk;
use serde::Serialize;
pub use typed::{typed_day, typed_past_day};

use crate::ids::ProjectId;
use crate::page::Page;
use crate::pictures::{Dependency, GraphNode};
use crate::projects::Project;
use crate::tickets::TicketRow;

/// What is left to do in a project.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub project: Project,
    /// Its tickets that are neither done nor cancelled, oldest first.
    pub tickets: Vec<GraphNode>,
    /// Each blocker that is in force, and what it blocks: one of the tickets, or another such blocker.
    pub links: Vec<(GraphNode, GraphNode)>,
}

/// One page of a project's bars.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Timeline {
    pub today: Date,
    pub target_date: Option<Date>,
    /// Oldest first: those that are unfinished, and those that are done and dated within the last four weeks or later.
    #[serde(flatten)]
    pub tickets: Page<TicketRow>,
    /// The blockers of this page's tickets that are in force.
    pub links: Vec<Dependency>,
    /// Of the whole project.
    pub conflicts: Vec<Conflict>,
}

impl Timeline {
    /// How long a ticket that is done stays after its last date.
    pub const DAYS_OF_DONE: i64 = 28;
}

/// A project among others.
#[derive(Clone, Debug)]
pub struct Outlook {
    pub project: Project,
    pub forecast: Forecast,
    /// From the first date of its unfinished tickets to the last.
    pub dates: Dates,
    pub conflicts: usize,
    /// The other projects whose tickets block its own, each with the day on which the last of those is due.
    pub waits_for: BTreeMap<ProjectId, Option<Date>>,
}

impl Schedule {
    pub fn outlook(self, forecast: Forecast) -> Outlook {
        let days = || self.tickets.iter().flat_map(|it| [it.start_date, it.due_date]).flatten();
        let mut waits_for = BTreeMap::<_, Option<Date>>::new();
        for (blocker, _) in self.own_links().filter(|(blocker, _)| !self.owns(blocker)) {
            if let Some(home) = &blocker.project {
                let last = waits_for.entry(home.id).or_default();
                *last = blocker.due_date.max(*last);
            }
        }
        Outlook {
            dates: Dates { start: days().min(), due: days().max() },
            conflicts: self.conflicts().len(),
            waits_for,
            forecast,
            project: self.project,
        }
    }

    /// Those that block a ticket of the project itself.
    pub fn own_links(&self) -> impl Iterator<Item = &(GraphNode, GraphNode)> {
        self.links.iter().filter(|(_, blocked)| self.owns(blocked))
    }

    fn owns(&self, ticket: &GraphNode) -> bool {
        ticket.project.as_ref().is_some_and(|project| project.id == self.project.id)
    }
}
