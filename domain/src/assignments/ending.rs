//! What follows an assignment's end: another attempt, its ticket's move, and who must decide.

use jiff::Timestamp;

use super::{Assignment, AssignmentStatus::*, Attempt, Trigger};
use crate::{
    Refusal,
    agents::Agent,
    delegation::Proposal,
    ids::PrincipalId,
    limits,
    members::Principal,
    tickets::{Status, Ticket},
};

const MOST_ATTEMPTS: usize = 3;

/// What becomes of a ticket when the last work on it has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TicketOutcome {
    Stays,
    /// It is open and claimable again.
    Unclaimed,
    MovesTo(Status),
    /// It goes to review, unless what was delegated below it is still being done.
    ReviewAfterDelegates,
}

impl Assignment {
    /// Whether its end gives the ticket back.
    fn undoes_claim(&self) -> bool {
        self.trigger == Trigger::Claim && matches!(self.status, Cancelled | TimedOut)
    }

    /// Whether it ended in a way that passes the work on: to a fallback, or else to a person.
    pub fn was_dropped(&self) -> bool {
        matches!(self.status, Failed | TimedOut) && !self.closed_ticket
    }

    /// Whether it was stopped under its agent, which may still be working.
    pub fn was_cut_short(&self) -> bool {
        matches!(self.status, Cancelled | TimedOut) && self.accepted_at.is_some()
    }

    /// Whether the agent's queue now waits for it to connect. Each assignment in it would only time out in its turn.
    pub fn holds_queue_of(&self, agent: &Agent) -> bool {
        self.status == TimedOut && !agent.online
    }

    /// Whether its job is left undone, now that it has ended as the last attempt, so that a person must decide.
    /// `ticket` is the status of its ticket, and `giver_hears` whether a person who is still here gave the work.
    pub fn comes_back(&self, ticket: Option<Status>, giver_hears: bool) -> bool {
        match ticket {
            _ if self.was_dropped() || self.is_stranded() => true,
            None => self.interrupted,
            Some(Status::Failed) => self.status == Completed || self.interrupted,
            Some(Status::Cancelled) => {
                self.closed_ticket && (self.status != Cancelled || self.interrupted) && !giver_hears
            }
            // The ticket is watched.
            Some(_) => false,
        }
    }

    /// Who may have the next attempt, in order: a handoff's fallback, the agent that it stood in for, and its agent's own.
    pub fn fallbacks(&self, contracted: Option<Principal>, own: Option<Principal>) -> Vec<Principal> {
        let tried = |id| self.agent_id == id || self.earlier_attempts.iter().any(|it| it.agent_id == id);
        let may_try = |agent: &Principal| !tried(agent.id) && !self.undoes_claim() && self.leaves_an_attempt();
        let mut agents: Vec<_> =
            contracted.into_iter().chain(self.stands_in_for.clone()).chain(own).filter(may_try).collect();
        agents.dedup_by_key(|agent| agent.id);
        agents
    }

    pub fn leaves_an_attempt(&self) -> bool {
        self.earlier_attempts.len() + 1 < MOST_ATTEMPTS
    }

    /// The same work for `agent`, beside the `active` work on its ticket. Rejecting a receipt is asking for it whatever
    /// has been spent.
    pub fn again(&self, agent: Agent, trigger: Trigger, active: &[Self]) -> Result<Proposal<'_>, Refusal> {
        if active.iter().any(|other| other.agent_id == agent.id) {
            return Err(Refusal::invalid(format!("{} is on {} already.", agent.name, self.channel)));
        }
        let chain = self.chain.clone().retried(agent.principal());
        Ok(Proposal { over_budget: trigger == Trigger::Rejection, ..Proposal::new(agent, chain, &self.channel) })
    }

    /// Every attempt up to and including this one, which has ended.
    pub fn attempts(&self) -> Vec<Attempt> {
        let notes =
            [self.result.clone(), self.last_update.as_ref().map(|update| format!("Last update: {}", update.message))];
        let escalated = self.escalations().map(|escalation| format!("Escalated: {}", escalation.reason));
        let notes: Vec<_> =
            notes.into_iter().flatten().chain(escalated).map(|note| limits::clipped(&note, 2_000)).collect();
        let this = Attempt {
            assignment_id: self.id,
            agent: self.agent.clone(),
            agent_id: self.agent_id,
            status: self.status,
            started: self.accepted_at.is_some(),
            notes: notes.join("\n"),
        };
        [self.earlier_attempts.clone(), vec![this]].concat()
    }

    /// Now that it has ended as the last attempt.
    pub fn ticket_outcome(&self) -> TicketOutcome {
        use TicketOutcome::*;
        let is_stuck = self.escalations().any(|it| it.by.as_ref().is_some_and(|by| by.id == self.agent_id));
        match self.status {
            _ if self.undoes_claim() => Unclaimed,
            Completed if self.handoff.is_some() => MovesTo(Status::InReview),
            Completed if is_stuck || self.is_stranded() => MovesTo(Status::Blocked),
            Completed => ReviewAfterDelegates,
            Failed | TimedOut if self.attempts().iter().any(|attempt| attempt.started) => MovesTo(Status::Blocked),
            _ => Stays,
        }
    }

    /// Whether its agent becomes the ticket's assignee. It takes an empty place, or that of an agent in `relieved`, whose
    /// work it carries on. A pipeline's step, or an agent that was only called on, does not take the ticket.
    pub fn takes_ticket(&self, ticket: &Ticket, relieved: &[PrincipalId]) -> bool {
        let is_free = match &ticket.assignee {
            Some(assignee) => assignee.id != self.agent_id && relieved.contains(&assignee.id) && ticket.team.is_none(),
            None => {
                matches!(self.trigger, Trigger::Dispatch | Trigger::Command | Trigger::Handoff)
                    && ticket.external_assignee.is_none()
            }
        };
        is_free && self.pipeline.is_none() && self.trigger != Trigger::Claim && !ticket.status.is_terminal()
    }

    /// The ticket as it was before this claim: the one move that Baton makes outside the graph.
    pub fn unclaimed(&self, mut ticket: Ticket, now: Timestamp) -> Ticket {
        if !ticket.status.is_terminal() {
            ticket.enter(Status::Open, None, now);
            if ticket.assignee.as_ref().is_some_and(|assignee| assignee.id == self.agent_id) {
                ticket.set_assignee(None);
            }
        }
        ticket
    }
}
