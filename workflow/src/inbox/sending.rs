//! Writing notices and decisions, and delivering them.

use baton_domain::assignments::{Assignment, Chain};
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::channels::ChannelTag;
use baton_domain::delegation::Approval;
use baton_domain::handoffs::Handoff;
use baton_domain::ids::{ApprovalId, AssignmentId, PrincipalId, ProjectId, RunId, TicketId};
use baton_domain::inbox::{InboxItem, InboxKind};
use baton_domain::limits;
use baton_domain::members::{Principal, Via};
use baton_domain::pipelines::Run;
use baton_domain::tickets::Ticket;
use uuid::Uuid;

use crate::Result;
use crate::audit::Entry;
use crate::command::Writer;
use crate::secrets::new_id;
use crate::store::Json;

/// An inbox item that has yet to be given its recipient.
pub(crate) struct NewInboxItem {
    kind: InboxKind,
    channel: Option<ChannelTag>,
    subject: String,
    text: String,
    /// What settles it, if it is a decision.
    about: Uuid,
    ticket: Option<TicketId>,
    assignment: Option<AssignmentId>,
    approval: Option<ApprovalId>,
    task_id: Option<String>,
    run: Option<RunId>,
    step: Option<usize>,
    /// The private projects that it tells of, wherever its channel is.
    private: Vec<ProjectId>,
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
            about,
            ticket,
            assignment: None,
            approval: None,
            task_id: None,
            run: None,
            step: None,
            private: Vec::new(),
        }
    }

    pub fn in_channel(kind: InboxKind, channel: &ChannelTag, text: &str) -> Self {
        Self::new(kind, Some(channel), channel.to_string(), channel.id.into(), text)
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

    pub fn within(self, private: Vec<ProjectId>) -> Self {
        Self { private, ..self }
    }

    pub fn about(self, about: impl Into<Uuid>) -> Self {
        Self { about: about.into(), ..self }
    }
}

impl Writer {
    /// Sends a notice about the event just recorded. Nobody is told of what they did themselves.
    pub async fn notify(&mut self, recipient: PrincipalId, news: NewInboxItem) -> Result<()> {
        // An undo gives back what they had, and they were told of that before.
        let is_old =
            self.actor.via == Via::Undo && matches!(news.kind, InboxKind::Assigned | InboxKind::ReviewRequested);
        if is_old || self.actor.id() == Some(recipient) { Ok(()) } else { self.deliver(recipient, news).await }
    }

    /// Puts a decision to the person responsible for the chain, and returns who that is.
    pub async fn ask(&mut self, chain: &Chain, news: NewInboxItem) -> Result<PrincipalId> {
        let person = self.seeing_all().responsible_for(chain).await?;
        self.ask_person(&person, news).await
    }

    /// It takes the place of an earlier decision of its kind about the same thing. An escalation never does: each is
    /// a question of its own.
    pub async fn ask_person(&mut self, person: &Principal, news: NewInboxItem) -> Result<PrincipalId> {
        let place = self.place_of(news.channel.as_ref().map(|channel| channel.id)).await?;
        let person = &self.seeing_all().one_who_sees(person, place, &news.private).await?;
        if news.kind != InboxKind::Escalation {
            self.settle(news.about, &[news.kind]).await?;
        }
        let asked = Entry::anywhere(EventKind::DecisionRequested, news.channel.as_ref(), &news.subject)
            .under(news.assignment)
            .or_project(news.private.first().copied())
            .changes([Change::added(Field::Recipient, person), Change::added(Field::Decision, news.kind)])
            .note(Some(news.kind.label().into()));
        self.as_baton().record(asked).await?;
        self.trace.tickets.extend(news.ticket);
        self.deliver(person.id, news).await.map(|()| person.id)
    }

    async fn deliver(&mut self, recipient: PrincipalId, news: NewInboxItem) -> Result<()> {
        let item = InboxItem {
            id: new_id(),
            kind: news.kind,
            decision: news.kind.is_decision(),
            subject: news.subject,
            text: news.text,
            from: self.actor.name().to_owned(),
            ticket: news.channel.as_ref().filter(|it| it.ticket_id.is_some()).map(|it| it.name.clone()),
            channel: news.channel,
            assignment_id: news.assignment,
            approval_id: news.approval,
            task_id: news.task_id,
            run_id: news.run,
            step: news.step,
            created_at: self.now,
            read: false,
        };
        let row = columns! {
            id: item.id,
            workspace_id: self.workspace,
            recipient_id: recipient,
            seq: self.counters.head.seq,
            kind: item.kind,
            decision: item.decision,
            about_id: news.about,
            ticket_id: news.ticket, channel_id: item.channel.as_ref().map(|channel| channel.id), project_id: news.private.first(),
            read: false,
            record: Json(&item),
        };
        self.db.execute(row.insert_into("inbox")).await.map(drop)
    }
}
