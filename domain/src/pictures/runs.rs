//! The runs that ended in a period: who asked for each, who approved it, and what it took.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::Period;
use crate::Refusal;
use crate::assignments::{Assignment, AssignmentStatus};
use crate::ids::{AssignmentId, PrincipalRef, ProjectRef};
use crate::page::{Page, Paging};
use crate::schedule::add_days;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct RunsFilter {
    /// The first day, in the workspace's time zone. By default the period has 30 days.
    pub from: Option<Date>,
    /// The last day. Today by default.
    pub to: Option<Date>,
    /// The project that the run's ticket is in now, or `none`.
    pub project: Option<ProjectRef>,
    pub agent: Option<PrincipalRef>,
}

impl RunsFilter {
    pub fn dates(&self, today: Date) -> Result<RangeInclusive<Date>, Refusal> {
        let to = self.to.unwrap_or(today);
        match self.from.unwrap_or(add_days(to, 1 - i64::from(Period::USUAL_DAYS))) {
            from if from > to => Err(Refusal::invalid(format!("The period starts on {from}, after it ends on {to}."))),
            from => Ok(from..=to),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunLine {
    pub assignment_id: AssignmentId,
    pub status: AssignmentStatus,
    /// Whether its receipt was.
    pub rejected: bool,
    pub finished_at: Option<Timestamp>,
    /// The key of the ticket that it was given in. Null for work in a channel.
    pub ticket: Option<String>,
    /// The ticket's title, or else the start of the task.
    pub title: String,
    pub project: Option<String>,
    pub agent: String,
    pub asked_by: Option<String>,
    /// Who approved its change, verified its receipt, or completed its ticket before anything else was asked for.
    pub approved_by: Option<String>,
    /// That of its change, or else the ticket's.
    pub pull_requests: Vec<String>,
    /// From its acknowledgement to its end.
    pub seconds: Option<i64>,
    /// Null is unknown, not zero.
    pub cost_cents: Option<i64>,
}

/// What is known of a run beyond its own record.
#[derive(Clone, Debug, Default)]
pub struct RunContext {
    pub agent: String,
    pub ticket: Option<String>,
    pub title: Option<String>,
    pub project: Option<String>,
    pub pull_requests: Option<Vec<String>>,
    pub accepted_by: Option<String>,
}

impl RunLine {
    pub fn of(run: &Assignment, context: RunContext) -> Self {
        let change = run.change.as_ref();
        let approver = change.and_then(|it| Some(it.approved_by.as_ref()?.name.clone()));
        let own_pull_request = change.and_then(|it| Some(vec![it.pull_request.clone()?]));
        Self {
            assignment_id: run.id,
            status: run.status,
            rejected: run.rejected,
            finished_at: run.finished_at,
            ticket: context.ticket,
            title: context.title.unwrap_or_else(|| run.headline()),
            project: context.project,
            agent: context.agent,
            asked_by: run.assigned_by.as_ref().map(|by| by.name.clone()),
            approved_by: approver.or(context.accepted_by.filter(|_| run.status == AssignmentStatus::Completed)),
            pull_requests: own_pull_request.or(context.pull_requests).unwrap_or_default(),
            seconds: run.accepted_at.zip(run.finished_at).map(|(from, to)| from.duration_until(to).as_secs().max(0)),
            cost_cents: run.cost_cents,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunTotals {
    pub runs: i64,
    pub completed: i64,
    pub seconds: i64,
    /// Null if no run reported a cost.
    pub cost_cents: Option<i64>,
    /// Acknowledged runs with no reported cost.
    pub unreported_runs: i64,
}

impl RunTotals {
    fn add(&mut self, line: &RunLine) {
        self.runs += 1;
        self.completed += i64::from(line.status == AssignmentStatus::Completed && !line.rejected);
        self.seconds += line.seconds.unwrap_or(0);
        self.cost_cents = self.cost_cents.into_iter().chain(line.cost_cents).reduce(i64::saturating_add);
        self.unreported_runs += i64::from(line.seconds.is_some() && line.cost_cents.is_none());
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NamedTotals {
    /// Null for the runs outside any project.
    pub name: Option<String>,
    #[serde(flatten)]
    pub totals: RunTotals,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunReport {
    pub from: Date,
    pub to: Date,
    pub time_zone: String,
    /// Like those by agent and by project, it is of the whole period.
    pub total: RunTotals,
    pub by_agent: Vec<NamedTotals>,
    pub by_project: Vec<NamedTotals>,
    /// The last to end first.
    pub items: Vec<RunLine>,
    pub next_cursor: Option<String>,
}

impl RunReport {
    pub const MOST_RUNS: usize = 20_000;

    pub fn of(dates: RangeInclusive<Date>, time_zone: String, items: Vec<RunLine>) -> Self {
        let by = |name: fn(&RunLine) -> Option<&String>| {
            let mut totals = BTreeMap::<_, RunTotals>::new();
            items.iter().for_each(|line| totals.entry(name(line)).or_default().add(line));
            totals.into_iter().map(|(name, totals)| NamedTotals { name: name.cloned(), totals }).collect()
        };
        let mut total = RunTotals::default();
        items.iter().for_each(|line| total.add(line));
        let ((from, to), by_agent, by_project) =
            (dates.into_inner(), by(|it| Some(&it.agent)), by(|it| it.project.as_ref()));
        Self { from, to, time_zone, total, by_agent, by_project, items, next_cursor: None }
    }

    /// Keeps one page of its runs.
    pub fn paged(self, paging: &Paging) -> Result<Self, Refusal> {
        let Page { items, next_cursor } = paging.slice(self.items, |line| line.assignment_id)?;
        Ok(Self { items, next_cursor, ..self })
    }

    pub fn too_many() -> Refusal {
        let most = Self::MOST_RUNS;
        Refusal::over_limit(format!("A report holds {most} runs, and more ended then. Choose a shorter period."))
    }
}
