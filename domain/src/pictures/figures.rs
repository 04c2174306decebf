//! How an agent has done, from the assignments that it ended in a period.

use std::{collections::BTreeMap, ops::RangeInclusive};

use jiff::{civil::Date, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    assignments::{Assignment, AssignmentStatus, Trigger},
    members::Principal,
    schedule::add_days,
};

/// Of one agent's assignments in a period, only so many of the latest are counted.
pub const MOST_RUNS: usize = 5_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Period {
    /// How many days, ending with today in the workspace's time zone: from 1 to 90. The default is 30.
    pub days: Option<u32>,
}

impl Period {
    pub const USUAL_DAYS: u32 = 30;
    pub const MOST_DAYS: u32 = 90;

    pub fn dates(self, today: Date) -> Result<RangeInclusive<Date>, Refusal> {
        match self.days.unwrap_or(Self::USUAL_DAYS) {
            days @ 1..=Self::MOST_DAYS => Ok(add_days(today, 1 - i64::from(days))..=today),
            days => Err(Refusal::over_limit(format!("The period is {days} days; it can be 1 to {}.", Self::MOST_DAYS))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AgentFigures {
    pub agent: Principal,
    pub from: Date,
    pub until: Date,
    pub total: Figures,
    /// The days on which an assignment ended, oldest first.
    pub days: Vec<DayFigures>,
    /// Whether more than 5,000 ended, so that the earliest are not counted.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DayFigures {
    pub date: Date,
    #[serde(flatten)]
    pub figures: Figures,
}

/// Null is no data, and not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Figures {
    pub completed: i64,
    pub failed: i64,
    pub timed_out: i64,
    pub cancelled: i64,
    /// From when the agent could first have taken the work. A claim has no such wait.
    pub median_acknowledge_ms: Option<i64>,
    /// Completed within the run limit or, for a handoff, by the contract's deadline.
    pub on_time: i64,
    /// Timed out, or completed after a contract's deadline.
    pub late: i64,
    pub on_time_percent: Option<i64>,
    /// What the agent reported for its own work, without that of its delegates.
    pub spent_cents: Option<i64>,
    /// Acknowledged assignments with no reported cost.
    pub unreported_runs: i64,
}

impl Figures {
    fn of(runs: &[&Assignment]) -> Self {
        let count = |counts: &dyn Fn(&Assignment) -> bool| runs.iter().filter(|run| counts(run)).count() as i64;
        let ended_as = |status| count(&|run| run.status == status);
        let [on_time, late] = [true, false].map(|verdict| count(&|run| was_on_time(run) == Some(verdict)));
        Self {
            completed: ended_as(AssignmentStatus::Completed),
            failed: ended_as(AssignmentStatus::Failed),
            timed_out: ended_as(AssignmentStatus::TimedOut),
            cancelled: ended_as(AssignmentStatus::Cancelled),
            median_acknowledge_ms: median(runs.iter().filter_map(|run| acknowledge_ms(run)).collect()),
            on_time,
            late,
            on_time_percent: (on_time * 100).checked_div(on_time + late),
            spent_cents: runs.iter().filter_map(|run| run.cost_cents).reduce(i64::saturating_add),
            unreported_runs: count(&Assignment::ran_unreported),
        }
    }

    pub fn ended(&self) -> i64 {
        self.completed + self.failed + self.timed_out + self.cancelled
    }
}

impl AgentFigures {
    /// `ended` holds the assignments that ended on these `dates`, latest first.
    pub fn of(agent: Principal, ended: &[Assignment], dates: &RangeInclusive<Date>, zone: &TimeZone) -> Self {
        let runs: Vec<_> = ended.iter().take(MOST_RUNS).collect();
        let mut days = BTreeMap::<_, Vec<_>>::new();
        for (at, run) in runs.iter().filter_map(|&run| Some((run.finished_at?, run))) {
            days.entry(zone.to_datetime(at).date().min(*dates.end())).or_default().push(run);
        }
        Self {
            agent,
            from: *dates.start(),
            until: *dates.end(),
            total: Figures::of(&runs),
            days: days.into_iter().map(|(date, runs)| DayFigures { date, figures: Figures::of(&runs) }).collect(),
            truncated: ended.len() > MOST_RUNS,
        }
    }
}

/// A failure or a cancellation says nothing of punctuality.
fn was_on_time(run: &Assignment) -> Option<bool> {
    match run.status {
        AssignmentStatus::Completed => {
            Some(run.handoff.as_ref().is_none_or(|terms| run.finished_at <= Some(terms.due)))
        }
        AssignmentStatus::TimedOut => Some(false),
        _ => None,
    }
}

/// Work that is pushed counts from its dispatch, since the agent cannot see it in the queue.
fn acknowledge_ms(run: &Assignment) -> Option<i64> {
    let accepted = run.accepted_at.filter(|_| run.trigger != Trigger::Claim)?;
    Some((accepted.as_millisecond() - run.dispatched_at.unwrap_or(run.created_at).as_millisecond()).max(0))
}

fn median(mut values: Vec<i64>) -> Option<i64> {
    values.sort_unstable();
    let (upper, lower) = (values.get(values.len() / 2)?, values.get((values.len() - 1) / 2)?);
    Some(lower.midpoint(*upper))
}
