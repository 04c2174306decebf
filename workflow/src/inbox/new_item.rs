//! An inbox item before it is delivered.

use baton_domain::assignments::Assignment;
use baton_domain::channels::{ChannelTag, Message};
use baton_domain::delegation::Approval;
use baton_domain::handoffs::Handoff;
use baton_domain::ids::{ApprovalId, AssignmentId, MessageId, PlanId, ProjectId, RunId, TicketId};
use baton_domain::inbox::InboxKind;
use baton_domain::limits;
use baton_domain::pipelines::Run;
use baton_domain::plans::Plan;
use baton_domain::tickets::Ticket;
use uuid::Uuid;

/// An inbox item that has yet to be given its recipient.
#[derive(Clone)]
pub(crate) struct NewInboxItem {
    pub kind: InboxKind,
    pub(super) channel: Option<ChannelTag>,
    pub(super) subject: String,
    pub(super) text: String,
    /// Who caused it, if that is not the actor.
    pub(super) from: Option<String>,
    /// What settles it, if it is a decision.
    pub(super) about: Uuid,
    pub(super) ticket: Option<TicketId>,
    pub(super) assignment: Option<AssignmentId>,
    pub(super) approval: Option<ApprovalId>,
    pub(super) task_id: Option<String>,
    pub(super) run: Option<RunId>,
    pub(super) step: Option<usize>,
    pub(super) message: Option<MessageId>,
    pub(super) plan: Option<PlanId>,
    /// The event that brought it, if that is not the latest.
    pub(super) seq: Option<i64>,
    /// The projects that it tells of, wherever its channel is. Its reader must see them.
    pub(super) projects: Vec<ProjectId>,
}

impl NewInboxItem {
    pub fn new(kind: InboxKind, channel: Option<&ChannelTag>, subject: String, about: Uuid, text: &str) -> Self {
        let (text, ticket) =
            (limits::clipped(text, limits::SUMMARY_CHARS), channel.and_then(|channel| channel.ticket_id));
        Self {
            kind,
            channel: channel.cloned(),
            subject,
            text,
            from: None,
            about,
            ticket,
            assignment: None,
            approval: None,
            task_id: None,
            run: None,
            step: None,
            message: None,
            plan: None,
            seq: None,
            projects: Vec::new(),
        }
    }

    pub fn in_channel(kind: InboxKind, channel: &ChannelTag, text: &str) -> Self {
        Self::new(kind, Some(channel), channel.to_string(), channel.id.into(), text)
    }

    pub fn on_message(kind: InboxKind, channel: &ChannelTag, message: &Message) -> Self {
        Self { message: Some(message.id), ..Self::in_channel(kind, channel, &message.content) }
    }

    pub fn on_plan(kind: InboxKind, plan: &Plan, text: &str) -> Self {
        let (channel, subject) = (plan.ticket.as_ref().map(ChannelTag::from), format!("The plan for {}", plan.name()));
        Self { plan: Some(plan.id), ticket: None, ..Self::new(kind, channel.as_ref(), subject, plan.id.into(), text) }
            .within(plan.project.iter().map(|project| project.id).collect())
    }

    pub fn on_approval(kind: InboxKind, approval: &Approval, text: &str) -> Self {
        let subject = format!("A change by {}", approval.agent.name);
        Self {
            approval: Some(approval.id),
            ..Self::new(kind, approval.channel.as_ref(), subject, approval.id.into(), text)
        }
    }

    pub fn on_handoff(kind: InboxKind, handoff: &Handoff, text: &str) -> Self {
        Self {
            subject: limits::headline(&handoff.contract.task),
            assignment: Some(handoff.assignment_id),
            task_id: Some(handoff.contract.task_id.clone()),
            ..Self::in_channel(kind, &handoff.channel(), text)
        }
    }

    pub fn on_run(kind: InboxKind, run: &Run, text: &str) -> Self {
        Self {
            run: Some(run.id),
            step: Some(run.position() + 1),
            ..Self::new(kind, Some(&run.channel()), run.name.clone(), run.id.into(), text)
        }
    }

    pub fn on_ticket(kind: InboxKind, ticket: &Ticket, text: &str) -> Self {
        Self { subject: ticket.title.clone(), ..Self::in_channel(kind, &ticket.into(), text) }
    }

    pub fn on_assignment(kind: InboxKind, assignment: &Assignment, text: &str) -> Self {
        Self {
            subject: assignment.headline(),
            about: assignment.id.into(),
            ticket: assignment.ticket_id,
            assignment: Some(assignment.id),
            ..Self::in_channel(kind, &assignment.channel, text)
        }
    }

    pub fn on_result(kind: InboxKind, ticket: &Ticket, run: &Assignment) -> Self {
        let obstacle = run.change.as_ref().and_then(|change| change.obstacle.as_deref());
        let result = obstacle.or(run.achievement()).unwrap_or_default();
        Self { subject: ticket.title.clone(), from: Some(run.agent.clone()), ..Self::on_assignment(kind, run, result) }
    }

    pub fn caused_by(self, name: &str, seq: i64) -> Self {
        Self { from: Some(name.to_owned()), seq: Some(seq), ..self }
    }

    pub fn within(self, projects: Vec<ProjectId>) -> Self {
        Self { projects, ..self }
    }

    pub fn about(self, about: impl Into<Uuid>) -> Self {
        Self { about: about.into(), ..self }
    }
}
