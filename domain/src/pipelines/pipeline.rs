//! What a pipeline is, and which events start it.

use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    audit::{Event, EventKind, Field},
    ids::{ChannelRef, PipelineId, PrincipalRef, ProjectRef, WebhookId},
    members::{Access, Actor, Principal, Via},
    tickets::{Priority, Ticket},
};
use crate::{
    ids::{PrincipalId, ProjectId},
    members::{Member, Role},
    scope::Scope,
};

pub const MOST_PIPELINES: usize = 100;
pub const MOST_STEPS: usize = 20;

vocabulary! {
    pub enum PipelineTrigger("trigger") {
        TicketAssigned = "TicketAssigned",
        TicketCompleted = "TicketCompleted",
        TicketFailed = "TicketFailed",
        TicketCancelled = "TicketCancelled",
    }
}

impl PipelineTrigger {
    pub const fn kind(self) -> EventKind {
        match self {
            Self::TicketAssigned => EventKind::TicketAssigned,
            Self::TicketCompleted => EventKind::TicketCompleted,
            Self::TicketFailed => EventKind::TicketFailed,
            Self::TicketCancelled => EventKind::TicketCancelled,
        }
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::TicketAssigned => "A ticket is assigned",
            Self::TicketCompleted => "A ticket is completed",
            Self::TicketFailed => "A ticket fails",
            Self::TicketCancelled => "A ticket is cancelled",
        }
    }
}

/// What it refers to can be given by name, and is stored and returned by id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Pipeline {
    pub id: PipelineId,
    #[serde(default = "crate::versions::first")]
    pub version: i64,
    pub name: String,
    /// Who made it, and is told when a run fails.
    pub owner: Principal,
    pub enabled: bool,
    pub trigger: PipelineTrigger,
    pub filter: PipelineFilter,
    pub steps: Vec<Step>,
}

/// A ticket must meet all that is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PipelineFilter {
    pub project: Option<ProjectRef>,
    pub label: Option<String>,
    pub priority: Option<Priority>,
    pub assignee: Option<PrincipalRef>,
}

/// Each step's text is a template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Gives an agent work in the ticket's channel, and waits for its result. The work does not move the ticket.
    Dispatch { agent: PrincipalRef, description: String },
    /// Posts in a channel or, with none, on the ticket.
    Message { content: String, channel: Option<ChannelRef> },
    /// Sends one of the workspace's webhooks a `PipelineCalled` event, and waits until it is delivered.
    Webhook {
        webhook: WebhookId,
        #[serde(default)]
        text: String,
    },
    /// Waits for a person: the pipeline's owner, unless another is named.
    Approval { text: String, approver: Option<PrincipalRef> },
}

impl Step {
    pub fn text(&self) -> &str {
        match self {
            Self::Dispatch { description: text, .. }
            | Self::Message { content: text, .. }
            | Self::Webhook { text, .. }
            | Self::Approval { text, .. } => text,
        }
    }
}

impl Pipeline {
    /// The project that it is narrowed to, with which it is seen or hidden.
    pub fn project(&self) -> Option<ProjectId> {
        self.filter.project.as_ref()?.id()
    }

    /// A pipeline sees what its owner sees.
    pub fn starts_for(&self, event: &Event, ticket: &Ticket, owners: &Scope) -> bool {
        ticket.deleted_at.is_none() && owners.sees(ticket.into()) && self.filter.admits(event, ticket)
    }
    /// History that is brought in or taken back is no news.
    pub fn hears(&self, event: &Event) -> bool {
        event.kind == self.trigger.kind() && !matches!(event.via, Via::Import | Via::Undo)
    }
}

impl PipelineFilter {
    fn admits(&self, event: &Event, ticket: &Ticket) -> bool {
        let Self { project, label, priority, assignee } = self;
        // The ticket may have been passed on again since.
        let owner = event.after::<Principal>(Field::Assignee).or_else(|| ticket.assignee.clone());
        project.as_ref().is_none_or(|project| project.id() == ticket.project.as_ref().map(|it| it.id))
            && label.as_ref().is_none_or(|label| ticket.labels.iter().any(|it| crate::labels::is_same_label(it, label)))
            && priority.is_none_or(|priority| priority == ticket.priority)
            && assignee.as_ref().is_none_or(|assignee| assignee.id() == owner.map(|it| it.id))
    }
}

pub fn check_approver(member: &Member) -> Result<(), Refusal> {
    match member.can_decide() {
        true => Ok(()),
        false => {
            Err(Refusal::invalid(format!("{} cannot approve: that is for a person with the member role.", member.name)))
        }
    }
}

/// A pipeline and its runs are their owner's to change, or an admin's.
pub fn keeps(owner: &Principal, person: Option<PrincipalId>, role: Role) -> bool {
    role.allows(Access::Admin) || role.allows(Access::Contributor) && person == Some(owner.id)
}

pub fn check_keeper(actor: &Actor, owner: &Principal) -> Result<(), Refusal> {
    match keeps(owner, actor.id(), actor.role) {
        true => Ok(()),
        false => {
            Err(Refusal::forbidden(format!("Only {}, who owns the pipeline, or an admin can do this.", owner.name)))
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreatePipeline {
    pub name: String,
    pub trigger: PipelineTrigger,
    pub filter: Option<PipelineFilter>,
    pub steps: Vec<Step>,
    /// True by default.
    pub enabled: Option<bool>,
}

impl From<CreatePipeline> for PipelinePatch {
    fn from(CreatePipeline { name, trigger, filter, steps, enabled }: CreatePipeline) -> Self {
        Self { expected_version: None, name: Some(name), trigger: Some(trigger), filter, steps: Some(steps), enabled }
    }
}

/// What is left out stays as it is. Runs under way keep the steps that they started with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PipelinePatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    pub name: Option<String>,
    pub trigger: Option<PipelineTrigger>,
    /// Replaces the whole filter.
    pub filter: Option<PipelineFilter>,
    pub steps: Option<Vec<Step>>,
    pub enabled: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditPipeline {
    pub pipeline: PipelineId,
    pub patch: PipelinePatch,
}

/// Cancels its unfinished runs. All of its runs stay on record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeletePipeline {
    pub pipeline: PipelineId,
}

/// Starts the runs and queues the deliveries for the next stretch of the log. Answers whether there is more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowLog;
