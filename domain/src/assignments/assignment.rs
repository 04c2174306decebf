//! An assignment, and the filter on a list of them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Chain, FollowUp, Wait};
use crate::{
    agents::{Agent, Delivery, Policy},
    channels::ChannelTag,
    coding::{Check, CodeChange, Permission},
    ids::{AssignmentId, ChainId, ChannelId, ChannelRef, PrincipalId, PrincipalRef, TicketId, TicketRef},
    members::{Principal, PrincipalKind},
    pipelines::RunTag,
    tickets::AnyOf,
};

vocabulary! {
    pub enum AssignmentStatus("status of an assignment") {
        Queued = "queued",
        Dispatched = "dispatched",
        Accepted = "accepted",
        Running = "running",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled" | "canceled",
        TimedOut = "timed_out",
    }
}

impl AssignmentStatus {
    pub const ACTIVE: [Self; 4] = [Self::Queued, Self::Dispatched, Self::Accepted, Self::Running];

    pub fn is_active(self) -> bool {
        Self::ACTIVE.contains(&self)
    }

    /// Acknowledged, and not yet ended.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Accepted | Self::Running)
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Queued => "Queued",
            Self::Dispatched => "Dispatched",
            Self::Accepted => "Accepted",
            Self::Running => "Running",
            Self::Completed => "Completed",
            Self::Failed => "Failed",
            Self::Cancelled => "Cancelled",
            Self::TimedOut => "Timed out",
        }
    }
}

vocabulary! {
    /// What started an assignment.
    pub enum Trigger("trigger") {
        /// `/assign` in a message.
        Command = "command",
        Dispatch = "dispatch",
        Claim = "claim",
        /// An earlier attempt's failure.
        Fallback = "fallback",
        Delegation = "delegation",
        Handoff = "handoff",
        /// The rejection of an earlier attempt's receipt.
        Rejection = "rejection",
        /// Assigning a ticket to the team that the agent leads.
        Team = "team",
        Pipeline = "pipeline",
        /// A person's mention of an agent that answers no mentions.
        Mention = "mention",
        /// Something that an earlier run did not get: an answer, a request for changes, or more to do.
        FollowUp = "follow_up",
        Plan = "plan",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Assignment {
    pub id: AssignmentId,
    pub status: AssignmentStatus,
    /// The agent's name.
    pub agent: String,
    pub agent_id: PrincipalId,
    pub description: String,
    pub channel_id: ChannelId,
    pub channel: ChannelTag,
    /// The key of the ticket that it works on, and moves.
    pub ticket: Option<String>,
    pub ticket_id: Option<TicketId>,

    pub trigger: Trigger,
    /// Who asked for the work. A fallback keeps the first attempt's.
    pub assigned_by: Option<Principal>,
    pub chain: Chain,
    /// The attempts at this work that came before, oldest first.
    pub earlier_attempts: Vec<Attempt>,
    pub limits: TimeLimits,
    /// Set if it is an attempt at a handoff, whose limits then replace its own.
    #[serde(default)]
    pub handoff: Option<HandoffTerms>,
    /// Set if it is a step of a pipeline.
    #[serde(default)]
    pub pipeline: Option<RunTag>,
    /// The run that it continues, for a follow-up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<AssignmentId>,
    /// What its agent has been told since the work was given, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<FollowUp>,
    /// Whether it stays queued until its agent's other work on the same ticket has ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// Set while it waits for its ticket to be ready, and kept if it ends before that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<Wait>,
    /// Whether it is an attempt at a handoff whose receipt was rejected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rejected: bool,
    /// The agent that it was given to, if that was resting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stands_in_for: Option<Principal>,

    pub created_at: Timestamp,
    /// When it was pushed to its agent. Work that is pulled or claimed never is.
    #[serde(default)]
    pub dispatched_at: Option<Timestamp>,
    pub accepted_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// When it times out or, while it is queued, when a person is told.
    pub deadline: Option<Timestamp>,
    pub last_update: Option<Update>,
    /// The summary, or why it failed, timed out or was cancelled.
    pub result: Option<String>,
    /// The latest that is open. Each stays until a person resolves it.
    pub escalation: Option<Escalation>,
    /// The others that are open, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_escalations: Vec<Escalation>,
    pub late_result: Option<LateResult>,
    /// Null is unknown, not zero: the agent has reported none.
    pub cost_cents: Option<i64>,
    pub tokens: Option<i64>,
    /// Whether its own agent has closed the ticket, so that nobody need hear if it now times out.
    pub closed_ticket: bool,
    /// Whether it was cancelled with its work still wanted: its agent was removed, or a budget was spent.
    #[serde(default)]
    pub interrupted: bool,
    /// Whether only its runner can complete it, and not the holder of the run's token.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub supervised: bool,
    /// Its latest request. While that has no answer, `deadline` is null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub permission: Option<Permission>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<CodeChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TimeLimits {
    pub ack_timeout_seconds: u32,
    pub run_timeout_seconds: u32,
    pub renew_on_progress: bool,
    /// What was asked for this assignment alone, which its fallbacks keep.
    pub overrides: Overrides,
    /// How long no server ran, or it waited for permission, while it was under way. Updates renew its limit for that much longer.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub outage_seconds: i64,
}

fn is_zero(seconds: &i64) -> bool {
    *seconds == 0
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Overrides {
    pub ack_timeout_seconds: Option<u32>,
    pub run_timeout_seconds: Option<u32>,
}

impl TimeLimits {
    /// The assignment's own come first, then the agent's, then the workspace's.
    pub fn new(overrides: Overrides, agent: &Agent, policy: &Policy, trigger: Trigger) -> Self {
        let profile = &agent.profile;
        let (ack, run) = (
            overrides.ack_timeout_seconds.or(profile.ack_timeout_seconds),
            overrides.run_timeout_seconds.or(profile.run_timeout_seconds),
        );
        Self {
            ack_timeout_seconds: ack.unwrap_or(policy.ack_timeout_seconds),
            run_timeout_seconds: run.unwrap_or(policy.run_timeout_seconds),
            renew_on_progress: trigger == Trigger::Claim
                || profile.renew_on_progress.unwrap_or(profile.delivery == Delivery::Pull),
            overrides,
            outage_seconds: 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct HandoffTerms {
    pub task_id: String,
    pub acknowledge_by: Timestamp,
    /// The contract's deadline. The attempt times out one run limit later.
    pub due: Timestamp,
}

/// What the next agent is told of an attempt that did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Attempt {
    pub assignment_id: AssignmentId,
    pub agent: String,
    pub agent_id: PrincipalId,
    pub status: AssignmentStatus,
    pub started: bool,
    pub notes: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Update {
    pub message: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Escalation {
    pub reason: String,
    pub by: Option<Principal>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LateResult {
    pub success: bool,
    pub summary: String,
    pub at: Timestamp,
    pub accepted_by: Option<Principal>,
}

impl Assignment {
    /// The first line of its description, to name it by.
    pub fn headline(&self) -> String {
        crate::limits::headline(&self.description)
    }

    /// False for a person's claim.
    pub fn is_an_agents(&self) -> bool {
        self.chain.agents.last().is_none_or(|worker| worker.kind == PrincipalKind::Agent)
    }

    /// How it ended, in a line.
    pub fn outcome(&self) -> String {
        format!("{}: {}. {}", self.agent, self.status.label(), self.result.as_deref().unwrap_or_default())
    }

    /// Those that are open, oldest first.
    pub fn escalations(&self) -> impl Iterator<Item = &Escalation> {
        self.earlier_escalations.iter().chain(&self.escalation)
    }

    /// Whether its agent took it up and has not said what it cost. Tokens are never free, so a cost of 0 beside them
    /// says only that the agent does not know.
    pub fn ran_unreported(&self) -> bool {
        self.accepted_at.is_some() && self.cost_cents.is_none_or(|cents| cents == 0 && self.tokens > Some(0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AssignmentFilter {
    /// An agent, or `me`.
    pub agent: Option<PrincipalRef>,
    /// One status, or several with commas between.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>))]
    pub status: Option<AnyOf<AssignmentStatus>>,
    pub ticket: Option<TicketRef>,
    pub channel: Option<ChannelRef>,
    /// Whether it has an escalation that nobody has resolved.
    pub escalated: Option<bool>,
    /// The `root` of a chain, for all the work that grew from one request.
    pub root: Option<ChainId>,
    /// Whether it waits for its ticket to be ready, so that its agent cannot take it up yet.
    pub waiting: Option<bool>,
}

impl AssignmentFilter {
    pub fn active() -> Self {
        Self { status: Some(AnyOf(AssignmentStatus::ACTIVE.into())), ..Self::default() }
    }
}
