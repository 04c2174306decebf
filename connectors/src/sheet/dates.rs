//! Dates as trackers, spreadsheets and people write them.

use std::sync::LazyLock;

use baton_domain::Refusal;
use baton_domain::import::{DateOrder, ImportOptions};
use baton_domain::search::fold;
use jiff::civil::{Date, DateTime, Time, date};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};

use super::pattern;
use crate::ReadError;

/// How each begins in English, French, German, Spanish and Portuguese.
const MONTHS: [&str; 12] = [
    "jan ene",
    "feb fev",
    "mar mrz",
    "apr avr abr",
    "may mai",
    "jun juin",
    "jul juil",
    "aug aou ago",
    "sep set",
    "oct okt out",
    "nov",
    "dec dez dic",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// A time at the end of a text, with its half of the day, its offset and the zone's name in brackets.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) (?:T|,?\s+(?:at\s+)?) ([0-9]{1,2}):([0-9]{2}) (?::([0-9]{2}) (?:[.,]([0-9]{1,9}))?)?
          \s* (?:([ap])\.?\s?m\.?)? \s* (Z|UTC|GMT)? \s* (?:([+-])([0-9]{2}):?([0-9]{2})?)? \s* (?:\(.*\))? $",
    )
});

pub struct Dates {
    order: Option<DateOrder>,
    zone: TimeZone,
}

pub fn zone_of(options: &ImportOptions) -> Result<TimeZone, Refusal> {
    let named =
        |name: &str| TimeZone::get(name).map_err(|_| Refusal::invalid(format!("there is no time zone \"{name:.60}\"")));
    options.time_zone.as_deref().map_or(Ok(TimeZone::UTC), named)
}

impl Dates {
    /// Learns from all of a file's dates, each with its row, whether the day or the month comes first.
    pub fn of(values: impl Iterator<Item = (usize, String)>, options: &ImportOptions) -> Result<Self, ReadError> {
        let (mut day_first, mut month_first, mut ambiguous) = (None, None, None);
        for (row, value) in values {
            let day = split(&value).0;
            match (calendar_day(day, Some(DateOrder::DayFirst)), calendar_day(day, Some(DateOrder::MonthFirst))) {
                (Some(_), None) => _ = day_first.get_or_insert(row),
                (None, Some(_)) => _ = month_first.get_or_insert(row),
                (one, other) if one != other => _ = ambiguous.get_or_insert((row, value)),
                _ => {}
            }
        }
        let order = match (day_first, month_first, ambiguous) {
            (Some(day_first), Some(month_first), _) => return Err(ReadError::MixedDates { day_first, month_first }),
            (Some(_), ..) => Some(DateOrder::DayFirst),
            (_, Some(_), _) => Some(DateOrder::MonthFirst),
            (.., Some((row, value))) if options.date_order.is_none() => {
                return Err(ReadError::AmbiguousDates { row, value });
            }
            _ => options.date_order,
        };
        Ok(Self { order, zone: zone_of(options)? })
    }

    /// The day as its author saw it, whatever that is in UTC.
    pub fn day(&self, text: &str) -> Option<Date> {
        self.read(text).map(|(at, _)| at.date())
    }

    pub fn instant(&self, text: &str) -> Option<Timestamp> {
        match self.read(text)? {
            (at, Some(offset)) => offset.to_timestamp(at).ok(),
            (at, None) => self.zone.to_timestamp(at).ok(),
        }
    }

    fn read(&self, text: &str) -> Option<(DateTime, Option<Offset>)> {
        // A spreadsheet's own count of days, which is what a cell without a date format is saved as.
        if let Some(days) = text.parse::<f64>().ok().filter(|days| (20_000.0..80_000.0).contains(days)) {
            let since = SignedDuration::from_secs((days * 86_400.0).round() as i64);
            return Some((date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?, None));
        }
        let (day, clock) = split(text);
        let (time, offset) = clock.map_or(Some((Time::midnight(), None)), |clock| time_of_day(&clock))?;
        Some((calendar_day(day, self.order)?.to_datetime(time), offset))
    }
}

fn split(text: &str) -> (&str, Option<Captures<'_>>) {
    let clock = CLOCK.captures(text);
    (&text[..clock.as_ref().and_then(|clock| clock.get(0)).map_or(text.len(), |all| all.start())], clock)
}

fn time_of_day(clock: &Captures) -> Option<(Time, Option<Offset>)> {
    let part = |index| clock.get(index).map(|part| part.as_str());
    let number = |index| part(index).map_or(Some(0), |digits| digits.parse::<i8>().ok());
    let hour = match part(5) {
        Some("p" | "P") => number(1)? % 12 + 12,
        Some(_) => number(1)? % 12,
        None => number(1)?,
    };
    let nanosecond = format!("{:0<9}", part(4).unwrap_or_default()).parse().ok()?;
    let east = (i32::from(number(8)?) * 60 + i32::from(number(9)?)) * if part(7) == Some("-") { -60 } else { 60 };
    let offset = part(6).or(part(7)).map(|_| Offset::from_seconds(east)).transpose().ok()?;
    Some((Time::new(hour, number(2)?, number(3)?, nanosecond).ok()?, offset))
}

/// With no `order`, a date that needs one is not read.
fn calendar_day(text: &str, order: Option<DateOrder>) -> Option<Date> {
    let starts = |names: &[&str], word: &str| {
        let word = fold(word);
        names.iter().position(|starts| starts.split(' ').any(|start| word.starts_with(start)))
    };
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !matches!(*word, "" | "de") && starts(&WEEKDAYS, word).is_none());
    // "3rd" is 3.
    let number = |word: &str| word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse::<i8>().ok();
    let month = |word: &str| starts(&MONTHS, word).map(|index| index as i8 + 1).or_else(|| number(word));
    let day = |year: &str, month_word: &str, day: &str| {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year @ ..69) => 2000 + year,
            (2, year) => 1900 + year,
            _ => return None,
        };
        Date::new(year, month(month_word)?, number(day)?).ok()
    };
    match words.collect::<Vec<_>>()[..] {
        [digits] if digits.len() == 8 && digits.is_ascii() => day(&digits[..4], &digits[4..6], &digits[6..]),
        [first, second, third] if first.len() == 4 && first.parse::<i16>().is_ok() => day(first, second, third),
        [first, second, year] => match (day(year, second, first), day(year, first, second)) {
            (one, other) if one == other || number(first).and(number(second)).is_none() => one.or(other),
            (day_first, month_first) => {
                if order? == DateOrder::DayFirst {
                    day_first
                } else {
                    month_first
                }
            }
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_read() {
        let dates = Dates { order: Some(DateOrder::DayFirst), zone: TimeZone::UTC };
        for (text, expected) in [
            ("20/Jul/23 3:25 PM", "2023-07-20T15:25:00Z"),
            ("1/Jul/23 12:05 AM", "2023-07-01T00:05:00Z"),
            ("20/Jul/2023 15:25", "2023-07-20T15:25:00Z"),
            ("Tue May 14 2024 08:53:33 GMT+0200 (GMT+02:00)", "2024-05-14T06:53:33Z"),
            ("2026-03-17T12:32:14.490Z", "2026-03-17T12:32:14.49Z"),
            ("2026-03-17 12:32:14-03:30", "2026-03-17T16:02:14Z"),
            ("Thu, 20 Jul 2023 15:25:00 +0000", "2023-07-20T15:25:00Z"),
            ("March 3rd, 2026 at 9:00 a.m.", "2026-03-03T09:00:00Z"),
            ("01.02.2026", "2026-02-01T00:00:00Z"),
            ("2026/2/1", "2026-02-01T00:00:00Z"),
            ("19/févr./26 7:31 PM", "2026-02-19T19:31:00Z"),
            ("3/juil./26 09:00", "2026-07-03T09:00:00Z"),
            ("04/Mär/26 9:15 AM", "2026-03-04T09:15:00Z"),
            ("1 de dic de 2026 8:00 p. m.", "2026-12-01T20:00:00Z"),
            ("20260201", "2026-02-01T00:00:00Z"),
            ("45127.5", "2023-07-20T12:00:00Z"),
        ] {
            assert_eq!(dates.instant(text).map(|at| at.to_string()).as_deref(), Some(expected), "{text}");
        }
        for text in ["soon", "31/02/2026", "2026-01-01 25:00", "1/2", "20 Jul 2023 15:25 CEST"] {
            assert_eq!(dates.instant(text), None, "{text}");
        }
    }
}
