//! The tickets that are in the way of a project's dates, and why.

use std::collections::HashMap;

use jiff::civil::Date;
use serde::Serialize;

use super::chains::{Chains, whole_days};
use super::{Schedule, days_between};
use crate::limits::counted;
use crate::pictures::GraphNode;
use crate::tickets::Status;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Risk {
    pub key: String,
    pub title: String,
    pub status: Status,
    /// A sentence for each.
    pub reasons: Vec<String>,
}

impl Schedule {
    /// Oldest first. Without a pace there are no `chains`.
    pub(super) fn risks(&self, today: Date, chains: Option<&Chains>) -> Vec<Risk> {
        let mut reasons = HashMap::<String, Vec<String>>::new();
        let mut note = |key: &str, reason| reasons.entry(key.to_owned()).or_default().push(reason);
        for ticket in &self.tickets {
            let own = trouble_of(ticket, today).map(|trouble| format!("It {trouble}."));
            let waits = chains.and_then(|chains| self.too_long_a_chain(ticket, today, chains));
            own.into_iter().chain(waits).for_each(|reason| note(&ticket.key, reason));
        }
        for (blocker, blocked) in self.own_links() {
            let name = if blocker.hidden { "A hidden blocker".into() } else { format!("Its blocker {}", blocker.key) };
            trouble_of(blocker, today).into_iter().for_each(|trouble| note(&blocked.key, format!("{name} {trouble}.")));
        }
        self.conflicts().into_iter().for_each(|conflict| note(&conflict.ticket, conflict.sentence));

        let risk = |GraphNode { key, title, status, .. }: &GraphNode| {
            Some(Risk { reasons: reasons.remove(key)?, key: key.clone(), title: title.clone(), status: *status })
        };
        self.tickets.iter().filter_map(risk).collect()
    }

    fn too_long_a_chain(&self, ticket: &GraphNode, today: Date, chains: &Chains) -> Option<String> {
        let step = chains.0.get(&ticket.number).filter(|step| step.length > 1)?;
        let limits = [(ticket.due_date, "it is due"), (self.project.target_date, "the target date")];
        limits.into_iter().find_map(|(limit, name)| {
            let left = Some(days_between(today, limit?)).filter(|&days| days >= 0)?;
            let late = Some(whole_days(step.end) - left).filter(|&days| days > 0)?;
            let (tickets, late) = (step.length, counted(late, "day"));
            Some(format!(
                "It ends a chain of {tickets} tickets, which at the usual pace runs until {late} after {name}."
            ))
        })
    }
}

fn trouble_of(ticket: &GraphNode, today: Date) -> Option<String> {
    match (ticket.status, ticket.due_date.map(|due| days_between(due, today))) {
        (Status::Failed, _) => Some("has failed".into()),
        (_, Some(days @ 1..)) => Some(format!("was due {} ago", counted(days, "day"))),
        (Status::Blocked, _) => Some("is marked as blocked".into()),
        _ => None,
    }
}
