//! Starting work: assigning, dispatching a ticket, and claiming one.

use baton_domain::agents::{Agent, Delivery};
use baton_domain::assignments::{
    Assign, Assignment, AssignmentStatus, Attempt, Chain, ClaimTicket, FollowUpKind, HandoffTerms, Overrides,
    TimeLimits, Trigger, Wait, check_claim,
};
use baton_domain::audit::EventKind;
use baton_domain::channels::ChannelTag;
use baton_domain::delegation::{Cleared, Proposal};
use baton_domain::ids::{AssignmentId, PrincipalId, TicketId};
use baton_domain::members::{Actor, Principal, PrincipalKind};
use baton_domain::pipelines::RunTag;
use baton_domain::tickets::Ticket;
use baton_domain::{Refusal, limits};
use futures::future::BoxFuture;

use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::secrets::new_id;
use crate::tickets::Grounds;
use crate::{Error, Result};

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
    pub continues: Option<AssignmentId>,
    pub earlier_attempts: Vec<Attempt>,
    /// Set if it is to start only when its ticket is ready.
    pub wait: Option<Wait>,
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
            continues: None,
            earlier_attempts: Vec::new(),
            wait: None,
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
        let also_from =
            ticket.created_by.iter().filter(|author| author.kind == PrincipalKind::Human).cloned().collect();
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
                (ChannelTag::from(&ticket), true, asked.clone().unwrap_or(ticket.fields.title))
            }
            (None, Some(channel)) => {
                let channel = self.channel(channel).await?;
                // What an agent assigns in a channel is independent work, also in a ticket's channel.
                let on_ticket = channel.ticket_id.is_some() && !self.actor.is_automation();
                (channel, on_ticket, limits::required_prose("description", asked.as_deref().unwrap_or_default())?)
            }
            _ => return Err(Refusal::invalid("Say where the work is: give either `channel_id` or `ticket`.").into()),
        };
        let wait = assign.when.wait(on_ticket)?;
        if let Some(ticket) = channel.ticket_id.filter(|_| on_ticket)
            && let Some(run) = self.add_to_its_work(ticket, &agent, asked, assign.over_budget).await?
        {
            let ends_wait = wait.is_none() && trigger != Trigger::Mention && run.takes_follow_ups_from(&self.actor);
            return if ends_wait { self.start_early(run, assign.over_budget).await } else { Ok(run) };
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
        let cleared = self.clear_in(&channel, agent, assign.over_budget).await?;
        self.start(
            cleared,
            Work { on_ticket, overrides, wait, ..Work::in_channel(channel, description, trigger, &self.actor) },
        )
        .await
    }

    /// The run that the agent has on the ticket, if that has been told `more` or there is nothing new to tell it.
    async fn add_to_its_work(
        &mut self,
        ticket: TicketId,
        agent: &Agent,
        more: Option<String>,
        over_budget: bool,
    ) -> Result<Option<Assignment>> {
        let mut runs = self.active_on(ticket).await?;
        runs.retain(|run| run.agent_id == agent.id);
        let Some(more) = more else { return Ok(runs.into_iter().next()) };
        if let Some(run) = runs.iter().find(|run| run.is_about_to_hear(&more, self.now)) {
            return Ok(Some(run.clone()));
        }
        let Some(run) = runs.into_iter().find(|run| run.takes_follow_ups_from(&self.actor)) else { return Ok(None) };
        self.clear_more(&run, over_budget).await?;
        let follow_up = self.draft_follow_up(FollowUpKind::Instruction, more);
        self.tell_worker(run, follow_up).await.map(Some)
    }

    /// Whether the caller may give the agent work there. Writes nothing.
    pub async fn clear_in(&mut self, channel: &ChannelTag, agent: Agent, over_budget: bool) -> Result<Cleared> {
        self.check_in_use(channel).await?;
        let recorded = self.recorded_chain(channel.ticket_id, Chain::taken_up_by).await?;
        let chain = self.caller_chain(Some(channel.id), recorded).await?.extended(agent.principal());
        let chain = chain.in_plans(self.live_plans_with(channel.ticket_id).await?);
        self.clear(Proposal { over_budget, ..Proposal::new(agent, chain, channel) }).await
    }

    /// The one place where an assignment is made. Most commands can lead here, and would each hold its large future.
    pub fn start(&mut self, cleared: Cleared, work: Work) -> BoxFuture<'_, Result<Assignment>> {
        Box::pin(self.make_assignment(cleared, work))
    }

    async fn make_assignment(&mut self, cleared: Cleared, work: Work) -> Result<Assignment> {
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
            continues,
            earlier_attempts,
            wait,
        } = work;
        let held = trigger != Trigger::Claim && wait.is_none() && !self.turns_on(&channel, agent.id).await?.is_empty();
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
            continues,
            follow_ups: Vec::new(),
            held,
            waits_for: wait,
            rejected: false,
            stands_in_for: None,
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
            supervised: false,
            permission: None,
            check: None,
            change: None,
        };
        assignment.enqueue(self.now);
        let mut before = self.take_over_returned(&assignment).await?;
        before.extend(continues.into_iter().chain(assignment.earlier_attempts.last().map(|it| it.assignment_id)));
        let relieved = self.pass_follow_ups(before, &mut assignment, &agent).await?;
        let created = Entry::on_assignment(EventKind::AssignmentCreated, &assignment).note(Some(assignment.headline()));
        let seq = self.record(created).await?;
        if trigger != Trigger::Claim
            && !held
            && !assignment.is_waiting()
            && agent.rests_until.is_none()
            && agent.profile.delivery == Delivery::Push
            && agent.has_room(self.busy(&agent).await?)
            && !self.has_queue(agent.id).await?
        {
            self.send(&mut assignment).await?;
        }
        self.insert_assignment(&assignment, seq).await?;

        self.listen(assignment.channel_id, agent.id).await?;
        if let Some(ticket) = ticket_id {
            self.watch(ticket, &assignment.chain).await?;
            self.take_ticket(&assignment, &relieved).await?;
        }
        if !self.actor.is_human() && trigger != Trigger::Claim {
            self.count_hop(&assignment.channel, &assignment.chain, &policy).await?;
        }
        match &assignment.waits_for {
            // A plan's are looked at once they are all there, or each would find nobody on the next.
            Some(Wait { plan: Some(_), .. }) => _ = self.trace.waiting.insert(assignment.id),
            Some(_) => Box::pin(self.as_baton().reconsider(assignment.id)).await?,
            None if agent.rests_until.is_some() => self.dispatch_queued(agent.id).await?,
            None => return Ok(assignment),
        }
        self.seeing_all().assignment(assignment.id).await
    }

    /// Makes the run's agent the assignee of its ticket, if that is due. `relieved` had the work before.
    pub(super) async fn take_ticket(&mut self, run: &Assignment, relieved: &[PrincipalId]) -> Result<()> {
        let mut baton = self.as_baton();
        let Some(before) = baton.ticket_of(run).await?.filter(|it| run.takes_ticket(it, relieved)) else {
            return Ok(());
        };
        let mut after = before.clone();
        after.set_assignee(run.chain.agents.last().cloned());
        if Error::unless_refused(baton.check_unlocked(&before, &after).await)?.is_some() {
            baton.update_ticket_on(Grounds::under(run.id), &before, after).await?;
        }
        Ok(())
    }
}
