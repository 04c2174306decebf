//! How fast a project has lately gone, and futures that go at that pace.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{add_days, days_between};
use crate::limits::counted;

/// A ticket that is done.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub at: Timestamp,
    /// When work on it began. A parent has none, since its time is its sub-tickets'.
    pub started_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Pace {
    /// The tickets that were finished on each weekday, and on each day of a weekend.
    days: [Vec<i64>; 2],
    /// The hours that tickets took from start to finish, shortest first. It is never empty.
    hours: Vec<i64>,
}

impl Pace {
    /// How far back it looks.
    pub const DAYS: i64 = 84;
    /// No future is followed for longer.
    pub const HORIZON: i64 = 5 * 365;
    /// A week holds both kinds of day.
    const FEWEST_DAYS: i64 = 7;
    const FEWEST_TICKETS: usize = 5;

    /// Only whole days count, from the one after the first finish: that day was picked for having one.
    /// The error says why there is too little to go by.
    pub fn of(finishes: &[Finish], today: Date, zone: &TimeZone) -> Result<Self, String> {
        let age = |finish: &Finish| days_between(zone.to_datetime(finish.at).date(), today);
        let recent: Vec<_> = finishes.iter().filter(|it| (1..=Self::DAYS).contains(&age(it))).collect();
        let days = recent.iter().map(|it| age(it) - 1).max().unwrap_or(0);
        let ages: Vec<_> = recent.iter().map(|it| age(it)).filter(|&age| age <= days).collect();
        if days < Self::FEWEST_DAYS || ages.len() < Self::FEWEST_TICKETS {
            return Err(format!(
                "There is too little history. After the first ticket that was finished in the last {} weeks, a forecast \
                 needs {} whole days and {} more tickets. So far there have been {} and {}.",
                Self::DAYS / 7,
                Self::FEWEST_DAYS,
                Self::FEWEST_TICKETS,
                counted(days, "day"),
                counted(ages.len() as i64, "ticket"),
            ));
        }

        let mut by_age = vec![0; days as usize];
        ages.into_iter().for_each(|age| by_age[age as usize - 1] += 1);
        let mut pace = Self { days: Default::default(), hours: Vec::new() };
        for (age, tickets) in (1..).zip(by_age) {
            pace.days[kind_of_day(add_days(today, -age), 0)].push(tickets);
        }
        pace.hours.extend(recent.iter().filter_map(|it| Some(it.started_at?.duration_until(it.at).as_hours().max(0))));
        if pace.hours.is_empty() {
            pace.hours.push(24);
        }
        pace.hours.sort_unstable();
        Ok(pace)
    }

    /// The days that it rests on, and the tickets finished in them.
    pub fn basis(&self) -> (i64, i64) {
        (self.days.iter().flatten().count() as i64, self.days.iter().flatten().sum())
    }

    pub(super) fn usual_hours(&self) -> i64 {
        self.hours[self.hours.len() / 2]
    }

    /// `dice` gives a number below its argument.
    pub(super) fn draw_hours(&self, dice: &mut impl FnMut(usize) -> usize) -> i64 {
        self.hours[dice(self.hours.len())]
    }

    /// How many days after `today` one future has finished that many tickets.
    ///
    /// Each day repeats an earlier one of its kind, and then joins those that can be repeated. That is Pólya's urn, by
    /// which futures differ in their pace as much as a short history leaves it in doubt, and not by daily luck alone.
    pub(super) fn draw_days(&self, tickets: i64, today: Date, dice: &mut impl FnMut(usize) -> usize) -> i64 {
        let (mut urns, mut left, mut day) = (self.days.clone(), tickets, 0);
        while left > 0 && day <= Self::HORIZON {
            day += 1;
            let urn = &mut urns[kind_of_day(today, day)];
            let finished = urn[dice(urn.len())];
            urn.push(finished);
            left -= finished;
        }
        day
    }
}

/// Of the day that is `later` days after `date`: 0 for a weekday, and 1 for a Saturday or Sunday.
fn kind_of_day(date: Date, later: i64) -> usize {
    usize::from((i64::from(date.weekday().to_monday_zero_offset()) + later) % 7 >= 5)
}
