//! Days as people type them.

use jiff::ToSpan;
use jiff::civil::Date;

use super::{add_days, days_between};

const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// A day without a year is the next such, unless the last was this recent.
const LATELY: i64 = 30;

/// Reads `2027-01-04`, "tomorrow", "friday", "next friday", "jan 4", "4th January 2028" and "in 3 weeks". Numbers alone,
/// like 1/4, mean different days to different people, and are not read.
pub fn typed_day(text: &str, today: Date) -> Option<Date> {
    let text = text.trim().to_ascii_lowercase();
    let words: Vec<_> = text.split([' ', ',', '.']).filter(|word| !matches!(*word, "" | "in" | "on" | "of")).collect();
    let weekday = i64::from(today.weekday().to_monday_zero_offset());
    let days = match *words {
        ["today"] => 0,
        ["tomorrow"] => 1,
        ["yesterday"] => -1,
        ["next", "week"] => 7,
        ["next", name] => 7 - weekday + place_in(WEEKDAYS, name)?,
        [name] if let Some(wanted) = place_in(WEEKDAYS, name) => (wanted - weekday + 6) % 7 + 1,
        [count, "day" | "days"] => count.parse::<u16>().ok()?.into(),
        [count, "week" | "weeks"] => 7 * i64::from(count.parse::<u16>().ok()?),
        [first, second, ref year @ ..] => {
            return in_month(first, second, year, today).or(in_month(second, first, year, today));
        }
        _ => return text.parse().ok(),
    };
    Some(add_days(today, days))
}

/// As [`typed_day`], for what has happened already: "monday" is the last one, and "3 days" are three days ago.
pub fn typed_past_day(text: &str, today: Date) -> Option<Date> {
    let text = text.trim().to_ascii_lowercase();
    let text = text.trim_start_matches("last ").trim_end_matches(" ago");
    let ahead = typed_day(text, today)?;
    let has_year = text.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.len() == 4);
    Some(match ahead {
        _ if ahead <= today || has_year => ahead,
        _ if place_in(WEEKDAYS, text).is_some() => add_days(ahead, -7),
        _ if text.contains("day") || text.contains("week") => add_days(today, days_between(ahead, today)),
        _ => ahead.checked_sub(1.year()).ok()?,
    })
    .filter(|_| text != "tomorrow")
}

fn in_month(month: &str, day: &str, year: &[&str], today: Date) -> Option<Date> {
    let (month, day) = (place_in(MONTHS, month)? as i8 + 1, day.trim_end_matches(char::is_alphabetic).parse().ok()?);
    let of = |year| Date::new(year, month, day).ok();
    match year {
        // February 29 can be eight years off.
        [] => (today.year() - 1..today.year() + 9).filter_map(of).find(|&date| date >= add_days(today, -LATELY)),
        [year] if year.len() == 4 => of(year.parse().ok()?),
        _ => None,
    }
}

/// Three letters tell any two of the names apart.
fn place_in(names: &str, start: &str) -> Option<i64> {
    names.split(' ').position(|name| start.len() >= 3 && name.starts_with(start)).map(|place| place as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_read_as_it_is_meant_on_a_thursday() {
        let table = [
            ("jan 4", "2027-01-04"),
            ("4th of January", "2027-01-04"),
            ("Jan. 4, 2029", "2029-01-04"),
            ("dec 28", "2026-12-28"),
            ("nov 1", "2027-11-01"),
            ("feb 29", "2028-02-29"),
            (" Friday", "2027-01-01"),
            ("thu", "2027-01-07"),
            ("next friday", "2027-01-08"),
            ("in 2 weeks", "2027-01-14"),
            ("2027-03-01", "2027-03-01"),
            ("feb 30", ""),
            ("1/4", ""),
            ("ju 4", ""),
            ("jan 4 27", ""),
        ];
        for (text, meant) in table {
            assert_eq!(typed_day(text, jiff::civil::date(2026, 12, 31)), meant.parse().ok(), "{text}");
        }
    }

    #[test]
    fn a_day_of_the_past_is_read_backwards() {
        let table = [
            ("nov 1", "2026-11-01"),
            ("dec 28", "2026-12-28"),
            ("last monday", "2026-12-28"),
            ("thursday", "2026-12-31"),
            ("2 weeks ago", "2026-12-17"),
            ("jan 4 2027", "2027-01-04"),
        ];
        for (text, meant) in table {
            assert_eq!(typed_past_day(text, jiff::civil::date(2026, 12, 31)), meant.parse().ok(), "{text}");
        }
    }
}
