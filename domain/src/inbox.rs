//! The inbox: notices for any principal, and decisions that wait for a person.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    channels::ChannelTag,
    ids::{AssignmentId, InboxItemId},
};

vocabulary! {
    pub enum InboxKind("kind of inbox item") {
        Assigned = "assigned",
        Mention = "mention",
        ReviewRequested = "review_requested",
        /// Work that the recipient asked for has ended.
        Outcome = "outcome",

        Escalation = "escalation",
        /// Work failed or timed out, with no agent left to try.
        Returned = "returned",
        /// Work has been queued for an hour.
        Waiting = "waiting",
        /// A dispatched ticket has had nobody on it for a day.
        Unattended = "unattended",
        LateResult = "late_result",
        LoopBreaker = "loop_breaker",
    }
}

impl InboxKind {
    /// A decision stays until it is settled, and passes to the coordinator if its person leaves.
    pub const fn is_decision(self) -> bool {
        !matches!(self, Self::Assigned | Self::Mention | Self::ReviewRequested | Self::Outcome)
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Assigned => "Assigned to you",
            Self::Mention => "Mention",
            Self::ReviewRequested => "Review requested",
            Self::Outcome => "Outcome",
            Self::Escalation => "Escalation",
            Self::Returned => "Work came back",
            Self::Waiting => "Still queued",
            Self::Unattended => "Nobody is on this",
            Self::LateResult => "Late result",
            Self::LoopBreaker => "Loop stopped",
        }
    }

    /// Some decisions are settled only by deciding them.
    pub fn check_dismissal(self) -> Result<(), Refusal> {
        match self {
            Self::Escalation => Err(Refusal::invalid("An escalation is not dismissed. Resolve it on its assignment.")),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct InboxItem {
    pub id: InboxItemId,
    pub kind: InboxKind,
    /// Whether it waits for the recipient to decide something.
    pub decision: bool,
    /// The ticket's title, or the work's first line.
    pub subject: String,
    /// What happened, in a sentence or a quotation.
    pub text: String,
    /// Who caused it.
    pub from: String,
    pub channel: ChannelTag,
    /// The key of the ticket that it is about.
    pub ticket: Option<String>,
    pub assignment_id: Option<AssignmentId>,
    pub created_at: Timestamp,
    pub read: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct InboxCounts {
    /// Unread notices, and every decision: reading one does not settle it.
    pub unread: i64,
    pub decisions: i64,
}

/// Marks one of the caller's items as read or, with none named, all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkRead {
    pub item: Option<InboxItemId>,
}

/// Takes an item out of the caller's inbox. Dismissing a decision is recorded, and resumes a stopped loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismiss {
    pub item: InboxItemId,
}
