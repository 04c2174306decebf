//! A project's scope and done tickets over time.
//!
//! Each ticket's history is walked backward from how it stands now, so the last point is always the project's progress.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{
    audit::{Change, EventKind, Field},
    ids::{IterationId, ProjectId},
    projects::Project,
    tickets::{Progress, Status},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BurnUp {
    /// The first day, each day that ended with other counts than the one before, and today.
    pub points: Vec<BurnUpPoint>,
    pub target_date: Option<Date>,
    /// The workspace's zone, in which the days run.
    pub time_zone: String,
}

/// How the project stood at the end of a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BurnUpPoint {
    pub date: Date,
    /// Its tickets that were neither cancelled nor in the trash.
    pub scope: i64,
    pub done: i64,
}

/// What decides whether a ticket counts, and as what.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub status: Status,
    pub project: Option<ProjectId>,
    pub iteration: Option<IterationId>,
    pub estimate: Option<u32>,
    pub in_trash: bool,
}

/// A ticket that is in a project or an iteration, or once was.
#[derive(Clone, Debug)]
pub struct History {
    pub now: Standing,
    /// For an imported ticket, this and `finished_at` are the other tracker's times.
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    /// Oldest first.
    pub steps: Vec<Step>,
}

/// An event that may have changed a ticket's standing.
#[derive(Clone, Debug)]
pub struct Step {
    pub at: Timestamp,
    pub kind: EventKind,
    pub changes: Vec<Change>,
}

impl Step {
    /// The kinds that always change it. A `TicketUpdated` does when it names a field of the standing.
    pub const KINDS: [EventKind; 7] = {
        use EventKind::*;
        [
            TicketCreated,
            TicketStatusChanged,
            TicketCompleted,
            TicketFailed,
            TicketCancelled,
            TicketDeleted,
            TicketRestored,
        ]
    };

    fn undo(&self, mut standing: Standing) -> Standing {
        match self.kind {
            EventKind::TicketDeleted => standing.in_trash = false,
            EventKind::TicketRestored => standing.in_trash = true,
            _ => {}
        }
        for Change { field, before, .. } in &self.changes {
            match field {
                Field::Status => standing.status = Status::deserialize(before).unwrap_or(standing.status),
                Field::Project => standing.project = ProjectId::deserialize(&before["id"]).ok(),
                Field::Iteration => standing.iteration = IterationId::deserialize(&before["id"]).ok(),
                Field::Estimate => standing.estimate = u32::deserialize(before).ok(),
                _ => {}
            }
        }
        standing
    }
}

impl History {
    /// Each change of standing as a time, what came before and what came after. The latest is first.
    pub(crate) fn moves(&self) -> Vec<(Timestamp, Option<Standing>, Standing)> {
        let (mut moves, mut standing, mut logged) = (Vec::new(), self.now, self.created_at);
        for step in self.steps.iter().rev() {
            if step.kind == EventKind::TicketCreated {
                logged = step.at;
            } else {
                let before = step.undo(standing);
                moves.push((step.at, Some(before), std::mem::replace(&mut standing, before)));
            }
        }
        // An imported ticket lived before its first event: it was open from its creation until it finished.
        let created = self.created_at.min(logged);
        let finished = self.finished_at.unwrap_or(logged).clamp(created, logged);
        let open = Standing { status: Status::Open, ..standing };
        moves.extend([(finished, Some(open), standing), (created, None, open)]);
        moves
    }
}

impl BurnUp {
    pub fn of(project: &Project, tickets: &[History], now: Timestamp, zone: &TimeZone) -> Self {
        let date = |at: Timestamp| zone.to_datetime(at.min(now)).date();
        let counts = |standing: &Standing| standing.project == Some(project.id) && !standing.in_trash;
        let (founded, today) = (date(project.created_at), date(now));
        let mut changes = BTreeMap::from([founded, today].map(|day| (day, Progress::default())));
        for (at, before, after) in tickets.iter().flat_map(History::moves) {
            for (standing, step) in [(before, -1), (Some(after), 1)] {
                if let Some(standing) = standing.filter(counts) {
                    changes.entry(date(at)).or_default().add(standing.status, step);
                }
            }
        }

        let (mut points, mut scope, mut done) = (Vec::new(), 0, 0);
        for (date, change) in changes {
            (scope, done) = (scope + change.total, done + change.done);
            if points.is_empty() || date == today || (change.total, change.done) != (0, 0) {
                points.push(BurnUpPoint { date, scope, done });
            }
        }
        Self { points, target_date: project.target_date, time_zone: zone.iana_name().unwrap_or("UTC").to_owned() }
    }
}
