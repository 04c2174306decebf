//! The commands on assignments.

use serde::{Deserialize, Serialize};

use super::{AssignmentStatus, Start};
use crate::{
    Code, Refusal,
    ids::{AssignmentId, ChannelRef, PrincipalRef, TicketRef},
    members::Principal,
    tickets::{Readiness, Ticket},
};

/// Gives an agent work in a channel, or dispatches a ticket to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Assign {
    pub agent: PrincipalRef,
    /// What to do. With a ticket it may be left out, since the agent gets the ticket's text. If the agent is on that
    /// ticket already, this becomes a follow-up, and the answer is the assignment that it has.
    pub description: Option<String>,
    /// Give this or `ticket`.
    pub channel_id: Option<ChannelRef>,
    pub ticket: Option<TicketRef>,
    pub ack_timeout_seconds: Option<u32>,
    pub run_timeout_seconds: Option<u32>,
    /// A person's confirmation that the work is to start although a budget that it bills is spent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub over_budget: bool,
    /// With `ready` it stays queued until nothing blocks its ticket.
    #[serde(default, skip_serializing_if = "Start::is_now")]
    pub when: Start,
}

impl Assign {
    pub fn ticket(agent: PrincipalRef, ticket: TicketRef) -> Self {
        let (description, channel_id, ack_timeout_seconds, run_timeout_seconds) = (None, None, None, None);
        Self {
            agent,
            description,
            channel_id,
            ticket: Some(ticket),
            ack_timeout_seconds,
            run_timeout_seconds,
            over_budget: false,
            when: Start::Now,
        }
    }

    pub fn in_channel(agent: PrincipalRef, channel: ChannelRef, description: impl Into<String>) -> Self {
        let blank = Self::ticket(agent, "".into());
        Self { description: Some(description.into()), channel_id: Some(channel), ticket: None, ..blank }
    }
}

/// Takes a ready ticket: the caller becomes its assignee, with an accepted assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimTicket {
    pub ticket: TicketRef,
}

pub fn check_claim(ticket: &Ticket, readiness: &Readiness, claimer: &Principal) -> Result<(), Refusal> {
    let obstacle = match &ticket.assignee {
        _ if !readiness.ready => readiness.reasons.join(" "),
        Some(assignee) if assignee.id != claimer.id => format!("It is assigned to {}.", assignee.name),
        _ => return Ok(()),
    };
    Err(Refusal::new(Code::ClaimConflict, format!("{} cannot be claimed. {obstacle} Pick another.", ticket.key)))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acknowledge {
    pub assignment: AssignmentId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportProgress {
    pub assignment: AssignmentId,
    pub message: String,
}

vocabulary! {
    /// How an agent says that its work ended.
    pub enum Outcome("outcome") {
        Completed = "completed",
        Failed = "failed",
    }
}

impl From<Outcome> for AssignmentStatus {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Completed => Self::Completed,
            Outcome::Failed => Self::Failed,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Complete {
    pub assignment: AssignmentId,
    pub status: Outcome,
    /// The result, or the reason for the failure.
    pub summary: String,
}

/// Flags an assignment for its responsible person. It keeps running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Escalate {
    pub assignment: AssignmentId,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResolveEscalation {
    pub assignment: AssignmentId,
    /// The answer, which its agent gets as a follow-up.
    pub note: Option<String>,
    /// The reason of the one to resolve. Without it, all that are open are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CancelAssignment {
    pub assignment: AssignmentId,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExtendAssignment {
    pub assignment: AssignmentId,
    pub seconds: u32,
}

/// Adds to what an assignment has cost, also after it has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportUsage {
    pub assignment: AssignmentId,
    pub cost_cents: Option<i64>,
    pub tokens: Option<i64>,
}

/// Takes a late result as the work's outcome: later attempts are cancelled, and the ticket goes to review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcceptLateResult {
    pub assignment: AssignmentId,
}

/// A person's word that a channel's work which came back is not to be done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GiveUp {
    pub assignment: AssignmentId,
}

/// Makes a token that acts as the caller in this run alone, and ends with it. It replaces any earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IssueRunToken {
    pub assignment: AssignmentId,
    /// Keeps completing the run for the caller.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub supervised: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunToken {
    pub assignment_id: AssignmentId,
}
