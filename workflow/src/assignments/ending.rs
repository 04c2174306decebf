//! An assignment's end, and all that follows: a fallback or a person, the ticket's move, and the agent's queue.

use baton_domain::{
    assignments::{Assignment, AssignmentStatus, Trigger},
    ids::{AssignmentId, PrincipalId},
    inbox::InboxKind,
    tickets::Status,
};

use super::starting::Work;
use crate::{Error, Result, audit::Entry, inbox::Letter, tickets::Grounds, transaction::Writer};

impl Writer {
    /// The one place where an assignment ends.
    pub async fn end(
        &mut self,
        mut assignment: Assignment,
        status: AssignmentStatus,
        result: String,
    ) -> Result<Assignment> {
        let before = assignment.status;
        // The agent's own words stand on the timeline as a message.
        let note = matches!(status, AssignmentStatus::Cancelled | AssignmentStatus::TimedOut).then(|| result.clone());
        assignment.end(status, result, self.now);
        self.store_assignment(&assignment).await?;
        self.record(Entry::on_step(before, &assignment).note(note)).await?;
        if before == AssignmentStatus::Queued {
            self.settle(assignment.id, &[InboxKind::Waiting]).await?;
        }
        self.trace.tickets.extend(assignment.ticket_id);

        let passed_on = assignment.was_dropped() && self.fall_back(&assignment).await?;
        if !passed_on {
            self.conclude(&assignment).await?;
        }
        self.dispatch_queued(assignment.agent_id).await?;
        Ok(assignment)
    }

    /// Starts the next attempt, if there is an agent for it.
    async fn fall_back(&mut self, dropped: &Assignment) -> Result<bool> {
        let named = self.worker(dropped.agent_id).await?.and_then(|agent| agent.profile.fallback_agent);
        let Some(fallback) = named.filter(|fallback| dropped.may_fall_back_to(fallback)) else { return Ok(false) };
        let Some(agent) = self.worker(fallback.id).await? else { return Ok(false) };
        if let Some(ticket) = dropped.ticket_id
            && self.active_on(ticket).await?.iter().any(|other| other.agent_id == agent.id)
        {
            return Ok(false);
        }
        let work = Work {
            agent,
            channel: dropped.channel.clone(),
            on_ticket: dropped.ticket_id.is_some(),
            description: dropped.description.clone(),
            trigger: Trigger::Fallback,
            assigned_by: dropped.assigned_by.clone(),
            chain: dropped.chain.clone().retried(fallback),
            overrides: dropped.limits.overrides,
            earlier_attempts: dropped.attempts(),
        };
        match self.as_baton().start(work).await {
            Err(Error::Refused(_)) => Ok(false),
            started => started.map(|_| true),
        }
    }

    /// The work's last attempt has ended: moves its ticket, and tells whoever waits.
    async fn conclude(&mut self, last: &Assignment) -> Result<()> {
        if let Some(ticket) = last.ticket_id
            && self.active_on(ticket).await?.is_empty()
        {
            match last.ticket_outcome() {
                _ if last.undoes_claim() => self.undo_claim(last).await?,
                Some(status) => self.move_ticket_of(last, status).await?,
                None => {}
            }
        }
        let outcome =
            format!("{}: {}. {}", last.agent, last.status.label(), last.result.as_deref().unwrap_or_default());
        let mut asked = None;
        if last.was_dropped() {
            asked = Some(self.ask(&last.chain, Letter::on_assignment(InboxKind::Returned, last, &outcome)).await?);
        }
        match &last.assigned_by {
            Some(by) if Some(by.id) != asked => {
                self.notify(by.id, Letter::on_assignment(InboxKind::Outcome, last, &outcome)).await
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

    /// The one move that Baton makes outside the graph: the ticket is open and claimable again.
    async fn undo_claim(&mut self, claim: &Assignment) -> Result<()> {
        let Some(id) = claim.ticket_id else { return Ok(()) };
        let before = self.ticket_even_in_trash(&id.into()).await?;
        if before.status.is_terminal() {
            return Ok(());
        }
        let mut after = before.clone();
        after.enter(Status::Open, None, self.now);
        after.assignee.take_if(|assignee| assignee.id == claim.agent_id);
        let grounds = Grounds { reason: Some("The claim was undone.".into()), ..Grounds::under(claim.id) };
        self.as_baton().update_ticket_on(grounds, &before, after).await.map(drop)
    }

    /// The assignment's deadline has come.
    pub async fn expire(&mut self, id: AssignmentId) -> Result<()> {
        let mut assignment = self.assignment(id).await?;
        if assignment.status != AssignmentStatus::Queued {
            let reason = assignment.time_out_reason();
            return self.end(assignment, AssignmentStatus::TimedOut, reason).await.map(drop);
        }
        assignment.deadline = None;
        self.store_assignment(&assignment).await?;
        let text = format!("{} has not taken this up in an hour.", assignment.agent);
        self.ask(&assignment.chain, Letter::on_assignment(InboxKind::Waiting, &assignment, &text)).await.map(drop)
    }

    pub async fn cancel_all_of(&mut self, worker: PrincipalId, reason: &str) -> Result<()> {
        let active = self.active_of(worker).await?;
        self.cancel_each(active, reason).await
    }

    /// Newest first, so that no queued one is dispatched only to be cancelled.
    pub async fn cancel_each(&mut self, assignments: Vec<Assignment>, reason: &str) -> Result<()> {
        for Assignment { id, .. } in assignments.into_iter().rev() {
            // Ending one can change another.
            let assignment = self.assignment(id).await?;
            if assignment.status.is_active() {
                self.end(assignment, AssignmentStatus::Cancelled, reason.to_owned()).await?;
            }
        }
        Ok(())
    }
}
