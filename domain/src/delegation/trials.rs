//! What a trial of an agent's command shows, and what comes of a person's decision on it.

use super::{Approval, ApprovalStatus, summary_of};
use crate::{
    Code, Refusal,
    audit::Event,
    members::{Access, Actor},
};

/// Changes that one agent may have waiting, so that it cannot bury an inbox.
const MOST_PENDING: usize = 100;

/// The events that a command makes, or why it makes none.
pub type Trial = Result<Vec<Event>, Refusal>;

pub fn check_room_for_approval(pending: usize) -> Result<(), Refusal> {
    match pending < MOST_PENDING {
        true => Ok(()),
        false => Err(Refusal::over_limit(format!("{MOST_PENDING} of your changes wait for approval already."))),
    }
}

/// Whether a command that made these events is worth asking anyone about.
pub fn changes_something(events: &[Event]) -> bool {
    !events.iter().all(|event| event.kind.is_refusal())
}

/// The events as they read before anyone has approved them.
pub fn unapproved(events: Vec<Event>) -> Vec<Event> {
    events.into_iter().map(|event| Event { approved_by: None, ..event }).collect()
}

/// A command that was not refused may still have done nothing.
pub fn trial_of(events: Vec<Event>) -> Trial {
    match events {
        none if none.is_empty() => Err(Refusal::invalid("It would change nothing any more.")),
        done if changes_something(&done) => Ok(done),
        ignored => Err(Refusal::invalid(format!("{}.", summary_of(&unapproved(ignored))))),
    }
}

/// A pause passes, so it does not use a request up.
pub fn check_unpaused(trial: &Trial) -> Result<(), Refusal> {
    match trial {
        Err(paused) if paused.code == Code::AgentPaused => {
            Err(Refusal::new(paused.code, format!("{paused} The request waits until then.")))
        }
        _ => Ok(()),
    }
}

/// A question is for the person who has it in their inbox, or an admin.
pub fn check_decider(actor: &Actor, is_asked: bool) -> Result<(), Refusal> {
    match is_asked || actor.authorize(Access::Admin).is_ok() {
        true => Ok(()),
        false => Err(Refusal::forbidden("This approval is for the person who was asked, or an admin.")),
    }
}

impl Approval {
    /// The refusal of a yes that was given to another preview than this one.
    pub fn superseding(&self) -> Refusal {
        let summary = self.summary();
        let detail =
            format!("Nothing was done, because this would now do something else: {summary}. Look again, and decide.");
        Refusal {
            current: serde_json::to_value(self).ok().map(Box::new),
            ..Refusal::new(Code::VersionConflict, detail)
        }
    }

    /// Records the decision, and gives what the agent is told. `run` is absent for a rejection.
    pub fn decide(&mut self, by: &Actor, run: Option<Trial>, reason: Option<&str>) -> String {
        let (name, asked, reason) = (by.name(), self.summary(), reason.unwrap_or_default());
        let (status, outcome) = match run {
            None => (ApprovalStatus::Rejected, format!("{name} rejected your change ({asked}). {reason}")),
            Some(Ok(done)) => (
                ApprovalStatus::Approved,
                format!("{name} approved your change, and it was made: {}", summary_of(&done)),
            ),
            Some(Err(why)) => (
                ApprovalStatus::Refused,
                format!("{name} approved your change ({asked}), but it is now refused. {why}"),
            ),
        };
        (self.status, self.decided_by, self.outcome) = (status, by.principal.clone(), Some(outcome.trim().into()));
        outcome
    }
}
