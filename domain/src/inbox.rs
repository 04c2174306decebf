//! The inbox: notices for any principal, and decisions that wait for a person.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    channels::ChannelTag,
    ids::{ApprovalId, AssignmentId, InboxItemId, RunId},
};

vocabulary! {
    pub enum InboxKind("kind of inbox item") {
        Assigned = "assigned",
        Mention = "mention",
        ReviewRequested = "review_requested",
        /// Work that the recipient asked for has ended.
        Outcome = "outcome",
        /// A handoff waits for the recipient to acknowledge it.
        Reminder = "reminder",
        /// Another tracker's value has replaced the recipient's edit.
        EditReplaced = "edit_replaced",

        Escalation = "escalation",
        /// Work failed or timed out, with no agent left to try.
        Returned = "returned",
        /// Work has been queued for an hour.
        Waiting = "waiting",
        /// A dispatched ticket has had nobody on it for a day.
        Unattended = "unattended",
        LateResult = "late_result",
        LoopBreaker = "loop_breaker",
        Approval = "approval",
        /// A handoff's receipt waits to be verified.
        Receipt = "receipt",
        /// A handoff has reached its deadline.
        Deadline = "deadline",
        /// For the coordinator: a handoff has failed.
        HandoffFailed = "handoff_failed",
        BudgetStop = "budget_stop",
        /// A pipeline's run waits at an approval step.
        PipelineApproval = "pipeline_approval",
        PipelineFailed = "pipeline_failed",
        /// A webhook's receiver has answered 410.
        WebhookGone = "webhook_gone",
    }
}

impl InboxKind {
    /// A decision stays until it is settled, and passes to the coordinator if its person leaves.
    pub const fn is_decision(self) -> bool {
        !matches!(
            self,
            Self::Assigned
                | Self::Mention
                | Self::ReviewRequested
                | Self::Outcome
                | Self::Reminder
                | Self::EditReplaced
        )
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
            Self::Reminder => "Reminder",
            Self::EditReplaced => "Edit replaced",
            Self::Approval | Self::PipelineApproval => "Approval needed",
            Self::Receipt => "Receipt to verify",
            Self::Deadline => "Past its deadline",
            Self::HandoffFailed => "Handoff failed",
            Self::BudgetStop => "Budget spent",
            Self::PipelineFailed => "Pipeline failed",
            Self::WebhookGone => "Webhook turned off",
        }
    }

    /// Some decisions are settled only by deciding them.
    pub fn check_dismissal(self) -> Result<(), Refusal> {
        match self {
            Self::Escalation => Err(Refusal::invalid("An escalation is not dismissed. Resolve it on its assignment.")),
            Self::Approval | Self::PipelineApproval => {
                Err(Refusal::invalid("An approval is not dismissed. Approve or reject it."))
            }
            Self::Receipt => Err(Refusal::invalid("A receipt is not dismissed. Verify or reject it.")),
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
    /// Absent for something that happens in no channel.
    pub channel: Option<ChannelTag>,
    /// The key of the ticket that it is about.
    pub ticket: Option<String>,
    pub assignment_id: Option<AssignmentId>,
    #[serde(default)]
    pub approval_id: Option<ApprovalId>,
    /// The handoff that it is about.
    #[serde(default)]
    pub task_id: Option<String>,
    /// The pipeline's run that it is about.
    #[serde(default)]
    pub run_id: Option<RunId>,
    /// The step of that run, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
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
