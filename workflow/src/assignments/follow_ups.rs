//! Gets what is said to an agent to its run, or to a next one.

use baton_domain::Refusal;
use baton_domain::agents::Agent;
use baton_domain::assignments::{Assignment, FollowUp, FollowUpKind, FollowUpState, TakeFollowUps, Trigger};
use baton_domain::audit::EventKind;
use baton_domain::delegation::{Cleared, Proposal};
use baton_domain::ids::{AssignmentId, PrincipalId};
use baton_domain::inbox::InboxKind;
use baton_domain::members::PrincipalKind;
use baton_domain::tickets::{Status, Ticket};

use super::Work;
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::inbox::NewInboxItem;
use crate::secrets::new_id;
use crate::{Error, Result};

impl Handle for TakeFollowUps {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let mut run = writer.own_assignment(self.assignment).await?;
        if run.take_follow_ups(&self.follow_ups)? {
            writer.store_assignment(&run).await?;
            writer.record(Entry::on_assignment(EventKind::FollowUpTaken, &run)).await?;
        }
        Ok(run)
    }
}

impl Writer {
    pub(super) fn draft_follow_up(&self, kind: FollowUpKind, text: String) -> FollowUp {
        FollowUp::new(new_id(), kind, text, &self.actor, self.now)
    }

    /// Saying more is giving work, to the guards and to the loop breaker.
    pub(super) async fn clear_more(&mut self, run: &Assignment, over_budget: bool) -> Result<()> {
        let agent = self.agent(&run.agent_id.into()).await?;
        let Cleared { chain, policy, .. } = self.clear_in(&run.channel, agent, over_budget).await?;
        if self.actor.is_human() { Ok(()) } else { self.count_hop(&run.channel, &chain, &policy).await }
    }

    /// Gives it to the run in which `work` goes on or, if there is none, to a new one. Returns that run.
    pub(super) async fn tell_worker(&mut self, work: Assignment, follow_up: FollowUp) -> Result<Assignment> {
        let about = work.id;
        let mut run = self.where_it_goes_on(work).await?;
        if let Some(agent) = self.worker(run.agent_id).await?.filter(|_| self.actor.is_human()) {
            agent.check_takes_work_from(self.actor.principal())?;
        }
        let (kind, text) = (follow_up.kind, follow_up.text.clone());
        run.add_follow_up(follow_up)?;
        self.store_assignment(&run).await?;
        let event = match kind {
            FollowUpKind::Changes => Some(EventKind::ChangesRequested),
            // That run's log has it as the escalation's note.
            FollowUpKind::Answer if run.id == about => None,
            FollowUpKind::Answer | FollowUpKind::Instruction => Some(EventKind::FollowUpSent),
        };
        if let Some(event) = event {
            self.record(Entry::on_assignment(event, &run).note(Some(text))).await?;
        }
        if run.status.is_active() {
            return Ok(run);
        }
        run.check_can_go_on(self.ticket_of(&run).await?.as_ref())?;
        // A pipeline's step was over when the run ended.
        self.start_next_run(&Assignment { pipeline: None, ..run }).await
    }

    /// Baton asks an ended run's agent for changes. If a guard objects, the ticket stays with its reviewer.
    pub async fn send_back(&mut self, run: Assignment, changes: String) -> Result<()> {
        let mut told = run.clone();
        if told.add_follow_up(self.draft_follow_up(FollowUpKind::Changes, changes)).is_err() {
            return Ok(());
        }
        self.store_assignment(&told).await?;
        if Error::unless_refused(self.start_next_run(&Assignment { pipeline: None, handoff: None, ..told }).await)?
            .is_none()
        {
            self.store_assignment(&run).await?;
        }
        self.record_refusal(Some(run.id)).await
    }

    /// The active run of the same work, or else its latest.
    async fn where_it_goes_on(&mut self, work: Assignment) -> Result<Assignment> {
        if work.status.is_active() {
            return Ok(work);
        }
        let alike = sql!("channel_id = ? AND (root_id = ? OR ticket_id IS NOT NULL)", work.channel_id, work.chain.root);
        let runs = self.assignments_where(alike).await?.into_iter().filter(|other| work.goes_on_in(other));
        Ok(runs.max_by_key(|run| run.status.is_active()).unwrap_or(work))
    }

    /// A refusal comes before any write.
    async fn start_next_run(&mut self, ended: &Assignment) -> Result<Assignment> {
        let gone = || Refusal::invalid(format!("{} can be given no more work. Choose another agent.", ended.agent));
        let agent = self.worker(ended.agent_id).await?.filter(|_| ended.is_an_agents()).ok_or_else(gone)?;
        let cleared = self.clear_again(ended, Proposal::new(agent, ended.chain.clone(), &ended.channel)).await?;
        let again = self.same_work(ended, Trigger::FollowUp).await?;
        let work = Work { continues: Some(ended.id), earlier_attempts: ended.earlier_attempts.clone(), ..again };
        let next = self.start(cleared, work).await?;
        self.settle_own_outcome(ended.id).await?;
        if self.ticket_of(&next).await?.is_some_and(|ticket| ticket.status == Status::InReview) {
            self.move_ticket_of(&next, Status::InProgress).await?;
        }
        Ok(next)
    }

    /// Starts another run for the follow-ups that an ended one did not take. If there is to be none, their authors are told.
    pub(super) async fn go_on_or_strand(&mut self, ended: &mut Assignment) -> Result<bool> {
        if ended.follow_ups.is_empty() {
            return Ok(false);
        }
        let mut why = format!("Its run has ended: {}.", ended.status.label().to_lowercase());
        if ended.calls_for_next_run(self.ticket_of(ended).await?.map(|ticket| ticket.status)) {
            let mut baton = self.as_baton();
            match baton.start_next_run(ended).await {
                Err(Error::Refused(refusal)) => why = refusal.detail,
                started => return started.map(|_| true),
            }
            baton.record_refusal(Some(ended.id)).await?;
        }
        for FollowUp { by, text, .. } in ended.strand_follow_ups() {
            let text = format!("{} did not get this. {why}\n\n{text}", ended.agent);
            if let Some(by) = by {
                self.notify(by.id, NewInboxItem::on_assignment(InboxKind::Undelivered, ended, &text)).await?;
            }
        }
        self.store_assignment(ended).await.map(|()| false)
    }

    /// `next`, which is `agent`'s, carries on the work of these runs. Gives their agents.
    pub(super) async fn pass_follow_ups(
        &mut self,
        ended: Vec<AssignmentId>,
        next: &mut Assignment,
        agent: &Agent,
    ) -> Result<Vec<PrincipalId>> {
        let mut relieved = Vec::new();
        for id in ended.into_iter().filter(|_| agent.kind == PrincipalKind::Agent) {
            let mut run = self.seeing_all().assignment(id).await?;
            relieved.push(run.agent_id);
            if run.follow_ups.is_empty() {
                continue;
            }
            next.inherit_follow_ups(&mut run, agent);
            self.store_assignment(&run).await?;
            if run.follow_ups_in(FollowUpState::Undelivered).next().is_none() {
                self.settle(id, &[InboxKind::Undelivered]).await?;
            }
        }
        Ok(relieved)
    }

    pub(super) async fn ticket_of(&mut self, run: &Assignment) -> Result<Option<Ticket>> {
        match run.ticket_id {
            Some(id) => self.ticket_even_in_trash(&id.into()).await.map(Some),
            None => Ok(None),
        }
    }
}
