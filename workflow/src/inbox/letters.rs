//! Writing notices and decisions, and delivering them.

use baton_domain::{
    assignments::{Assignment, Chain},
    audit::{Change, EventKind, Field},
    channels::ChannelTag,
    delegation::Approval,
    handoffs::Handoff,
    ids::{ApprovalId, AssignmentId, PrincipalId, RunId, TicketId},
    inbox::{InboxItem, InboxKind},
    limits,
    members::{Principal, Via},
    pipelines::Run,
    tickets::Ticket,
};
use uuid::Uuid;

use crate::{Result, audit::Entry, secrets::new_id, store::Json, transaction::Writer};

/// An inbox item that has yet to be given its recipient.
pub(crate) struct Letter {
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
}

impl Letter {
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

    pub fn about(self, about: impl Into<Uuid>) -> Self {
        Self { about: about.into(), ..self }
    }
}

impl Writer {
    /// Sends a notice about the event just recorded. Nobody is told of what they did themselves.
    pub async fn notify(&mut self, recipient: PrincipalId, letter: Letter) -> Result<()> {
        // An undo gives back what they had, and they were told of that before.
        let is_old =
            self.actor.via == Via::Undo && matches!(letter.kind, InboxKind::Assigned | InboxKind::ReviewRequested);
        if is_old || self.actor.id() == Some(recipient) { Ok(()) } else { self.deliver(recipient, letter).await }
    }

    /// Puts a decision to the person responsible for the chain, and returns who that is.
    pub async fn ask(&mut self, chain: &Chain, letter: Letter) -> Result<PrincipalId> {
        let person = self.responsible_for(chain).await?;
        self.ask_person(&person, letter).await.map(|()| person.id)
    }

    /// It takes the place of an earlier decision of its kind about the same thing. An escalation never does: each is
    /// a question of its own.
    pub async fn ask_person(&mut self, person: &Principal, letter: Letter) -> Result<()> {
        if letter.kind != InboxKind::Escalation {
            self.settle(letter.about, &[letter.kind]).await?;
        }
        let asked = Entry::anywhere(EventKind::DecisionRequested, letter.channel.as_ref(), &letter.subject)
            .under(letter.assignment)
            .changes([Change::added(Field::Recipient, person), Change::added(Field::Decision, letter.kind)])
            .note(Some(letter.kind.label().into()));
        self.as_baton().record(asked).await?;
        self.trace.tickets.extend(letter.ticket);
        self.deliver(person.id, letter).await
    }

    async fn deliver(&mut self, recipient: PrincipalId, letter: Letter) -> Result<()> {
        let item = InboxItem {
            id: new_id(),
            kind: letter.kind,
            decision: letter.kind.is_decision(),
            subject: letter.subject,
            text: letter.text,
            from: self.actor.name().to_owned(),
            ticket: letter.channel.as_ref().filter(|it| it.ticket_id.is_some()).map(|it| it.name.clone()),
            channel: letter.channel,
            assignment_id: letter.assignment,
            approval_id: letter.approval,
            task_id: letter.task_id,
            run_id: letter.run,
            step: letter.step,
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
            about_id: letter.about,
            ticket_id: letter.ticket,
            read: false,
            record: Json(&item),
        };
        self.db.execute(row.insert_into("inbox")).await.map(drop)
    }
}
