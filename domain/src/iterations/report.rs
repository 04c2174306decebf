//! How an iteration has gone, from the histories of the tickets that it has had.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{Iteration, IterationStatus};
use crate::pictures::{History, Standing};
use crate::schedule::add_days;
use crate::tickets::{Status, TicketTag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Size {
    pub tickets: i64,
    pub points: i64,
}

/// For one that has ended, the figures are those of its end.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct IterationReport {
    #[serde(flatten)]
    pub iteration: Iteration,
    pub status: IterationStatus,
    /// Its tickets that are neither cancelled nor in the trash.
    pub scope: Size,
    pub done: Size,
    /// The part of the scope that came after its first day.
    pub added: Size,
    /// The first hundred of those.
    pub added_tickets: Vec<TicketTag>,
    /// Each of its days so far.
    pub burn_down: Vec<BurnDownPoint>,
    /// What was done in the last three that ended before it, on average.
    pub velocity: Option<Size>,
}

/// How it stood at the end of a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BurnDownPoint {
    pub date: Date,
    pub scope: Size,
    pub remaining: Size,
}

/// A ticket that is in the iteration, or once was.
#[derive(Clone, Debug)]
pub struct Planned {
    pub ticket: TicketTag,
    /// False if estimates below it, of tickets from before the iteration's end, count in place of its own.
    pub has_own_points: bool,
    pub history: History,
}

impl Size {
    fn add(&mut self, other: Self, times: i64) {
        self.tickets += other.tickets * times;
        self.points += other.points * times;
    }

    #[must_use]
    pub fn less(mut self, other: Self) -> Self {
        self.add(other, -1);
        self
    }
}

impl IterationReport {
    pub const VELOCITY_OF: usize = 3;
    const MOST_ADDED: usize = 100;

    pub fn of(iteration: Iteration, tickets: &[Planned], now: Timestamp, zone: &TimeZone) -> Self {
        let (today, first) = (zone.to_datetime(now).date(), iteration.start_date);
        let last = today.clamp(first, iteration.end_date);
        let day = |at: Timestamp| zone.to_datetime(at).date().clamp(first, last);
        let (mut changes, mut added, mut added_tickets) =
            (BTreeMap::<_, [Size; 2]>::new(), Size::default(), Vec::new());
        for Planned { ticket, has_own_points, history } in tickets {
            let is_in = |it: &Standing| it.iteration == Some(iteration.id);
            let counts = |it: &Standing| is_in(it) && !it.in_trash && it.status != Status::Cancelled;
            let size =
                |it: Standing| Size { tickets: 1, points: it.estimate.filter(|_| *has_own_points).unwrap_or(0).into() };
            let moves: Vec<_> = history.moves().into_iter().rev().collect();
            let Some(&(entered, ..)) = moves.iter().find(|(.., after)| is_in(after)) else { continue };
            // What is entered for the record, after the end, counts as it came.
            let until =
                iteration.closed_at.map_or(Timestamp::MAX, |at| at.max(entered + SignedDuration::from_micros(1)));
            let mut at_the_end = None;
            for (at, before, after) in moves.into_iter().filter(|&(at, ..)| at < until) {
                at_the_end = Some(after).filter(counts);
                for (standing, step) in [(before.filter(counts), -1), (at_the_end, 1)] {
                    let Some(standing) = standing else { continue };
                    let [scope, done] = changes.entry(day(at)).or_default();
                    scope.add(size(standing), step);
                    done.add(size(standing), step * i64::from(standing.status == Status::Done));
                }
            }
            if let Some(standing) = at_the_end.filter(|_| day(entered) > first) {
                added.add(size(standing), 1);
                added_tickets.extend((added_tickets.len() < Self::MOST_ADDED).then(|| ticket.clone()));
            }
        }

        let (mut scope, mut done, mut burn_down) = (Size::default(), Size::default(), Vec::new());
        for date in (0..).map(|days| add_days(first, days)).take_while(|&date| date <= last) {
            let [more, finished] = changes.remove(&date).unwrap_or_default();
            scope.add(more, 1);
            done.add(finished, 1);
            burn_down.extend((date <= today).then_some(BurnDownPoint { date, scope, remaining: scope.less(done) }));
        }
        Self {
            status: iteration.status(today),
            iteration,
            scope,
            done,
            added,
            added_tickets,
            burn_down,
            velocity: None,
        }
    }

    /// Gives each its velocity. They must come earliest first.
    pub fn add_velocities(reports: &mut [Self]) {
        let mut past = Vec::<Size>::new();
        for report in reports {
            let recent = &past[past.len().saturating_sub(Self::VELOCITY_OF)..];
            let count = recent.len() as i64;
            let mean = |of: fn(&Size) -> i64| (recent.iter().map(of).sum::<i64>() + count / 2) / count;
            report.velocity =
                (count > 0).then(|| Size { tickets: mean(|it| it.tickets), points: mean(|it| it.points) });
            past.extend((report.status == IterationStatus::Completed).then_some(report.done));
        }
    }
}
