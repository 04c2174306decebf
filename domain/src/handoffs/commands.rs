//! The commands on a handoff that has been sent.

use serde::{Deserialize, Serialize};

use super::Texts;
use crate::ids::PrincipalRef;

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
