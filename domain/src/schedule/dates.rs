//! A ticket's two dates, as a bar that can be moved.

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::pictures::GraphNode;
use crate::tickets::TicketRow;

/// With only one of them, the bar is that day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dates {
    pub start: Option<Date>,
    pub due: Option<Date>,
}

/// The part of a bar that is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    Whole,
    Start,
    End,
}

impl Dates {
    /// The first and the last day of the bar.
    pub fn span(self) -> Option<(Date, Date)> {
        let (start, due) = (self.start.or(self.due)?, self.due.or(self.start)?);
        Some((start.min(due), start.max(due)))
    }

    /// Without dates it sets out from `today`. One end stops at the other.
    #[must_use]
    pub fn moved(self, grip: Grip, days: i64, today: Date) -> Self {
        let shift = |date| add_days(date, days);
        let (first, last) = self.span().unwrap_or((today, today));
        let (start, due) = match grip {
            Grip::Whole if self.span().is_some() => {
                return Self { start: self.start.map(shift), due: self.due.map(shift) };
            }
            Grip::Whole => (shift(first), shift(last)),
            Grip::Start => (shift(first).min(last), last),
            Grip::End => (first, shift(last).max(first)),
        };
        Self { start: Some(start), due: Some(due) }
    }
}

impl TicketRow {
    pub fn dates(&self) -> Dates {
        Dates { start: self.start_date, due: self.due_date }
    }
}

impl GraphNode {
    pub fn dates(&self) -> Dates {
        Dates { start: self.start_date, due: self.due_date }
    }
}

pub fn days_between(from: Date, until: Date) -> i64 {
    from.duration_until(until).as_hours() / 24
}

/// It stops at either end of the calendar.
pub fn add_days(date: Date, days: i64) -> Date {
    date.saturating_add(SignedDuration::from_hours(24 * days))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_moves_whole_or_by_one_end_which_stops_at_the_other() {
        let day = |day: i8| (day > 0).then(|| jiff::civil::date(2027, 1, day));
        let dates = |(start, due)| Dates { start: day(start), due: day(due) };
        let table = [
            ((3, 5), Grip::Whole, 2, (5, 7)),
            ((0, 5), Grip::Whole, -1, (0, 4)),
            ((0, 0), Grip::Whole, 1, (21, 21)),
            ((3, 5), Grip::Start, 9, (5, 5)),
            ((3, 5), Grip::End, -9, (3, 3)),
            ((0, 5), Grip::Start, -2, (3, 5)),
            ((0, 0), Grip::End, 3, (20, 23)),
            ((7, 5), Grip::End, 1, (5, 8)),
        ];
        for (before, grip, days, after) in table {
            assert_eq!(dates(before).moved(grip, days, day(20).unwrap()), dates(after), "{before:?} {grip:?} {days}");
        }
    }
}
