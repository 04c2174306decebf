//! Days as people type them.

use jiff::civil::Date;

use super::add_days;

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
}
