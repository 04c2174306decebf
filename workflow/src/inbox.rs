//! Delivering notices and decisions, and reading and clearing an inbox.

use baton_domain::{
    Refusal,
    assignments::{Assignment, Chain},
    audit::{Change, EventKind, Field},
    channels::ChannelTag,
    delegation::Approval,
    handoffs::Handoff,
    ids::{ApprovalId, AssignmentId, PrincipalId, RunId, TicketId},
    inbox::{Dismiss, InboxCounts, InboxItem, InboxKind, MarkRead},
    limits,
    members::{Actor, Principal},
    page::{Page, Paging, Pair},
    pipelines::Run,
    tickets::Ticket,
};
use uuid::Uuid;

use crate::{
    Baton, Result,
    audit::Entry,
    execute::Handle,
    secrets::new_id,
    store::{Json, Sql},
    transaction::Writer,
};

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
        Self { run: Some(run.id), ..Self::new(kind, Some(&run.channel()), run.name.clone(), run.id.into(), text) }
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

load_fields!(InboxCounts { unread, decisions });

impl Baton {
    /// What waits for the caller: decisions and then notices, each newest first.
    pub async fn inbox(&self, actor: &Actor, paging: &Paging) -> Result<Page<InboxItem>> {
        let (size, Pair(decision, seq)) = (paging.size()?, paging.position()?.unwrap_or(Pair(2, 0)));
        let query = sql!(
            "SELECT seq, read, record FROM inbox WHERE ? AND (decision, seq) < (?, ?) ORDER BY decision DESC, seq DESC LIMIT ?",
            own(actor),
            decision,
            seq,
            size + 1
        );
        let rows: Vec<(i64, bool, Json<InboxItem>)> = self.pools().read().await?.all(query).await?;
        let page = Page::cut(rows, size, |(seq, _, Json(item))| Pair(item.decision.into(), *seq));
        Ok(page.map(|(_, read, Json(item))| InboxItem { read, ..item }))
    }

    pub async fn inbox_counts(&self, actor: &Actor) -> Result<InboxCounts> {
        let count = |condition| sql!("(SELECT COUNT(*) FROM inbox WHERE ? AND ?)", own(actor), condition);
        let (notices, decisions) = (count(sql!("read = 0 AND decision = 0")), count(sql!("decision = 1")));
        self.pools().read().await?.one(sql!("SELECT ? + ?, ?", notices, decisions, decisions)).await
    }
}

fn own(actor: &Actor) -> Sql {
    sql!("workspace_id = ? AND recipient_id = ?", actor.workspace.id, actor.id())
}

impl Writer {
    /// Sends a notice about the event just recorded. Nobody is told of what they did themselves.
    pub async fn notify(&mut self, recipient: PrincipalId, letter: Letter) -> Result<()> {
        if self.actor.id() == Some(recipient) { Ok(()) } else { self.deliver(recipient, letter).await }
    }

    /// Puts a decision to the person responsible for the chain, and returns who that is.
    pub async fn ask(&mut self, chain: &Chain, letter: Letter) -> Result<PrincipalId> {
        let person = self.responsible_for(chain).await?;
        self.ask_person(&person, letter).await.map(|()| person.id)
    }

    /// It takes the place of an earlier decision of its kind about the same thing.
    pub async fn ask_person(&mut self, person: &Principal, letter: Letter) -> Result<()> {
        self.settle(letter.about, &[letter.kind]).await?;
        let asked = Entry::anywhere(EventKind::DecisionRequested, letter.channel.as_ref(), &letter.subject)
            .under(letter.assignment)
            .changes([Change::added(Field::Recipient, person), Change::added(Field::Decision, letter.kind)])
            .note(Some(letter.kind.label().into()));
        self.as_baton().record(asked).await?;
        self.trace.tickets.extend(letter.ticket);
        self.deliver(person.id, letter).await
    }

    /// Whether the actor has a decision about this.
    pub async fn is_asked_about(&mut self, about: impl Into<Uuid>) -> Result<bool> {
        let items = sql!("inbox WHERE ? AND about_id = ? AND decision = 1", own(&self.actor), about.into());
        self.db.exists(items).await
    }

    pub async fn settle(&mut self, about: impl Into<Uuid>, kinds: &[InboxKind]) -> Result<()> {
        let condition = sql!("about_id = ? AND kind IN ?", about.into(), kinds);
        self.remove_items(condition).await.map(drop)
    }

    pub async fn settle_on_ticket(&mut self, ticket: TicketId, kinds: &[InboxKind]) -> Result<()> {
        self.remove_items(sql!("ticket_id = ? AND kind IN ?", ticket, kinds)).await.map(drop)
    }

    /// Someone can no longer decide, so their decisions pass to the coordinator.
    pub async fn pass_on_decisions(&mut self, from: PrincipalId) -> Result<()> {
        let coordinator = self.coordinator().await?.id;
        let update = sql!(
            "UPDATE inbox SET recipient_id = ?, read = 0 WHERE workspace_id = ? AND recipient_id = ? AND decision = 1",
            coordinator,
            self.workspace,
            from
        );
        self.db.execute(update).await.map(drop)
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

    /// A ticket that leaves an inbox may need a timer in its place.
    async fn remove_items(&mut self, condition: Sql) -> Result<Vec<InboxItem>> {
        let delete = sql!(
            "DELETE FROM inbox WHERE workspace_id = ? AND ? RETURNING ticket_id, record",
            self.workspace,
            condition
        );
        let removed: Vec<(Option<TicketId>, Json<InboxItem>)> = self.db.all(delete).await?;
        self.trace.tickets.extend(removed.iter().filter_map(|(ticket, _)| *ticket));
        Ok(removed.into_iter().map(|(_, Json(item))| item).collect())
    }
}

impl Handle for MarkRead {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let mut update = sql!("UPDATE inbox SET read = 1 WHERE ?", own(&writer.actor));
        update.and(self.item.map_or(sql!("read = 0"), |item| sql!("id = ?", item)));
        match (writer.db.execute(update).await?, self.item) {
            (0, Some(item)) => Err(Refusal::not_found("inbox item", item).into()),
            _ => Ok(()),
        }
    }
}

impl Handle for Dismiss {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let removed =
            writer.remove_items(sql!("id = ? AND recipient_id = ?", self.item, writer.actor.id())).await?.pop();
        let item = removed.ok_or_else(|| Refusal::not_found("inbox item", self.item))?;
        if item.decision {
            writer.actor.authorize(baton_domain::members::Access::HumanContributor)?;
            item.kind.check_dismissal()?;
            if let (InboxKind::Waiting, Some(id)) = (item.kind, item.assignment_id) {
                writer.wait_longer(id).await?;
            }
            let dismissed = Entry::anywhere(EventKind::DecisionDismissed, item.channel.as_ref(), &item.subject)
                .under(item.assignment_id);
            writer.record(dismissed.note(Some(item.kind.label().into()))).await?;
        }
        Ok(())
    }
}
