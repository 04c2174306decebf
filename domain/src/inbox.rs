//! The inbox: notices for any principal, and decisions that wait for a person.

use jiff::civil::{Time, time};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    channels::ChannelTag,
    ids::{ApprovalId, AssignmentId, InboxItemId, MessageId, PlanId, ProjectId, RunId},
};

/// When a day's reminders and digests go out, in the workspace's zone.
pub const MORNING: Time = time(8, 0, 0, 0);
/// How long a decision is left before it is repeated, and again before the coordinator gets it too.
pub const DECISION_PATIENCE: SignedDuration = SignedDuration::from_hours(24);
const LONGEST_SNOOZE: SignedDuration = SignedDuration::from_hours(24 * 31);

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
        /// The recipient's follow-up has not reached its agent.
        Undelivered = "undelivered",
        /// On a ticket that the recipient follows, as are the next four.
        Comment = "comment",
        StatusChanged = "status_changed",
        /// Its last blocker is cleared.
        Unblocked = "unblocked",
        DueSoon = "due_soon",
        Overdue = "overdue",
        /// On a project that the recipient follows.
        ProjectUpdate = "project_update",

        Escalation = "escalation",
        /// An agent waits for leave to use a tool.
        Permission = "permission",
        /// A pull request was closed without being merged.
        Unmerged = "unmerged",
        /// A dispatched ticket is in review.
        Review = "review",
        /// Work failed or timed out, with no agent left to try.
        Returned = "returned",
        /// Work has been queued for an hour.
        Waiting = "waiting",
        /// Work waits for something that will not come by itself.
        Stalled = "stalled",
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
    pub const OF_DUE_DATES: [Self; 2] = [Self::DueSoon, Self::Overdue];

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
                | Self::Undelivered
                | Self::Comment
                | Self::StatusChanged
                | Self::Unblocked
                | Self::DueSoon
                | Self::Overdue
                | Self::ProjectUpdate
        )
    }

    /// Whether an item takes the place of an earlier one of its kind about the same thing.
    pub const fn replaces_its_like(self) -> bool {
        match self {
            // Each is a question of its own.
            Self::Escalation | Self::Stalled => false,
            Self::StatusChanged | Self::Unblocked => true,
            _ => self.is_decision(),
        }
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Assigned => "Assigned to you",
            Self::Mention => "Mention",
            Self::ReviewRequested => "Review requested",
            Self::Outcome => "Outcome",
            Self::Escalation => "Escalation",
            Self::Permission => "Permission needed",
            Self::Unmerged => "Not merged",
            Self::Undelivered => "Not delivered",
            Self::Comment => "Comment",
            Self::StatusChanged => "Status changed",
            Self::Unblocked => "Unblocked",
            Self::DueSoon => "Due soon",
            Self::Overdue => "Overdue",
            Self::ProjectUpdate => "Project update",
            Self::Stalled => "Cannot start",
            Self::Review => "Ready for review",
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
            Self::Review => {
                Err(Refusal::invalid("A review is not dismissed. Approve it, request changes, or move the ticket."))
            }
            Self::Permission => Err(Refusal::invalid("A request for permission is not dismissed. Allow or refuse it.")),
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
    /// That ticket's title, as it is now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket_title: Option<String>,
    /// The message that it tells of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_id: Option<MessageId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<PlanId>,
    /// The project whose update it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<ProjectId>,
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
    /// For how many days a decision has been repeated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reminders: Option<u32>,
    /// Set while it is snoozed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snoozed_until: Option<Timestamp>,
}

impl InboxItem {
    pub fn title(&self) -> &str {
        self.ticket_title.as_ref().unwrap_or(&self.subject)
    }

    /// The page at which it is best seen, below its workspace's address.
    pub fn page(&self) -> String {
        use InboxKind::*;
        // A handoff, a review or a wait is best seen on its ticket.
        let run = self.assignment_id.filter(|_| self.task_id.is_none() && !matches!(self.kind, Review | Stalled));
        let message = self.message_id.map(|id| format!("#message-{id}")).unwrap_or_default();
        match (self.plan_id, run, self.run_id, &self.channel) {
            (Some(plan), ..) => format!("plans/{plan}"),
            (_, Some(run), ..) => format!("assignments/{run}"),
            (.., Some(run), _) => format!("automation/runs/{run}"),
            (.., Some(ChannelTag { ticket_id: Some(_), name, .. })) => format!("tickets/{name}{message}"),
            (.., Some(channel)) => format!("channels/{}{message}", channel.id),
            _ if let Some(project) = self.project_id => format!("projects/{project}/updates"),
            _ if self.kind == WebhookGone => "automation/webhooks".into(),
            _ => "inbox".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct InboxFilter {
    /// True lists what is snoozed, which is otherwise left out.
    #[serde(default)]
    pub snoozed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct InboxCounts {
    /// Unread notices, and every decision: reading one does not settle it. Neither counts what is snoozed.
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

/// Hides an item until then, when it comes back unread. With no time it comes back at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snooze {
    pub item: InboxItemId,
    pub until: Option<Timestamp>,
}

impl Snooze {
    pub fn check(&self, now: Timestamp) -> Result<(), Refusal> {
        match self.until.is_some_and(|until| until <= now || until > now + LONGEST_SNOOZE) {
            true => Err(Refusal::invalid("An item is snoozed until a time in the next 31 days.")),
            false => Ok(()),
        }
    }
}
