//! The commands on a handoff that has been sent.

use serde::{Deserialize, Serialize};

use super::{Handoff, Texts};
use crate::Refusal;
use crate::assignments::Assignment;
use crate::ids::PrincipalRef;
use crate::tickets::Ticket;

/// A ticket has one contract in its life, and its receiver answers for it alone.
pub fn check_can_hand_off(ticket: &Ticket, earlier: Option<&Handoff>, active: &[Assignment]) -> Result<(), Refusal> {
    let obstacle = match (earlier, active.first()) {
        (Some(handoff), _) => {
            format!("has handoff {} already. Dispatch it without new terms", handoff.contract.task_id)
        }
        (_, Some(run)) => format!("has an assignment of {}'s. Cancel that, or let it end", run.agent),
        (None, None) => return Ok(()),
    };
    Err(Refusal::invalid(format!("{} {obstacle}.", ticket.key)))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcknowledgeHandoff {
    pub task_id: String,
}

/// Fails the caller's attempt at once, before or after acknowledging.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeclineHandoff {
    pub task_id: String,
    pub reason: String,
}

/// Completes the caller's attempt. A plain completion counts as a receipt without evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubmitReceipt {
    pub task_id: String,
    pub result: String,
    /// For each criterion, in their order.
    pub evidence: Option<Texts>,
}

/// Accepts the receipt, which closes the ticket, or rejects it with a reason, which starts another attempt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifyReceipt {
    pub task_id: String,
    pub accept: bool,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExtendHandoff {
    pub task_id: String,
    /// The new deadline, written as when sending.
    pub deadline: String,
    pub time_zone: Option<String>,
}

/// Cancels the attempt under way, and gives the next to another agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReassignHandoff {
    pub task_id: String,
    pub agent: PrincipalRef,
}

/// Cancels the handoff's ticket, which fails the handoff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CancelHandoff {
    pub task_id: String,
    pub reason: Option<String>,
}
