//! The values that a ticket's fields take, and the checks on them.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Status;
use crate::labels::{check_label, without_twins};
use crate::{Refusal, limits};

vocabulary! {
    /// Also accepted as 0 to 4, in this order.
    #[derive(Default)]
    pub enum Priority("priority") {
        #[default]
        None = "none" | "0" | "no priority",
        Urgent = "urgent" | "1",
        High = "high" | "2",
        Medium = "medium" | "3" | "normal",
        Low = "low" | "4",
    }
}

impl Priority {
    /// The most pressing first.
    pub const RANKED: [Self; 5] = [Self::Urgent, Self::High, Self::Medium, Self::Low, Self::None];

    pub const fn label(self) -> &'static str {
        match self {
            Self::None => "No priority",
            Self::Urgent => "Urgent",
            Self::High => "High",
            Self::Medium => "Medium",
            Self::Low => "Low",
        }
    }
}

vocabulary! {
    /// How a ticket came to be. Only the server sets it.
    pub enum OriginKind("origin") {
        Manual = "manual",
        AgentDelegation = "agentDelegation",
        ExternalSync = "externalSync",
        PipelineStep = "pipelineStep",
        Recovery = "recovery",
    }
}

/// How far a set of tickets has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Progress {
    pub done: i64,
    /// All that are not cancelled.
    pub total: i64,
    pub cancelled: i64,
}

impl Progress {
    /// Counts in `count` tickets of one status, or out if it is negative.
    pub fn add(&mut self, status: Status, count: i64) {
        match status {
            Status::Cancelled => self.cancelled += count,
            Status::Done => (self.done, self.total) = (self.done + count, self.total + count),
            _ => self.total += count,
        }
    }

    pub fn is_empty(self) -> bool {
        self.total + self.cancelled == 0
    }

    pub fn percent(self) -> i64 {
        (self.done * 100).checked_div(self.total).unwrap_or(0)
    }
}

pub fn check_title(title: &str) -> Result<String, Refusal> {
    limits::line("title", title, limits::TITLE_CHARS)
}

pub fn check_labels(labels: &[String]) -> Result<Vec<String>, Refusal> {
    limits::distinct("labels", labels, limits::LABELS, check_label).map(without_twins)
}

pub fn check_sub_tickets(titles: &[String]) -> Result<Vec<String>, Refusal> {
    if titles.len() > limits::SUB_TICKETS {
        let (count, most) = (titles.len(), limits::SUB_TICKETS);
        return Err(Refusal::over_limit(format!("That is {count} sub-tickets; at most {most} are made at once.")));
    }
    titles.iter().map(|title| limits::line("title of a sub-ticket", title, limits::TITLE_CHARS)).collect()
}

pub fn check_pull_requests(urls: &[String]) -> Result<Vec<String>, Refusal> {
    limits::distinct("pull requests", urls, limits::PULL_REQUESTS, |url| {
        limits::web_address("pull request's link", url)
    })
}

/// A calendar day that RFC 3339 can write.
pub fn check_date(date: Option<Date>) -> Result<Option<Date>, Refusal> {
    match date {
        Some(date) if date.year() < 1 => Err(Refusal::invalid(format!("The date {date} is before the year 1."))),
        _ => Ok(date),
    }
}

pub fn check_estimate(points: Option<u32>) -> Result<Option<u32>, Refusal> {
    match points {
        Some(points) if points > limits::POINTS => {
            Err(Refusal::over_limit(format!("The estimate is {points} points; the limit is {}.", limits::POINTS)))
        }
        _ => Ok(points),
    }
}

/// Refuses a tree in which `above` ancestors would sit over a subtree `height` tickets tall.
pub fn check_depth(above: usize, height: usize) -> Result<(), Refusal> {
    match above + height {
        depth if depth > limits::TREE_DEPTH => Err(Refusal::over_limit(format!(
            "The tree would be {depth} tickets deep; the limit is {}.",
            limits::TREE_DEPTH
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_priority_is_a_word_or_a_number() {
        for (json, expected) in [("0", Priority::None), ("1", Priority::Urgent), (r#""Normal""#, Priority::Medium)] {
            assert_eq!(serde_json::from_str::<Priority>(json).unwrap(), expected);
        }
        for json in ["5", "-1", r#""-1""#, r#""soon""#] {
            assert!(serde_json::from_str::<Priority>(json).is_err(), "{json}");
        }
    }
}
