//! A handoff's end: its receipt is verified or rejected, or its ticket is closed over it.

use baton_domain::{
    Code, Refusal,
    assignments::{Assignment, Trigger},
    audit::EventKind,
    coding::{check_merger, unmerged_change},
    handoffs::{Handoff, HandoffStatus, Receipt, Rejection, VerifyReceipt},
    limits,
    tickets::{Status, Ticket},
};

use super::{attempts::OPEN_QUESTIONS, records::entry};
use crate::{Result, command::Handle, command::Writer, store::Json};

impl Handle for VerifyReceipt {
    async fn handle(self, writer: &mut Writer) -> Result<Handoff> {
        let handoff = writer.handoff(&self.task_id).await?;
        let mut writer = writer.seeing_all();
        let appointed = writer.appointed_reviewers(handoff.ticket_id).await?;
        let is_appointed = writer.actor.id().is_some_and(|id| appointed.contains(&id));
        writer.check_verifier(&handoff, is_appointed).await?;
        if handoff.status == HandoffStatus::Complete && self.accept {
            return Ok(handoff);
        }
        handoff.check_open()?;
        let none = || Refusal::new(Code::NoReceipt, format!("{} has not submitted a receipt yet.", handoff.agent));
        let receipt = handoff.receipt.clone().ok_or_else(none)?;
        if self.accept {
            let (attempt, ticket) = (writer.assignment(handoff.assignment_id).await?, handoff.ticket_id);
            writer.complete_handoff(handoff, limits::optional_prose("reason", self.reason.as_deref())?).await?;
            match unmerged_change(&writer.runs_on(ticket).await?) {
                Some((run, change)) if check_merger(&writer.actor, is_appointed).is_ok() => {
                    writer.approve_change(run, change, None).await?
                }
                // Its review goes to a person.
                Some(_) => writer.trace.tickets.extend([ticket]),
                None => writer.move_ticket_of(&attempt, Status::Done).await?,
            }
        } else {
            let reason = limits::required_prose("reason for rejecting", self.reason.as_deref().unwrap_or_default())?;
            writer.reject(handoff, receipt, reason).await?;
        }
        writer.handoff_now(&self.task_id).await
    }
}

impl Writer {
    async fn check_verifier(&mut self, handoff: &Handoff, appointed: bool) -> Result<()> {
        let caller = self.actor.id();
        let on_ticket = self.assignments_where(sql!("ticket_id = ?", handoff.ticket_id)).await?;
        let workers: Vec<_> = on_ticket.iter().map(|assignment| assignment.agent_id).collect();
        let mut callers_work = self
            .assignments_where(sql!(
                "agent_id = ? AND (finished_at IS NULL OR finished_at >= ?)",
                caller,
                handoff.sent_at
            ))
            .await?;
        callers_work.retain(|work| work.created_at >= handoff.sent_at);
        Ok(handoff.check_verifier(&self.actor, appointed, &workers, &callers_work)?)
    }

    async fn complete_handoff(&mut self, mut handoff: Handoff, note: Option<String>) -> Result<()> {
        (handoff.status, handoff.overdue, handoff.closed_without_receipt) =
            (HandoffStatus::Complete, false, handoff.receipt.is_none());
        handoff.verified_by = self.actor.principal.clone().filter(|_| handoff.receipt.is_some());
        self.store_handoff(&handoff).await?;
        self.settle(handoff.ticket_id, &OPEN_QUESTIONS).await?;
        let kind = if handoff.closed_without_receipt { EventKind::HandoffClosed } else { EventKind::ReceiptVerified };
        self.record(entry(kind, &handoff).note(note)).await.map(drop)
    }

    /// The same agent tries again or, if it cannot, a fallback.
    async fn reject(&mut self, mut handoff: Handoff, receipt: Receipt, reason: String) -> Result<()> {
        handoff.receipt = None;
        handoff.rejections.push(Rejection { receipt, reason: reason.clone(), by: self.actor.name().to_owned() });
        self.store_handoff(&handoff).await?;
        self.settle(handoff.ticket_id, &OPEN_QUESTIONS).await?;
        self.record(entry(EventKind::ReceiptRejected, &handoff).note(Some(reason.clone()))).await?;

        let last = Assignment { rejected: true, ..self.assignment(handoff.assignment_id).await? };
        self.db.execute(sql!("UPDATE assignments SET record = ? WHERE id = ?", Json(&last), last.id)).await?;
        let again = match self.worker(last.agent_id).await?.filter(|_| last.leaves_an_attempt()) {
            Some(agent) => self.try_to_retry(&last, agent, Trigger::Rejection).await?,
            None => false,
        };
        if again || self.fall_back(&last).await? {
            return self.move_ticket_of(&last, Status::InProgress).await;
        }
        self.move_ticket_of(&last, Status::Blocked).await?;
        self.return_handoff(handoff, &last, format!("Its receipt was rejected, with no attempt left: {reason}")).await
    }

    /// The handoff's ticket has been closed or deleted, which no agent but a cancelling sender can do.
    pub async fn close_handoff_with(&mut self, ticket: &Ticket, how: &str) -> Result<()> {
        match self.open_handoff_on(ticket.id).await? {
            Some(handoff) if ticket.status == Status::Done && ticket.deleted_at.is_none() => {
                self.complete_handoff(handoff, None).await
            }
            Some(handoff) => self.call_off_handoff(handoff, how.to_owned()).await,
            None => Ok(()),
        }
    }
}
