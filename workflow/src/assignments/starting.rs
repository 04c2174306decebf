//! Starting work: assigning, dispatching a ticket, claiming one, and an agent's queue.

use baton_domain::{
    Refusal,
    agents::{Agent, Delivery},
    assignments::{
        Assign, Assignment, AssignmentStatus, Attempt, Chain, ClaimTicket, Fuse, Overrides, QUEUE_PATIENCE, TimeLimits,
        Trigger, check_claim,
    },
    audit::EventKind,
    channels::ChannelTag,
    ids::PrincipalId,
    inbox::InboxKind,
    limits,
    members::Principal,
};

use crate::{Result, audit::Entry, execute::Handle, secrets::new_id, transaction::Writer};

/// Work that is about to become an assignment.
pub(crate) struct Work {
    pub agent: Agent,
    pub channel: ChannelTag,
    /// Whether it works on the channel's ticket, and moves it.
    pub on_ticket: bool,
    pub description: String,
    pub trigger: Trigger,
    pub assigned_by: Option<Principal>,
    /// Ends with `agent`.
    pub chain: Chain,
    pub overrides: Overrides,
    pub earlier_attempts: Vec<Attempt>,
}

impl Handle for Assign {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        writer.assign(self, Trigger::Dispatch).await
    }
}

impl Handle for ClaimTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let (ticket, claimer) = (writer.ticket(&self.ticket).await?, writer.principal(&"me".into()).await?);
        let readiness = writer.readiness(&ticket).await?;
        check_claim(&ticket, &readiness, &claimer)?;
        let agent = writer.worker(claimer.id).await?.ok_or_else(|| Refusal::not_found("member", claimer.id))?;

        let mut claimed = ticket.clone();
        claimed.set_assignee(Some(claimer.clone()));
        writer.update_ticket(&ticket, claimed).await?;
        let work = Work {
            agent,
            channel: ChannelTag::from(&ticket),
            on_ticket: true,
            description: ticket.title,
            trigger: Trigger::Claim,
            assigned_by: Some(claimer.clone()),
            chain: writer.caller_chain(ticket.id.into()).await?.retried(claimer),
            overrides: Overrides::default(),
            earlier_attempts: Vec::new(),
        };
        let assignment = writer.start(work).await?;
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
                (ChannelTag::from(&ticket), true, asked.unwrap_or(ticket.title))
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
        let overrides = Overrides {
            ack_timeout_seconds: limits::time_limit("ack_timeout_seconds", assign.ack_timeout_seconds)?,
            run_timeout_seconds: limits::time_limit("run_timeout_seconds", assign.run_timeout_seconds)?,
        };
        let (chain, assigned_by) =
            (self.caller_chain(channel.id).await?.extended(agent.principal()), self.actor.principal.clone());
        let earlier_attempts = Vec::new();
        self.start(Work {
            agent,
            channel,
            on_ticket,
            description,
            trigger,
            assigned_by,
            chain,
            overrides,
            earlier_attempts,
        })
        .await
    }

    /// The one place where an assignment is made. A refusal comes before any write.
    pub async fn start(&mut self, work: Work) -> Result<Assignment> {
        let Work { agent, channel, on_ticket, description, trigger, assigned_by, chain, overrides, earlier_attempts } =
            work;
        let policy = self.policy().await?;
        agent.check_unpaused(&policy)?;
        let is_hop = !self.actor.is_human() && trigger != Trigger::Claim;
        if is_hop && self.loop_is_broken(&channel, &chain).await? {
            return Err(Fuse::refusal(&channel).into());
        }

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
            created_at: self.now,
            accepted_at: None,
            finished_at: None,
            deadline: Some(self.now + QUEUE_PATIENCE),
            last_update: None,
            result: None,
            escalation: None,
            late_result: None,
            cost_cents: None,
            tokens: None,
            closed_ticket: false,
        };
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
            self.settle_on_ticket(ticket, &[InboxKind::Returned, InboxKind::Unattended]).await?;
        }
        if is_hop {
            self.count_hop(&assignment.channel, &assignment.chain, &policy).await?;
        }
        Ok(assignment)
    }

    /// Dispatches as much of an agent's queue as it has room for, oldest first.
    pub async fn dispatch_queued(&mut self, agent: PrincipalId) -> Result<()> {
        let mut active = self.active_of(agent).await?;
        let queue: Vec<_> = active.extract_if(.., |it| it.status == AssignmentStatus::Queued).collect();
        if queue.is_empty() {
            return Ok(());
        }
        let policy = self.policy().await?;
        let takes_pushes = |agent: &Agent| agent.profile.delivery == Delivery::Push && !agent.is_paused(&policy);
        let Some(agent) = self.worker(agent).await?.filter(takes_pushes) else { return Ok(()) };
        for (_, mut assignment) in (active.len()..).zip(queue).take_while(|&(busy, _)| agent.has_room(busy)) {
            self.send(&mut assignment).await?;
            self.store_assignment(&assignment).await?;
            self.settle(assignment.id, &[InboxKind::Waiting]).await?;
        }
        Ok(())
    }

    /// How many assignments take up the agent's room. Not counted for an agent that has no limit.
    pub(super) async fn busy(&mut self, agent: &Agent) -> Result<usize> {
        if agent.profile.max_parallel.is_none() {
            return Ok(0);
        }
        Ok(self.active_of(agent.id).await?.iter().filter(|it| it.status != AssignmentStatus::Queued).count())
    }

    /// The event is what sends it: whichever node has the agent's connection acts on that.
    async fn send(&mut self, assignment: &mut Assignment) -> Result<()> {
        assignment.dispatch(self.now);
        let sent = Entry::on_step(AssignmentStatus::Queued, assignment);
        self.as_baton().record(sent).await.map(drop)
    }
}

impl Writer {
    /// A person lets queued work wait. They are asked again in an hour, so it never has neither timer nor person.
    pub async fn wait_longer(&mut self, id: baton_domain::ids::AssignmentId) -> Result<()> {
        let assignment = self.assignment(id).await?;
        self.store_assignment(&Assignment { deadline: Some(self.now + QUEUE_PATIENCE), ..assignment }).await
    }
}
