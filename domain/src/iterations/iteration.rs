//! An iteration, the one that follows it, and the commands that make, edit and delete one.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::audit::{Change, Field};
use crate::ids::{IterationId, IterationRef};
use crate::schedule::{add_days, days_between};
use crate::search::fold;
use crate::tickets::{Readiness, Ticket, TicketFilter};
use crate::{Code, Refusal, limits};

pub const MOST_ITERATIONS: usize = 5_000;
const USUAL_DAYS: i64 = 14;
const MOST_DAYS: i64 = 366;

vocabulary! {
    pub enum IterationStatus("status of an iteration") {
        Upcoming = "upcoming",
        Active = "active",
        Completed = "completed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Iteration {
    pub id: IterationId,
    pub version: i64,
    pub name: String,
    pub start_date: Date,
    /// Its last day, in the workspace's time zone.
    pub end_date: Date,
    /// Whether another of its length is added when it begins, unless one follows it by then.
    pub repeats: bool,
    /// When its unfinished tickets were rolled over.
    pub closed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct IterationTag {
    pub id: IterationId,
    pub name: String,
}

impl Iteration {
    pub fn tag(&self) -> IterationTag {
        IterationTag { id: self.id, name: self.name.clone() }
    }

    pub fn status(&self, today: Date) -> IterationStatus {
        match self.closed_at {
            Some(_) => IterationStatus::Completed,
            None if self.start_date > today => IterationStatus::Upcoming,
            None => IterationStatus::Active,
        }
    }

    pub fn days(&self) -> i64 {
        days_between(self.start_date, self.end_date) + 1
    }

    /// One that has ended takes only what is finished, for the record.
    pub fn check_takes(&self, ticket: &Ticket) -> Result<(), Refusal> {
        match self.closed_at.is_some() && !Readiness::CLEARED.contains(&ticket.status) {
            true => {
                Err(Refusal::invalid(format!("{} has ended. Choose the current iteration, or a later one.", self.name)))
            }
            false => Ok(()),
        }
    }

    pub fn changes_from(&self, before: Option<&Self>) -> Vec<Change> {
        let values = |it: &Self| {
            [
                Change::added(Field::Name, &it.name),
                Change::added(Field::StartDate, it.start_date),
                Change::added(Field::EndDate, it.end_date),
                Change::added(Field::Repeats, it.repeats),
            ]
        };
        let Some(before) = before else { return values(self).into() };
        let pairs = values(before).into_iter().zip(values(self));
        pairs.filter_map(|(old, new)| Change::between(new.field, &old.after, &new.after)).collect()
    }
}

/// A workspace's iterations, the earliest first. No two overlap.
#[derive(Clone, Debug)]
pub struct Cadence {
    pub all: Vec<Iteration>,
    pub today: Date,
}

impl Cadence {
    pub const CURRENT: &str = "current";
    pub const NEXT: &str = "next";

    pub fn find(&self, reference: &IterationRef) -> Option<&Iteration> {
        let name = fold(reference.as_str());
        self.all.iter().find(|it| match name.as_str() {
            Self::CURRENT => it.status(self.today) == IterationStatus::Active,
            Self::NEXT => it.status(self.today) == IterationStatus::Upcoming,
            _ => Some(it.id) == reference.id() || fold(&it.name) == name,
        })
    }

    /// What would come after the last: as long as that, and in step with it, but not wholly in the past.
    pub fn following(&self, id: IterationId) -> Iteration {
        let last = self.all.last();
        let (days, start) = last.map_or((USUAL_DAYS, self.today), |it| (it.days(), add_days(it.end_date, 1)));
        let start_date = add_days(start, days_between(start, self.today).max(0) / days * days);
        let (end_date, repeats) = (add_days(start_date, days - 1), last.is_some_and(|it| it.repeats));
        Iteration { id, version: 1, name: self.next_name(), start_date, end_date, repeats, closed_at: None }
    }

    /// After "Sprint 7" comes "Sprint 8".
    fn next_name(&self) -> String {
        let numbered = self.all.last().and_then(|last| {
            let stem = last.name.trim_end_matches(|it: char| it.is_ascii_digit());
            let is_short = stem.chars().count() + 10 < limits::NAME_CHARS;
            Some((stem, last.name[stem.len()..].parse::<u32>().ok().filter(|_| is_short)?.into()))
        });
        let (stem, last) = numbered.unwrap_or(("Iteration ", self.all.len() as u64));
        let mut names = (last + 1..).map(|number| format!("{stem}{number}"));
        names.find(|name| self.find(&name.as_str().into()).is_none()).unwrap_or_default()
    }

    /// Whether the last has begun and is to be repeated.
    pub fn wants_another(&self) -> bool {
        self.all.len() < MOST_ITERATIONS && self.all.last().is_some_and(|it| it.repeats && it.start_date <= self.today)
    }

    /// Moves an unfinished ticket on from an iteration that has ended, if there is a later one.
    pub fn roll_over(&self, ticket: &mut Ticket) {
        let own = self.all.iter().find(|it| ticket.iteration.as_ref().is_some_and(|own| own.id == it.id));
        if own.is_some_and(|own| own.check_takes(ticket).is_err())
            && let Some(open) = self.all.iter().find(|it| it.closed_at.is_none())
        {
            ticket.iteration = Some(open.tag());
        }
    }

    /// The first whose last day has passed, and the one that takes its unfinished tickets.
    pub fn overdue(&self) -> Option<(&Iteration, Option<&Iteration>)> {
        let mut open = self.all.iter().filter(|it| it.closed_at.is_none());
        let ended = open.next().filter(|it| it.end_date < self.today)?;
        Some((ended, open.find(|it| it.end_date >= self.today)))
    }

    /// The next day at whose start one begins or has ended.
    pub fn next_turn(&self) -> Option<Date> {
        let first = self.all.iter().find(|it| it.closed_at.is_none())?;
        Some(if first.start_date > self.today { first.start_date } else { add_days(first.end_date, 1) })
    }

    /// Checks a new or changed iteration against the others.
    pub fn check(&self, it: &Iteration) -> Result<(), Refusal> {
        if [Self::CURRENT, Self::NEXT, TicketFilter::NONE].contains(&fold(&it.name).as_str()) {
            return Err(Refusal::invalid(format!("In filters \"{}\" has a meaning. Choose another name.", it.name)));
        }
        if !(1..=MOST_DAYS).contains(&it.days()) || it.start_date.year() < 1 || it.end_date.year() > 9_000 {
            let (start, end) = (it.start_date, it.end_date);
            return Err(Refusal::invalid(format!(
                "An iteration lasts 1 to {MOST_DAYS} days. This is from {start} to {end}."
            )));
        }
        for Iteration { name, start_date, end_date, .. } in self.all.iter().filter(|other| other.id != it.id) {
            if fold(name) == fold(&it.name) {
                return Err(Refusal::new(Code::AlreadyExists, format!("There is an iteration called {name} already.")));
            }
            if *start_date <= it.end_date && it.start_date <= *end_date {
                let why =
                    format!("It would overlap {name}, which is from {start_date} to {end_date}. Change that first.");
                return Err(Refusal::invalid(why));
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CreateIteration {
    /// By default it is numbered on from the last.
    pub name: Option<String>,
    /// By default the day after the last ends, or today.
    pub start_date: Option<Date>,
    /// By default it is as long as the last, or two weeks.
    pub end_date: Option<Date>,
    /// By default as the last does, and false for the first.
    pub repeats: Option<bool>,
}

impl CreateIteration {
    /// As an edit of the iteration that would follow anyway.
    pub fn into_patch(self, usual: &Iteration) -> IterationPatch {
        let Self { name, start_date, end_date, repeats } = self;
        let end_date = end_date.or(start_date.map(|start| add_days(start, usual.days() - 1)));
        IterationPatch { expected_version: None, name, start_date, end_date, repeats }
    }
}

/// The fields to set. Of one that has ended, the dates stay.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct IterationPatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    pub name: Option<String>,
    pub start_date: Option<Date>,
    /// A day in the past ends it at once.
    pub end_date: Option<Date>,
    pub repeats: Option<bool>,
}

impl IterationPatch {
    pub fn apply(&self, before: &Iteration) -> Result<Iteration, Refusal> {
        let after = Iteration {
            name: limits::line("iteration's name", self.name.as_ref().unwrap_or(&before.name), limits::NAME_CHARS)?,
            start_date: self.start_date.unwrap_or(before.start_date),
            end_date: self.end_date.unwrap_or(before.end_date),
            repeats: self.repeats.unwrap_or(before.repeats),
            ..before.clone()
        };
        if before.closed_at.is_some() && (after.start_date, after.end_date) != (before.start_date, before.end_date) {
            return Err(Refusal::invalid(format!("{} has ended, so its dates stay as they were.", before.name)));
        }
        Ok(after)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditIteration {
    pub iteration: IterationRef,
    pub patch: IterationPatch,
}

/// Its tickets stay, in no iteration. Deleting the last stops the repeating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteIteration {
    pub iteration: IterationRef,
}
