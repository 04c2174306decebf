//! An assignment's end, and all that follows: a fallback or a person, the ticket's move, and the agent's queue.

use baton_domain::agents::Agent;
use baton_domain::assignments::{Assignment, AssignmentStatus, TicketOutcome, Trigger, Wait};
use baton_domain::delegation::{Cleared, Proposal};
use baton_domain::ids::{AssignmentId, PrincipalId, TicketId};
use baton_domain::inbox::InboxKind;
use baton_domain::tickets::Status;

use super::starting::Work;
use super::watch::given_up;
use crate::audit::Entry;
use crate::command::{News, Writer};
use crate::inbox::NewInboxItem;
use crate::tickets::Grounds;
use crate::{Error, Result};

impl Writer {
    pub async fn end(
        &mut self,
        assignment: Assignment,
        status: AssignmentStatus,
        result: String,
    ) -> Result<Assignment> {
        // An agent's own words stand on the timeline as a message.
        let is_agents = matches!(status, AssignmentStatus::Completed | AssignmentStatus::Failed);
        self.seeing_all().end_with_note(assignment, status, (!is_agents).then(|| result.clone()), result).await
    }

    /// For an end whose reason no message gives.
    pub async fn end_noting(
        &mut self,
        assignment: Assignment,
        status: AssignmentStatus,
        reason: String,
    ) -> Result<Assignment> {
        self.seeing_all().end_with_note(assignment, status, Some(reason.clone()), reason).await
    }

    /// The one place where an assignment ends.
    async fn end_with_note(
        &mut self,
        mut assignment: Assignment,
        status: AssignmentStatus,
        note: Option<String>,
        result: String,
    ) -> Result<Assignment> {
        let (before, was_asking) = (assignment.status, assignment.open_permission().is_some());
        assignment.end(status, result, self.now);
        self.store_assignment(&assignment).await?;
        let seal = if before.is_under_way() { self.transcript_seal(assignment.id).await? } else { None };
        self.record(Entry::on_step(before, &assignment).changes(seal).note(note)).await?;
        if was_asking {
            self.settle(assignment.id, &[InboxKind::Permission]).await?;
        }
        self.wake_forge(&assignment).await?;
        if before == AssignmentStatus::Queued {
            self.settle(assignment.id, &[InboxKind::Waiting]).await?;
        }
        if assignment.waits_for.is_some() {
            self.forget_wait(&assignment).await?;
        }
        self.trace.tickets.extend(assignment.ticket_id);
        self.count_towards_rest(&assignment).await?;
        self.revoke_run_token(assignment.id).await?;
        self.count_if_unreported(&assignment).await?;

        let goes_on = assignment.was_dropped() && self.fall_back(&assignment).await?
            || self.go_on_or_strand(&mut assignment).await?;
        if !goes_on {
            self.conclude(&assignment).await?;
        }
        self.move_queue_on(&assignment, before).await?;
        if assignment.follow_ups.is_empty() { Ok(assignment) } else { self.assignment(assignment.id).await }
    }

    /// Starts the next attempt with the handoff's fallback or else the agent's, if either may have it.
    pub async fn fall_back(&mut self, dropped: &Assignment) -> Result<bool> {
        let contracted = self.handoff_of(dropped).await?.and_then(|handoff| handoff.fallback_agent);
        let own = self.worker(dropped.agent_id).await?.and_then(|agent| agent.profile.fallback_agent);
        for candidate in dropped.fallbacks(contracted, own) {
            if let Some(agent) = self.worker(candidate.id).await?
                && self.as_baton().try_to_retry(dropped, agent, Trigger::Fallback).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// False if the attempt is refused. A guard's refusal is recorded, and the command goes on.
    pub async fn try_to_retry(&mut self, ended: &Assignment, agent: Agent, trigger: Trigger) -> Result<bool> {
        let started = Error::unless_refused(self.retry(ended, agent, trigger).await)?.is_some();
        self.record_refusal(Some(ended.id)).await.map(|()| started)
    }

    /// Starts the attempt that follows `ended`. A refusal comes before any write.
    pub async fn retry(&mut self, ended: &Assignment, agent: Agent, trigger: Trigger) -> Result<Assignment> {
        let active = match ended.ticket_id {
            Some(ticket) => self.active_on(ticket).await?,
            None => Vec::new(),
        };
        let proposal = ended.again(agent, trigger, &active)?;
        self.retry_as(ended, proposal, trigger).await
    }

    pub async fn retry_as(
        &mut self,
        ended: &Assignment,
        proposal: Proposal<'_>,
        trigger: Trigger,
    ) -> Result<Assignment> {
        let cleared = self.clear_again(ended, proposal).await?;
        let work = self.same_work(ended, trigger).await?;
        self.start(cleared, work).await
    }

    /// Unless a person gives it anew, the work is still that of all who had a say in it.
    pub(super) async fn clear_again(&mut self, ended: &Assignment, mut proposal: Proposal<'_>) -> Result<Cleared> {
        if !self.actor.is_human() {
            proposal.also_from.extend(ended.follow_up_authors());
            if let Some(step) = &ended.pipeline {
                proposal.also_from.push(self.seeing_all().run(step.run_id).await?.owner);
            }
        }
        self.clear(proposal).await
    }

    pub(super) async fn same_work(&mut self, ended: &Assignment, trigger: Trigger) -> Result<Work> {
        Ok(Work {
            channel: ended.channel.clone(),
            on_ticket: ended.ticket_id.is_some(),
            description: ended.description.clone(),
            trigger,
            assigned_by: ended.assigned_by.clone(),
            overrides: ended.limits.overrides,
            handoff: self.handoff_of(ended).await?.map(|handoff| handoff.contract.terms(self.now)),
            pipeline: ended.pipeline.clone(),
            continues: ended.continues,
            earlier_attempts: ended.attempts(),
            wait: ended.waits_for.as_ref().map(|wait| Wait::in_plan(wait.plan)),
        })
    }

    /// The work's last attempt has ended: moves its ticket, and tells whoever waits.
    async fn conclude(&mut self, last: &Assignment) -> Result<()> {
        if let Some(ticket) = last.ticket_id
            && self.active_on(ticket).await?.is_empty()
        {
            match last.ticket_outcome() {
                TicketOutcome::Stays => {}
                TicketOutcome::Unclaimed => self.undo_claim(last, ticket).await?,
                TicketOutcome::MovesTo(status) => self.move_ticket_of(last, status).await?,
                TicketOutcome::ReviewAfterDelegates if self.awaits_delegates(ticket).await? => {}
                TicketOutcome::ReviewAfterDelegates => self.move_ticket_of(last, Status::InReview).await?,
            }
        }
        if last.handoff.is_some() || last.pipeline.is_some() {
            self.note(News::Concluded(last.clone()));
            return Ok(());
        }
        let outcome = last.outcome();
        if let Some(key) = last.ticket.as_ref().filter(|_| last.trigger != Trigger::Claim) {
            self.tell_delegator(last, &format!("The work on {key} has ended. {outcome}")).await?;
        }
        let ticket = self.ticket_of(last).await?;
        let giver_hears = self.decider(last.assigned_by.as_ref()).await?.is_some();
        let mut asked = None;
        if last.comes_back(ticket.as_ref().map(|it| it.status), giver_hears) {
            let text = match ticket.filter(|_| !last.was_dropped()) {
                _ if last.is_stranded() => format!("A follow-up has not reached it. {outcome}"),
                Some(ticket) => format!("{} {outcome}", given_up(&ticket, &last.agent)),
                None => outcome.clone(),
            };
            self.open_returned(last).await?;
            asked = Some(self.ask(&last.chain, NewInboxItem::on_assignment(InboxKind::Returned, last, &text)).await?);
        }
        match &last.assigned_by {
            // A plan tells of its own end, and not of each step that never began.
            Some(by) if Some(by.id) != asked && last.waits_for.as_ref().is_none_or(|wait| wait.plan.is_none()) => {
                self.notify(by.id, NewInboxItem::on_assignment(InboxKind::Outcome, last, &outcome)).await
            }
            _ => Ok(()),
        }
    }

    /// Moves the assignment's ticket along the graph, in Baton's name. A terminal ticket has no way out, and stays.
    pub async fn move_ticket_of(&mut self, assignment: &Assignment, goal: Status) -> Result<()> {
        let Some(id) = assignment.ticket_id else { return Ok(()) };
        let mut ticket = self.ticket_even_in_trash(&id.into()).await?;
        for status in ticket.status.path_to(goal).filter(|_| ticket.deleted_at.is_none()).unwrap_or_default() {
            let mut next = ticket.clone();
            next.enter(status, None, self.now);
            ticket = self.as_baton().update_ticket_on(Grounds::under(assignment.id), &ticket, next).await?;
        }
        Ok(())
    }

    async fn undo_claim(&mut self, claim: &Assignment, ticket: TicketId) -> Result<()> {
        let before = self.ticket_even_in_trash(&ticket.into()).await?;
        let after = claim.unclaimed(before.clone(), self.now);
        let grounds = Grounds { reason: Some("The claim was undone.".into()), ..Grounds::under(claim.id) };
        self.as_baton().update_ticket_on(grounds, &before, after).await.map(drop)
    }

    /// The assignment's deadline has come.
    pub async fn expire(&mut self, id: AssignmentId) -> Result<()> {
        let assignment = self.assignment(id).await?;
        if !assignment.may_wait() {
            let reason = assignment.time_out_reason();
            return self.end(assignment, AssignmentStatus::TimedOut, reason).await.map(drop);
        }
        if let Some(wait) = assignment.wait() {
            self.trace.waiting.insert(id);
            if let Some(plan) = wait.plan {
                self.as_baton().ask_if_paused(plan).await?;
            }
            return self.wait_longer(id).await;
        }
        self.report_waiting(assignment).await
    }

    pub async fn interrupt_all_of(&mut self, worker: PrincipalId, reason: &str) -> Result<()> {
        let active = self.active_of(worker).await?;
        self.interrupt_each(active, reason).await
    }

    /// Cancels work that is no longer wanted.
    pub async fn cancel_each(&mut self, assignments: Vec<Assignment>, reason: &str) -> Result<()> {
        self.stop_each(assignments, reason, false).await
    }

    /// Cancels work that is still wanted, and cannot go on.
    pub async fn interrupt_each(&mut self, assignments: Vec<Assignment>, reason: &str) -> Result<()> {
        self.stop_each(assignments, reason, true).await
    }

    /// Newest first, so that no queued one is dispatched only to be cancelled.
    async fn stop_each(&mut self, assignments: Vec<Assignment>, reason: &str, interrupted: bool) -> Result<()> {
        for Assignment { id, .. } in assignments.into_iter().rev() {
            // Ending one can change another.
            let assignment = Assignment { interrupted, ..self.seeing_all().assignment(id).await? };
            if assignment.status.is_active() {
                self.end(assignment, AssignmentStatus::Cancelled, reason.to_owned()).await?;
            }
        }
        Ok(())
    }
}
