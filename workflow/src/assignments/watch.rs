//! Keeps the invariant: an unfinished ticket that was dispatched or delegated has a running timer or a place in a
//! person's inbox.
//!
//! An active assignment has one or the other by itself. These checks run at the end of every command that touches a
//! ticket, so no command has to remember them.

use baton_domain::{
    assignments::{Chain, TimerKind, UNATTENDED},
    ids::TicketId,
    inbox::InboxKind,
    tickets::{Status, Ticket},
};

use crate::{
    Result,
    command::{Reader, Writer},
    inbox::NewInboxItem,
    store::Json,
};

/// How an agent closed a ticket without doing it.
pub(super) fn given_up(ticket: &Ticket, agent: &str) -> String {
    let reason = ticket.error_message.as_deref().unwrap_or_default();
    format!("{agent} closed {} as {}. {reason}", ticket.key, ticket.status).trim_end().to_owned()
}

impl Reader {
    /// The chain of the latest work on the ticket, if there has been any.
    async fn watched_for(&mut self, ticket: TicketId) -> Result<Option<Chain>> {
        Ok(self.db.records(sql!("SELECT chain FROM watches WHERE ticket_id = ?", ticket)).await?.pop())
    }
}

impl Writer {
    pub async fn watch(&mut self, ticket: TicketId, chain: &Chain) -> Result<()> {
        self.trace.tickets.insert(ticket);
        let rest = columns! { workspace_id: self.workspace, chain: Json(chain) };
        self.db.execute(columns! { ticket_id: ticket }.upsert_into("watches", rest)).await.map(drop)
    }

    /// The ticket has just been closed or deleted: only the agent that did so works on.
    pub async fn stop_work_on(&mut self, id: TicketId) -> Result<()> {
        let Some(chain) = self.watched_for(id).await? else { return Ok(()) };
        let ticket = self.ticket_even_in_trash(&id.into()).await?;
        let what = if ticket.deleted_at.is_some() { "deleted".into() } else { format!("closed as {}", ticket.status) };
        let reason = format!("{} was {what} by {}.", ticket.key, self.actor.name());
        self.close_handoff_with(&ticket, &reason).await?;
        let mut others = self.active_on(id).await?;
        let closer = self.actor.id().filter(|_| ticket.deleted_at.is_none());
        for mut own in others.extract_if(.., |it| Some(it.agent_id) == closer).collect::<Vec<_>>() {
            // A ticket that its agent failed is work that came back, and a person hears of it like any other.
            own.closed_ticket = ticket.status != Status::Failed;
            self.store_assignment(&own).await?;
        }
        self.cancel_each(others, &reason).await?;
        self.settle_on_ticket(
            id,
            &[
                InboxKind::Returned,
                InboxKind::Unattended,
                InboxKind::LateResult,
                InboxKind::HandoffFailed,
                InboxKind::Review,
            ],
        )
        .await?;
        // An agent may call off what it gave. If it closes other work undone, a person decides: here, or as its own
        // run on the ticket ends.
        let is_undone = matches!(ticket.status, Status::Failed | Status::Cancelled) && ticket.deleted_at.is_none();
        let calls_off = ticket.status == Status::Cancelled && chain.delegator().map(|it| it.id) == self.actor.id();
        let is_agents = self.actor.is_automation() && self.trace.approved_by.is_none();
        if is_undone && is_agents && !calls_off && self.active_on(id).await?.is_empty() {
            let text = given_up(&ticket, self.actor.name());
            self.ask(&chain, NewInboxItem::on_ticket(InboxKind::Returned, &ticket, &text)).await?;
        }
        Ok(())
    }

    pub async fn keep_watch(&mut self, id: TicketId) -> Result<()> {
        if self.watched_for(id).await?.is_none() {
            return Ok(());
        }
        let ticket = self.ticket_even_in_trash(&id.into()).await?;
        self.keep_landing(&ticket).await?;
        let in_an_inbox = sql!("@inbox WHERE ticket_id = ? AND decision = ?", id, true);
        let finished = ticket.status.is_terminal() || ticket.deleted_at.is_some();
        let idle = self.active_on(id).await?.is_empty();
        if finished || idle {
            self.review_if_awaited(&ticket).await?;
        }
        if idle && !finished {
            self.keep_review(&ticket).await?;
        }
        let was_dispatched = sql!("@assignments WHERE ticket_id = ?", id);
        if finished || idle && self.db.exists(was_dispatched).await? && self.open_handoff_on(id).await?.is_none() {
            self.release(id).await?;
        }
        if finished || !idle || self.db.exists(in_an_inbox).await? {
            return self.set_timer(TimerKind::Ticket, id, None).await;
        }
        self.start_timer(TimerKind::Ticket, id, self.now + UNATTENDED).await
    }

    /// The ticket's timer has run out.
    pub async fn report_unattended(&mut self, id: TicketId) -> Result<()> {
        let Some(chain) = self.watched_for(id).await? else { return Ok(()) };
        let ticket = self.ticket_even_in_trash(&id.into()).await?;
        if let Some(handoff) = self.open_handoff_on(id).await?
            && let Some(receipt) = &handoff.receipt
        {
            return self
                .ask(&chain, NewInboxItem::on_handoff(InboxKind::Receipt, &handoff, &receipt.result))
                .await
                .map(drop);
        }
        let text =
            format!("Its status is {}, and no agent has been on it for a day.", ticket.status.label().to_lowercase());
        self.ask(&chain, NewInboxItem::on_ticket(InboxKind::Unattended, &ticket, &text)).await.map(drop)
    }
}
