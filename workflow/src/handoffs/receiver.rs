//! What a receiver does: acknowledge, decline and submit a receipt, by a call or by a line of chat.

use baton_domain::{
    Refusal,
    assignments::{Acknowledge, Assignment, AssignmentStatus, Complete, Outcome},
    handoffs::{AcknowledgeHandoff, ChatAnswer, DeclineHandoff, Handoff, SubmitReceipt, chat_answers},
    limits,
    tickets::{Status, Ticket},
};

use crate::{Result, command::Handle, command::Writer};

impl Writer {
    /// The caller's latest attempt at the handoff, which need not be the handoff's latest.
    async fn find_own_attempt(&mut self, handoff: &Handoff) -> Result<Option<Assignment>> {
        let attempts = self.all_assignments_where(sql!("ticket_id = ?", handoff.ticket_id)).await?;
        Ok(attempts.into_iter().rfind(|it| it.handoff.is_some() && Some(it.agent_id) == self.actor.id()))
    }

    async fn own_attempt(&mut self, task_id: &str) -> Result<Assignment> {
        let handoff = self.handoff(task_id).await?;
        let others =
            || Refusal::forbidden(format!("This handoff is {}'s. Only that agent can answer it.", handoff.agent));
        Ok(self.find_own_attempt(&handoff).await?.ok_or_else(others)?)
    }

    async fn decline(&mut self, attempt: Assignment, reason: &str) -> Result<Assignment> {
        let reason = format!("Declined: {}", if reason.is_empty() { "no reason was given." } else { reason });
        if attempt.status == AssignmentStatus::Failed && attempt.result.as_ref() == Some(&reason) {
            return Ok(attempt);
        }
        attempt.check_active()?;
        self.end_noting(attempt, AssignmentStatus::Failed, reason).await
    }

    /// Acts on the lines of an agent's text that answer its own active handoffs. Any other line is just text.
    pub async fn heed_chat(&mut self, content: &str) -> Result<()> {
        for ChatAnswer { task_id, reason } in chat_answers(content).collect::<Vec<_>>() {
            let Some(handoff) = self.find_handoff(task_id).await? else { continue };
            let Some(attempt) = self.find_own_attempt(&handoff).await?.filter(|it| it.status.is_active()) else {
                continue;
            };
            match reason {
                Some(reason) => self.decline(attempt, reason).await?,
                None => Acknowledge { assignment: attempt.id }.handle(self).await?,
            };
        }
        Ok(())
    }

    /// A worker's failing or cancelling a handoff's ticket fails its attempt, and leaves the ticket for the next.
    pub async fn fails_attempt(
        &mut self,
        handoff: &Handoff,
        ticket: &Ticket,
        to: Status,
        reason: Option<&str>,
    ) -> Result<bool> {
        let gives_up = matches!(to, Status::Failed | Status::Cancelled);
        let Some(attempt) = self.find_own_attempt(handoff).await?.filter(|it| gives_up && it.status.is_active()) else {
            return Ok(false);
        };
        let reason = format!("It gave up {} as {to}. {}", ticket.key, reason.unwrap_or_default());
        self.end_noting(attempt, AssignmentStatus::Failed, reason.trim_end().into()).await.map(|_| true)
    }
}

impl Handle for AcknowledgeHandoff {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let assignment = writer.own_attempt(&self.task_id).await?.id;
        Acknowledge { assignment }.handle(writer).await?;
        writer.handoff_now(&self.task_id).await
    }
}

impl Handle for DeclineHandoff {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let attempt = writer.own_attempt(&self.task_id).await?;
        writer.decline(attempt, limits::required_prose("reason", &self.reason)?.trim()).await?;
        writer.handoff_now(&self.task_id).await
    }
}

impl Handle for SubmitReceipt {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let attempt = writer.own_attempt(&self.task_id).await?;
        let (summary, evidence) =
            (limits::required_prose("result", &self.result)?, self.evidence.map(|it| it.items().to_vec()));
        let evidence = evidence.unwrap_or_default();
        limits::prose("evidence", &evidence.concat())?;
        Complete { assignment: attempt.id, status: Outcome::Completed, summary }.handle(writer).await?;

        let mut handoff = writer.handoff_now(&self.task_id).await?;
        let criteria = handoff.contract.acceptance_criteria.items().len();
        if evidence.len() > criteria {
            return Err(Refusal::invalid(format!(
                "There are {} pieces of evidence for {criteria} criteria.",
                evidence.len()
            ))
            .into());
        }
        if let Some(receipt) = handoff.receipt.as_mut().filter(|_| attempt.status.is_active()) {
            receipt.evidence = evidence;
            writer.store_handoff(&handoff).await?;
        }
        Ok(handoff)
    }
}
