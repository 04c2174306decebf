//! Delegated tickets: making them, and what their end means for the parent and the delegator.

use baton_domain::assignments::{Assignment, AssignmentStatus, Chain, Trigger};
use baton_domain::channels::ChannelTag;
use baton_domain::delegation::{Cleared, Delegate, DelegateTicket, Delegated, Proposal};
use baton_domain::ids::TicketId;
use baton_domain::members::PrincipalKind;
use baton_domain::page::Paging;
use baton_domain::tickets::{CreateTicket, OriginKind, Status, Ticket};

use crate::Result;
use crate::assignments::Work;
use crate::command::{Handle, Writer};

impl Handle for Delegate {
    async fn handle(self, writer: &mut Writer) -> Result<Delegated> {
        let (ticket, cleared) = writer.delegate(self).await?;
        let assignment = writer.start(cleared, Work::on_ticket(&ticket, Trigger::Delegation, &writer.actor)).await?;
        Ok(Delegated { ticket, assignment })
    }
}

impl Handle for DelegateTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        writer.delegate(self.0).await.map(|(ticket, _)| ticket)
    }
}

impl Writer {
    /// Passes the guards, and makes the delegate's ticket with its chain, budget and reservation.
    pub async fn delegate(&mut self, delegate: Delegate) -> Result<(Ticket, Cleared)> {
        let Delegate { agent, title, description, parent, priority, budget_cents } = delegate;
        let agent = self.agent(&agent).await?;
        let above = match &parent {
            Some(parent) => Some(self.ticket(parent).await?),
            None => None,
        };
        let origin = above.as_ref().map(ChannelTag::from).or_else(|| self.trace.current_channel());
        let chain = self.chain_below(above.as_ref().map(|parent| parent.id)).await?.extended(agent.principal());
        let mut cleared = self.clear(Proposal { budget_cents, ..Proposal::new(agent, chain, origin.as_ref()) }).await?;

        let mut ticket = self.draft_ticket();

        let assignee = Some(cleared.agent.id.into());
        let fields = CreateTicket { description, priority, parent, assignee, ..CreateTicket::titled(title) };
        self.fill_new_ticket(fields, &mut ticket).await?;
        ticket.origin_kind = OriginKind::AgentDelegation;
        ticket.channel_id = origin.map(|channel| channel.id);
        ticket.delegated_by = self.actor.principal.clone();
        ticket.delegation_depth = cleared.chain.depth() as i64;
        ticket.delegation_root =
            Some(above.map_or(ticket.key.clone(), |parent| parent.delegation_root.unwrap_or(parent.key)));
        ticket.budget_cents = budget_cents;
        self.insert_ticket(&ticket).await?;
        self.trace.touch(ticket.channel_id);

        if let Some(cents) = budget_cents {
            self.reserve(ticket.id, cents, &cleared.chain).await?;
        }
        cleared.chain = cleared.chain.billing([ticket.id]);
        self.record_chain(ticket.id, &cleared.chain).await?;
        self.watch(ticket.id, &cleared.chain).await?;
        Ok((ticket, cleared))
    }

    /// Mentions the agent that delegated a ticket, where it was working when it did so.
    pub async fn tell_delegator(&mut self, work: &Assignment, text: &str) -> Result<()> {
        let is_another_agent =
            |it: &&baton_domain::members::Principal| it.kind == PrincipalKind::Agent && Some(it.id) != self.actor.id();
        let Some(delegator) = work.chain.delegator().filter(is_another_agent) else { return Ok(()) };
        let channel = match work.chain.parent {
            Some(parent) => self.assignment(parent).await?.channel,
            None => work.channel.clone(),
        };
        // What comes of private work stays with those who see it.
        let home = self.private_home_of(Some(work.channel_id)).await?;
        let may_say = home.is_none() || home == self.private_home_of(Some(channel.id)).await?;
        self.tell(delegator, if may_say { &channel } else { &work.channel }, &work.chain, text).await
    }

    /// Whether any ticket that was delegated below this one is still being worked on, or has yet to be.
    pub async fn awaits_delegates(&mut self, parent: TicketId) -> Result<bool> {
        let runs = "SELECT 1 FROM @assignments WHERE ticket_id = t.id";
        let children = sql!(
            "@tickets t WHERE t.parent_id = ? AND t.deleted_at IS NULL AND t.origin_kind = ?
             AND t.status NOT IN ? AND (t.status = ? OR NOT EXISTS ({runs}) OR EXISTS ({runs} AND finished_at IS NULL))", parent, OriginKind::AgentDelegation, Status::TERMINAL.as_slice(), Status::InProgress);
        self.db.exists(children).await
    }

    /// A parent whose own work is complete goes to review when its last delegated child ends.
    pub async fn review_if_awaited(&mut self, child: &Ticket) -> Result<()> {
        let Some(parent) = child.parent_id.filter(|_| child.origin_kind == OriginKind::AgentDelegation) else {
            return Ok(());
        };
        let latest = self.latest_assignments(sql!("ticket_id = ?", parent), &Paging::first(1)).await?.items.pop();
        let Some(own_work) = latest.filter(|it| it.status == AssignmentStatus::Completed) else { return Ok(()) };
        let waiting = self.ticket_even_in_trash(&parent.into()).await?.status == Status::InProgress;
        if waiting && self.active_on(parent).await?.is_empty() && !self.awaits_delegates(parent).await? {
            self.move_ticket_of(&own_work, Status::InReview).await?;
        }
        Ok(())
    }

    pub async fn record_chain(&mut self, ticket: TicketId, chain: &Chain) -> Result<()> {
        let row = columns! { ticket_id: ticket, workspace_id: self.workspace, chain: crate::store::Json(chain) };
        self.db.execute(row.insert_into("ticket_chains")).await.map(drop)
    }
}
