//! Reads a deadline as people and models write it, and refuses what could mean two things.

use jiff::{
    Span, Timestamp,
    civil::{Date, DateTime, Time},
    tz::TimeZone,
};

use crate::{Refusal, limits};

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FURTHEST: jiff::SignedDuration = jiff::SignedDuration::from_hours(366 * 24);

/// Takes ISO 8601, a length of time (`2h`, `in 90 minutes`), or a day and a time (`tomorrow 9am`, `friday at 17:30`).
pub fn parse_deadline(text: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp, Refusal> {
    let text = limits::line("deadline", text, limits::NAME_CHARS)?;
    let words = text.to_lowercase();
    let deadline =
        iso(&text, zone).or_else(|| after_span(&words, now, zone)).or_else(|| day_and_time(&words, now, zone));
    // Times are stored to the microsecond.
    match deadline.map(|at| Timestamp::from_microsecond(at.as_microsecond()).unwrap_or(at)) {
        Some(at) if at <= now => Err(Refusal::invalid(format!("The deadline \"{text}\" is {at}, which has passed."))),
        Some(at) if at > now + FURTHEST => Err(Refusal::over_limit(format!("The deadline {at} is over a year away."))),
        Some(at) => Ok(at),
        None => Err(Refusal::invalid(format!(
            "The deadline \"{text}\" is unclear. Write it like 2026-03-05T17:00:00Z, 2h, 90m or \"tomorrow 9am\"."
        ))),
    }
}

/// A day without a time lasts to its end.
fn iso(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    if let Ok(instant) = text.parse() {
        return Some(instant);
    }
    let local = match text.len() {
        10 => text.parse::<Date>().ok()?.at(23, 59, 59, 0),
        _ => text.parse::<DateTime>().ok()?,
    };
    zone.to_timestamp(local).ok()
}

/// Days are calendar days, so `1d` is the same time tomorrow whatever the clocks do.
fn after_span(words: &str, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let words = words.strip_prefix("in ").unwrap_or(words);
    // `17:30:00` would be read as a length, and is more likely a time of day.
    let span: Span = words.parse().ok().filter(|_| !words.contains(':'))?;
    Some(now.to_zoned_datetime(zone.clone()).checked_add(span).ok()?.timestamp())
}

fn day_and_time(words: &str, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let today = zone.to_datetime(now).date();
    let mut days = std::iter::successors(Some(today), |day| day.tomorrow().ok()).take(8);
    let mut words: Vec<_> = words.split([' ', ',']).filter(|word| !["", "at", "on", "by"].contains(word)).collect();
    let named = |word: &&str| ["today", "tomorrow"].contains(word) || WEEKDAYS.contains(word);
    let day = match words.remove(words.iter().position(named)?) {
        "today" => today,
        "tomorrow" => days.nth(1)?,
        // Today's own name could mean today or a week on.
        name => days.take(7).skip(1).find(|day| WEEKDAYS[day.weekday().to_monday_zero_offset() as usize] == name)?,
    };
    zone.to_timestamp(day.to_datetime(time_of_day(&words.concat())?)).ok()
}

/// `9am`, `9:30pm`, `17:30` or `noon`. A bare `9` is not one.
fn time_of_day(text: &str) -> Option<Time> {
    let (digits, afternoon) = match (text.strip_suffix("am"), text.strip_suffix("pm")) {
        _ if text == "noon" => ("12", Some(true)),
        (Some(digits), _) => (digits, Some(false)),
        (_, Some(digits)) => (digits, Some(true)),
        _ => (text, None),
    };
    let (hour, minute) =
        digits.split_once(':').or(afternoon.map(|_| (digits, "00"))).filter(|(_, it)| it.len() == 2)?;
    let hour = match (hour.parse().ok()?, afternoon) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(afternoon)) => hour % 12 + if afternoon { 12 } else { 0 },
        _ => return None,
    };
    Time::new(hour, minute.parse().ok()?, 0, 0).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Saturday 7 March 2026, 10:00 in New York, where the clocks go forward that night.
    fn read(text: &str) -> Result<String, Refusal> {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        parse_deadline(text, "2026-03-07T15:00:00Z".parse().unwrap(), &zone).map(|at| at.to_string())
    }

    #[test]
    fn a_deadline_is_read_in_the_senders_zone_across_a_change_of_the_clocks() {
        let table = [
            ("2h", "2026-03-07T17:00:00Z"),
            ("90m", "2026-03-07T16:30:00Z"),
            ("in 2 hours", "2026-03-07T17:00:00Z"),
            ("PT24H", "2026-03-08T15:00:00Z"),
            ("1d", "2026-03-08T14:00:00Z"),
            ("today 5:30 pm", "2026-03-07T22:30:00Z"),
            ("tomorrow 9am", "2026-03-08T13:00:00Z"),
            ("9AM Tomorrow", "2026-03-08T13:00:00Z"),
            ("tomorrow at 12am", "2026-03-08T05:00:00Z"),
            ("monday at noon", "2026-03-09T16:00:00Z"),
            ("2026-03-09T09:00", "2026-03-09T13:00:00Z"),
            ("2026-03-09T09:00:00+01:00", "2026-03-09T08:00:00Z"),
            ("2026-03-09", "2026-03-10T03:59:59Z"),
        ];
        for (text, expected) in table {
            assert_eq!(read(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_past_or_unclear_deadline_is_refused() {
        for text in
            ["soon", "tomorrow", "9am", "tomorrow 9", "tomorrow 13pm", "saturday 9am", "03/04/2026", "17:30:00", "5"]
        {
            assert!(read(text).unwrap_err().detail.contains("unclear"), "{text}");
        }
        for text in ["today 9am", "2h ago", "0m", "9ns", "2020-01-01"] {
            assert!(read(text).unwrap_err().detail.contains("has passed"), "{text}");
        }
    }
}
