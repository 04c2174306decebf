//! Who hears of what happens on a ticket.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::ids::{PrincipalId, ProjectRef, TicketRef};
use crate::inbox::{InboxKind, MORNING};
use crate::members::{Actor, Via};

/// Whoever has just set a date need not be reminded of it.
const FRESH_DATE: SignedDuration = SignedDuration::from_hours(12);

vocabulary! {
    /// What a principal has to do with a ticket. Of several, the first counts.
    pub enum Interest("interest") {
        Left = "left",
        /// By choice, or for having commented, been mentioned or been given a part.
        Follows = "follows",
        /// A person who is its author, its assignee or a collaborator.
        TakesPart = "takes_part",
        LeftProject = "left_project",
        FollowsProject = "follows_project",
        LeadsProject = "leads_project",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Followed {
    Ticket(TicketRef),
    /// And with it each of its tickets.
    Project(ProjectRef),
}

/// Has the caller follow something, or leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Follow {
    pub subject: Followed,
    pub following: bool,
}

impl Follow {
    pub fn interest(&self) -> Interest {
        match (&self.subject, self.following) {
            (Followed::Ticket(_), true) => Interest::Follows,
            (Followed::Ticket(_), false) => Interest::Left,
            (Followed::Project(_), true) => Interest::FollowsProject,
            (Followed::Project(_), false) => Interest::LeftProject,
        }
    }
}

pub fn followers(interests: Vec<(PrincipalId, Interest)>) -> Vec<PrincipalId> {
    let mut first = BTreeMap::new();
    for (principal, interest) in interests {
        first.entry(principal).and_modify(|known| *known = interest.min(*known)).or_insert(interest);
    }
    first.retain(|_, interest| !matches!(interest, Interest::Left | Interest::LeftProject));
    first.into_keys().collect()
}

impl Actor {
    /// An import's thousands of changes are no news, and neither is an undo, which gives people back what they had.
    pub fn makes_news(&self) -> bool {
        !matches!(self.via, Via::Import | Via::Undo | Via::CommandLine)
    }
}

/// When to look at a due date that has just been set, unless it is past already. No zone is two days from UTC.
pub fn first_look_at(due: Date, now: Timestamp) -> Option<Timestamp> {
    let midnight = |days: i64| TimeZone::UTC.to_timestamp(due.checked_add(days.days()).ok()?.into()).ok();
    (midnight(1)? > now).then_some(midnight(-2)?.max(now + FRESH_DATE))
}

/// What followers are told of a due date now, and when to look again. They hear on the mornings before and after it.
pub fn due_news(due: Date, zone: &TimeZone, now: Timestamp) -> (Option<(InboxKind, String)>, Option<Timestamp>) {
    let morning = |days: i64| zone.to_timestamp(due.checked_add(days.days()).ok()?.to_datetime(MORNING)).ok();
    let day = due.strftime("%A, %B %-d");
    match (morning(-1), morning(1)) {
        (Some(before), _) if now < before => (None, Some(before)),
        (_, Some(after)) if now < after => (Some((InboxKind::DueSoon, format!("It is due on {day}."))), Some(after)),
        _ => (Some((InboxKind::Overdue, format!("It was due on {day}."))), None),
    }
}
