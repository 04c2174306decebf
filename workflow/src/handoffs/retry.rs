//! Assigning a failed handoff's ticket again is another attempt at the handoff, under its contract and verification.

use baton_domain::agents::Agent;
use baton_domain::assignments::{Assign, Assignment, TimerKind, Trigger};
use baton_domain::delegation::Proposal;
use baton_domain::handoffs::{Handoff, HandoffStatus};
use baton_domain::ids::TicketId;

use crate::Result;
use crate::command::Writer;

impl Writer {
    /// The ticket's handoff, if it has failed and the ticket is still to be done.
    pub async fn handoff_to_retry(&mut self, ticket: TicketId) -> Result<Option<Handoff>> {
        match self.handoff_on(ticket).await?.filter(|handoff| handoff.status == HandoffStatus::Failed) {
            Some(failed) if !self.ticket(&ticket.into()).await?.status.is_terminal() => Ok(Some(failed)),
            _ => Ok(None),
        }
    }

    pub async fn retry_handoff(&mut self, mut handoff: Handoff, agent: Agent, assign: &Assign) -> Result<Assignment> {
        handoff.reopen(self.now);
        handoff.check_manager(&self.actor)?;
        self.store_handoff(&handoff).await?;
        self.set_timer(TimerKind::HandoffDeadline, handoff.ticket_id, Some(handoff.contract.deadline)).await?;

        let mut last = self.assignment(handoff.assignment_id).await?;
        if let Some(more) = assign.description.as_deref().map(str::trim).filter(|more| !last.description.contains(more))
        {
            last.description = format!("{}\n\n{more}", handoff.contract.task);
        }
        last.waits_for = assign.when.wait(true)?;
        let chain = match self.actor.is_human() {
            true => last.chain.clone().given_by_hand(agent.principal()),
            false => last.chain.clone().retried(agent.principal()),
        };
        let proposal = Proposal { over_budget: assign.over_budget, ..Proposal::new(agent, chain, &last.channel) };
        self.retry_as(&last, proposal, Trigger::Handoff).await
    }
}
