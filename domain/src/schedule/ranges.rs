//! The days that a filter asks for. Those that count from today stay so when they are written down.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Refusal;
use crate::tickets::TicketFilter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DayRange {
    /// No day at all.
    Unset,
    /// Both ends are included.
    Between(Option<Day>, Option<Day>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    On(Date),
    /// So many days (`d`), weeks (`w`) or months (`m`) from today.
    Off(i16, char),
}

impl Day {
    pub fn seen_from(self, today: Date) -> Date {
        match self {
            Self::On(date) => date,
            Self::Off(count, 'm') => today.saturating_add(Span::new().months(count)),
            Self::Off(count, unit) => super::add_days(today, i64::from(count) * if unit == 'w' { 7 } else { 1 }),
        }
    }
}

/// When `first` begins and when `last` is over, each at the offset that the zone has on that day.
pub fn instants(first: Option<Date>, last: Option<Date>, zone: &TimeZone) -> Result<[Option<Timestamp>; 2], Refusal> {
    let bound = |day: Date, start: Result<Date, jiff::Error>| {
        let start = start.and_then(|start| zone.to_timestamp(start.into()));
        start.map_err(|_| Refusal::invalid(format!("The day {day} is out of range.")))
    };
    let from = first.map(|day| bound(day, Ok(day))).transpose()?;
    Ok([from, last.map(|day| bound(day, day.tomorrow())).transpose()?])
}

impl FromStr for Day {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let off = |unit: char| Some(Self::Off(text.strip_suffix(unit)?.parse().ok()?, unit));
        let named = (text == "today").then_some(Self::Off(0, 'd'));
        let day = named.or_else(|| "dwm".chars().find_map(off)).or_else(|| text.parse().ok().map(Self::On));
        day.ok_or_else(|| {
            Refusal::invalid(format!("\"{text:.60}\" is not a day. Give one like 2027-01-31, today, -7d, 2w or -1m."))
        })
    }
}

impl FromStr for DayRange {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        if text == TicketFilter::NONE {
            return Ok(Self::Unset);
        }
        let end = |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        Ok(Self::Between(end(first)?, end(last)?))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::On(date) => date.fmt(f),
            Self::Off(0, _) => f.write_str("today"),
            Self::Off(count, unit) => write!(f, "{count}{unit}"),
        }
    }
}

impl fmt::Display for DayRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |day: &Option<Day>| day.map(|day| day.to_string()).unwrap_or_default();
        match self {
            Self::Unset => f.write_str(TicketFilter::NONE),
            Self::Between(Some(first), Some(last)) if first == last => first.fmt(f),
            Self::Between(first, last) => write!(f, "{}..{}", end(first), end(last)),
        }
    }
}

impl Serialize for DayRange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for DayRange {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
