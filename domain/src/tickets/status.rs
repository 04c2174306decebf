//! The status graph, which binds agents and not people.

use jiff::Timestamp;

use super::Ticket;
use crate::{Refusal, members::Actor};

vocabulary! {
    /// Input ignores case, spaces, `-` and `_`, and takes common synonyms.
    #[derive(Default)]
    pub enum Status("status") {
        Backlog = "backlog",
        #[default]
        Open = "open" | "todo" | "new" | "reopened",
        InProgress = "inProgress" | "wip" | "started" | "doing",
        Blocked = "blocked",
        InReview = "inReview" | "review",
        Done = "done" | "closed" | "complete" | "completed" | "resolved",
        Failed = "failed",
        Cancelled = "cancelled" | "canceled" | "wontfix",
    }
}

/// What comes of a request to change a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The ticket is there already.
    Needless,
    /// Outside the graph and not forced: it is logged, and the ticket stays.
    Ignored,
    Allowed,
    /// Outside the graph, on a person's say.
    Forced,
}

impl Status {
    /// What people can choose. `failed` is for agents, who give a reason.
    pub const PICKABLE: [Self; 7] =
        [Self::Backlog, Self::Open, Self::InProgress, Self::Blocked, Self::InReview, Self::Done, Self::Cancelled];

    pub const TERMINAL: [Self; 3] = [Self::Done, Self::Failed, Self::Cancelled];

    /// Where an agent or automation may move a ticket from here.
    pub const fn successors(self) -> &'static [Self] {
        use Status::*;
        match self {
            Backlog => &[Open, Cancelled],
            Open => &[InProgress, Blocked, Cancelled],
            InProgress => &[Blocked, InReview, Done, Failed, Cancelled],
            Blocked => &[InProgress, Cancelled],
            InReview => &[InProgress, Done, Failed, Cancelled],
            Done | Failed | Cancelled => &[],
        }
    }

    pub const fn is_terminal(self) -> bool {
        self.successors().is_empty()
    }

    /// The shortest way along the graph to `goal` that passes through no terminal status, without this one.
    pub fn path_to(self, goal: Self) -> Option<Vec<Self>> {
        let mut paths = std::collections::VecDeque::from([vec![self]]);
        while let Some(path) = paths.pop_front() {
            let last = *path.last()?;
            if last == goal {
                return Some(path[1..].to_vec());
            }
            let onward = last.successors().iter().filter(|next| !path.contains(next));
            paths.extend(onward.map(|&next| [path.as_slice(), &[next]].concat()));
        }
        None
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Backlog => "Backlog",
            Self::Open => "Open",
            Self::InProgress => "In progress",
            Self::Blocked => "Blocked",
            Self::InReview => "In review",
            Self::Done => "Done",
            Self::Failed => "Failed",
            Self::Cancelled => "Cancelled",
        }
    }

    pub fn decide_move(self, to: Self, force: bool, actor: &Actor) -> Result<Move, Refusal> {
        if force && actor.is_automation() {
            return Err(Refusal::forbidden(
                "Only a person can force a status. Leave out `force` and follow the graph.",
            ));
        }
        if force && to == Self::Failed {
            return Err(Refusal::invalid("`failed` cannot be forced: it is for agents to report. Cancel the ticket."));
        }
        Ok(match to {
            _ if to == self => Move::Needless,
            _ if self.successors().contains(&to) => Move::Allowed,
            _ if force => Move::Forced,
            _ => Move::Ignored,
        })
    }

    /// Whether `actor` may create a ticket in this status.
    pub fn check_initial(self, actor: &Actor) -> Result<(), Refusal> {
        match self {
            Self::Backlog | Self::Open => Ok(()),
            _ if actor.is_automation() => {
                Err(Refusal::forbidden(format!("An agent creates a ticket as `open` or `backlog`, not `{self}`.")))
            }
            Self::Failed => Err(Refusal::invalid("A ticket cannot be created as `failed`.")),
            _ => Ok(()),
        }
    }
}

impl Ticket {
    /// Puts the ticket in a status, and keeps its outcome fields true to it.
    pub fn enter(&mut self, status: Status, reason: Option<&str>, now: Timestamp) {
        self.status = status;
        if status == Status::InProgress {
            self.started_at.get_or_insert(now);
        }
        self.blocked_at = (status == Status::Blocked).then_some(now);
        self.finished_at = status.is_terminal().then_some(now);
        self.error_message = reason.filter(|_| status == Status::Failed).map(str::to_owned);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_as_people_write_it() {
        let table = [
            ("In Progress", Status::InProgress),
            ("in_progress", Status::InProgress),
            ("WIP", Status::InProgress),
            ("to-do", Status::Open),
            ("closed", Status::Done),
            ("Canceled", Status::Cancelled),
        ];
        for (text, expected) in table {
            assert_eq!(text.parse(), Ok(expected));
        }
        assert!("soon".parse::<Status>().unwrap_err().detail.contains("backlog, open, inProgress"));
    }
}
