//! Starting work: assigning, dispatching a ticket, and claiming one.

use baton_domain::agents::Delivery;
use baton_domain::assignments::{
    Assign, Assignment, AssignmentStatus, Attempt, Chain, ClaimTicket, HandoffTerms, Overrides, TimeLimits, Trigger,
    check_claim,
};
use baton_domain::audit::EventKind;
use baton_domain::channels::ChannelTag;
use baton_domain::delegation::{Cleared, Proposal};
use baton_domain::inbox::InboxKind;
use baton_domain::members::{Actor, Principal, PrincipalKind};
use baton_domain::pipelines::RunTag;
use baton_domain::tickets::Ticket;
use baton_domain::{Refusal, limits};

use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::secrets::new_id;
use crate::tickets::Grounds;

/// What an assignment is to be, beside who does it and in which chain.
pub(crate) struct Work {
    pub channel: ChannelTag,
    /// Whether it works on the channel's ticket, and moves it.
    pub on_ticket: bool,
    pub description: String,
    pub trigger: Trigger,
    pub assigned_by: Option<Principal>,
    pub overrides: Overrides,
    pub handoff: Option<HandoffTerms>,
    pub pipeline: Option<RunTag>,
    pub earlier_attempts: Vec<Attempt>,
}

impl Work {
    pub fn in_channel(channel: ChannelTag, description: String, trigger: Trigger, by: &Actor) -> Self {
        let (assigned_by, overrides) = (by.principal.clone(), Overrides::default());
        Self {
            channel,
            on_ticket: false,
            description,
            trigger,
            assigned_by,
            overrides,
            handoff: None,
            pipeline: None,
            earlier_attempts: Vec::new(),
        }
    }

    pub fn on_ticket(ticket: &Ticket, trigger: Trigger, by: &Actor) -> Self {
        Self { on_ticket: true, ..Self::in_channel(ticket.into(), ticket.title.clone(), trigger, by) }
    }
}

impl Handle for Assign {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        writer.assign(self, Trigger::Dispatch).await
    }
}

impl Handle for ClaimTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        writer.actor.check_own_token()?;
        let (ticket, claimer) = (writer.ticket(&self.ticket).await?, writer.principal(&"me".into()).await?);
        let readiness = writer.readiness(&ticket).await?;
        check_claim(&ticket, &readiness, &claimer)?;
        let agent = writer.worker(claimer.id).await?.ok_or_else(|| Refusal::not_found("member", claimer.id))?;

        // A ticket that an agent made stays in its chain, so making work and claiming it sheds no depth.
        let recorded = writer.recorded_chain(Some(ticket.id), Chain::taken_up_by).await?;
        let chain = recorded.unwrap_or_else(|| writer.fresh_chain().extended(claimer.clone()));
        let work = Work::on_ticket(&ticket, Trigger::Claim, &writer.actor);
        let also_from = ticket.created_by.clone().filter(|author| author.kind == PrincipalKind::Human);
        let cleared =
            writer.clear(Proposal { is_claim: true, also_from, ..Proposal::new(agent, chain, &work.channel) }).await?;

        // Taking the ticket is part of the run, and is undone with it.
        let assignment = writer.start(cleared, work).await?;
        let ticket = writer.ticket(&ticket.id.into()).await?;
        let mut claimed = ticket.clone();
        claimed.set_assignee(Some(claimer));
        writer.update_ticket_on(Grounds::under(assignment.id), &ticket, claimed).await?;
        writer.accept(assignment).await
    }
}

impl Writer {
    pub async fn assign(&mut self, assign: Assign, trigger: Trigger) -> Result<Assignment> {
        let agent = self.agent(&assign.agent).await?;
        let asked = limits::optional_prose("description", assign.description.as_deref())?;
        let (channel, on_ticket, description) = match (&assign.ticket, &assign.channel_id) {
            (Some(ticket), None) => {
                let ticket = self.ticket(ticket).await?;
                (ChannelTag::from(&ticket), true, asked.unwrap_or(ticket.fields.title))
            }
            (None, Some(channel)) => {
                let channel = self.channel(channel).await?;
                // What an agent assigns in a channel is independent work, also in a ticket's channel.
                let on_ticket = channel.ticket_id.is_some() && !self.actor.is_automation();
                (channel, on_ticket, limits::required_prose("description", &asked.unwrap_or_default())?)
            }
            _ => return Err(Refusal::invalid("Say where the work is: give either `channel_id` or `ticket`.").into()),
        };
        if let Some(ticket) = channel.ticket_id.filter(|_| on_ticket)
            && let Some(existing) = self.active_on(ticket).await?.into_iter().find(|it| it.agent_id == agent.id)
        {
            return Ok(existing);
        }
        if let Some(ticket) = channel.ticket_id.filter(|_| on_ticket)
            && let Some(handoff) = self.handoff_to_retry(ticket).await?
        {
            return self.retry_handoff(handoff, agent, &assign).await;
        }
        let overrides = Overrides {
            ack_timeout_seconds: limits::time_limit("ack_timeout_seconds", assign.ack_timeout_seconds)?,
            run_timeout_seconds: limits::time_limit("run_timeout_seconds", assign.run_timeout_seconds)?,
        };
        let recorded = self.recorded_chain(channel.ticket_id, Chain::taken_up_by).await?;
        let chain = self.caller_chain(Some(channel.id), recorded).await?.extended(agent.principal());
        let cleared =
            self.clear(Proposal { over_budget: assign.over_budget, ..Proposal::new(agent, chain, &channel) }).await?;
        self.start(
            cleared,
            Work { on_ticket, overrides, ..Work::in_channel(channel, description, trigger, &self.actor) },
        )
        .await
    }

    /// The one place where an assignment is made.
    pub async fn start(&mut self, cleared: Cleared, work: Work) -> Result<Assignment> {
        let Cleared { agent, chain, policy, .. } = cleared;
        let Work {
            channel,
            on_ticket,
            description,
            trigger,
            assigned_by,
            overrides,
            handoff,
            pipeline,
            earlier_attempts,
        } = work;
        let ticket_id = channel.ticket_id.filter(|_| on_ticket);
        let mut assignment = Assignment {
            id: new_id(),
            status: AssignmentStatus::Queued,
            agent: agent.name.clone(),
            agent_id: agent.id,
            description,
            channel_id: channel.id,
            ticket: ticket_id.map(|_| channel.name.clone()),
            ticket_id,
            channel,
            trigger,
            assigned_by,
            chain,
            earlier_attempts,
            limits: TimeLimits::new(overrides, &agent, &policy, trigger),
            handoff,
            pipeline,
            created_at: self.now,
            dispatched_at: None,
            accepted_at: None,
            finished_at: None,
            deadline: None,
            last_update: None,
            result: None,
            escalation: None,
            earlier_escalations: Vec::new(),
            late_result: None,
            cost_cents: None,
            tokens: None,
            closed_ticket: false,
            interrupted: false,
        };
        assignment.enqueue(self.now);
        let created = Entry::on_assignment(EventKind::AssignmentCreated, &assignment).note(Some(assignment.headline()));
        let seq = self.record(created).await?;
        if trigger != Trigger::Claim
            && agent.profile.delivery == Delivery::Push
            && agent.has_room(self.busy(&agent).await?)
        {
            self.send(&mut assignment).await?;
        }
        self.insert_assignment(&assignment, seq).await?;

        self.listen(assignment.channel_id, agent.id).await?;
        if let Some(ticket) = ticket_id {
            self.watch(ticket, &assignment.chain).await?;
            self.settle_on_ticket(ticket, &[InboxKind::Returned, InboxKind::Unattended, InboxKind::HandoffFailed])
                .await?;
        } else {
            self.take_over_returned(&assignment).await?;
        }
        if !self.actor.is_human() && trigger != Trigger::Claim {
            self.count_hop(&assignment.channel, &assignment.chain, &policy).await?;
        }
        Ok(assignment)
    }
}
