//! How a handoff follows its attempts and its timers.

use baton_domain::assignments::{Assignment, AssignmentStatus, TimerKind};
use baton_domain::audit::EventKind;
use baton_domain::handoffs::{Contract, Handoff, HandoffStatus};
use baton_domain::ids::TicketId;
use baton_domain::inbox::InboxKind;
use baton_domain::limits;
use jiff::Timestamp;

use super::records::entry;
use crate::Result;
use crate::command::{News, Writer};
use crate::inbox::NewInboxItem;

/// The decisions that wait only for as long as a handoff is open.
pub(super) const OPEN_QUESTIONS: [InboxKind; 2] = [InboxKind::Receipt, InboxKind::Deadline];

impl Writer {
    /// The open handoff that this is an attempt at.
    pub async fn handoff_of(&mut self, attempt: &Assignment) -> Result<Option<Handoff>> {
        match attempt.ticket_id.filter(|_| attempt.handoff.is_some()) {
            Some(ticket) => self.open_handoff_on(ticket).await,
            None => Ok(None),
        }
    }

    pub async fn handoff_hears(&mut self, news: &News) -> Result<()> {
        match news {
            News::Attempt(attempt) | News::Progress(attempt) => self.follow_attempt(attempt).await,
            News::Concluded(last) => {
                match self.handoff_of(last).await?.filter(|handoff| handoff.assignment_id == last.id) {
                    Some(handoff) => self.conclude_handoff(handoff, last).await,
                    None => Ok(()),
                }
            }
            News::Superseded(..) => Ok(()),
            News::LateResultAccepted(attempt) => self.take_late_receipt(attempt).await,
        }
    }

    async fn take_late_receipt(&mut self, attempt: &Assignment) -> Result<()> {
        let Some((terms, late)) = attempt.handoff.as_ref().zip(attempt.late_result.as_ref()) else { return Ok(()) };
        let handoff = self.handoff(&terms.task_id).await?;
        if self.ticket(&handoff.ticket_id.into()).await?.status.is_terminal() {
            return Ok(());
        }
        self.submit_receipt(handoff, attempt, late.summary.clone(), late.at).await
    }

    /// The time in which to acknowledge runs from now, unless the attempt still waits for its ticket.
    pub async fn set_reminder(&mut self, contract: &Contract, attempt: &Assignment) -> Result<()> {
        let Some(ticket) = attempt.ticket_id else { return Ok(()) };
        let due = (!attempt.is_waiting()).then(|| self.now + contract.ack_time());
        self.set_timer(TimerKind::HandoffReminder, ticket, due).await
    }

    async fn follow_attempt(&mut self, attempt: &Assignment) -> Result<()> {
        let Some(mut handoff) = self.handoff_of(attempt).await?.filter(|_| attempt.status.is_active()) else {
            return Ok(());
        };
        if handoff.assignment_id != attempt.id {
            self.set_reminder(&handoff.contract, attempt).await?;
        }
        handoff.follow(attempt);
        self.store_handoff(&handoff).await
    }

    /// The handoff's latest attempt has ended, and no other follows.
    async fn conclude_handoff(&mut self, handoff: Handoff, last: &Assignment) -> Result<()> {
        let result = last.result.clone().unwrap_or_default();
        match last.status {
            AssignmentStatus::Completed => self.submit_receipt(handoff, last, result, self.now).await,
            AssignmentStatus::Cancelled if !last.interrupted => self.call_off_handoff(handoff, result).await,
            _ => self.return_handoff(handoff, last, format!("{}: {result}", last.agent)).await,
        }
    }

    async fn submit_receipt(
        &mut self,
        mut handoff: Handoff,
        attempt: &Assignment,
        result: String,
        at: Timestamp,
    ) -> Result<()> {
        let told = format!(
            "{} has a receipt for handoff {} ({}). Verify or reject it:\n\n{result}",
            attempt.agent, handoff.contract.task_id, handoff.ticket
        );
        let news = |kind, handoff: &Handoff| NewInboxItem::on_handoff(kind, handoff, &result);
        handoff.take_receipt(attempt, result.clone(), at);
        self.store_handoff(&handoff).await?;
        self.settle_on_ticket(handoff.ticket_id, &[InboxKind::Deadline, InboxKind::HandoffFailed, InboxKind::Returned])
            .await?;
        self.record(entry(EventKind::ReceiptSubmitted, &handoff)).await?;
        for reviewer in self.appointed_reviewers(handoff.ticket_id).await? {
            self.notify(reviewer, news(InboxKind::ReviewRequested, &handoff)).await?;
        }
        if handoff.sent_by_person {
            return self.ask(&attempt.chain, news(InboxKind::Receipt, &handoff)).await.map(drop);
        }
        self.notify(handoff.sender.id, news(InboxKind::Outcome, &handoff)).await?;
        self.tell_delegator(attempt, &told).await
    }

    /// Someone has decided to end it, so its sender is only told.
    pub(super) async fn call_off_handoff(&mut self, handoff: Handoff, why: String) -> Result<()> {
        let told = format!("Handoff {} was ended. {why}", handoff.contract.task_id);
        let handoff = self.fail_handoff(handoff, why).await?;
        if handoff.sent_by_person {
            self.notify(handoff.sender.id, NewInboxItem::on_handoff(InboxKind::Outcome, &handoff, &told)).await?;
        }
        Ok(())
    }

    async fn fail_handoff(&mut self, mut handoff: Handoff, why: String) -> Result<Handoff> {
        handoff.fail(limits::clipped(&why, limits::SUMMARY_CHARS));
        self.store_handoff(&handoff).await?;
        self.settle(handoff.ticket_id, &OPEN_QUESTIONS).await?;
        self.as_baton().record(entry(EventKind::HandoffFailed, &handoff).note(handoff.failure.clone())).await?;
        if !handoff.sent_by_person {
            let (last, told) = (
                self.assignment(handoff.assignment_id).await?,
                format!("Handoff {} failed. {why}", handoff.contract.task_id),
            );
            self.notify(handoff.sender.id, NewInboxItem::on_handoff(InboxKind::Outcome, &handoff, &told)).await?;
            self.tell_delegator(&last, &told).await?;
        }
        Ok(handoff)
    }

    /// With no attempt left the handoff fails, goes back to its sender, and is put to the coordinator.
    pub(super) async fn return_handoff(&mut self, handoff: Handoff, last: &Assignment, why: String) -> Result<()> {
        let handoff = self.fail_handoff(handoff, why.clone()).await?;
        let (coordinator, responsible) = (self.coordinator().await?, self.responsible_for(&last.chain).await?);
        if handoff.sent_by_person && responsible.id != coordinator.id {
            self.ask_person(&responsible, NewInboxItem::on_handoff(InboxKind::Returned, &handoff, &why)).await?;
        }
        self.ask_person(&coordinator, NewInboxItem::on_handoff(InboxKind::HandoffFailed, &handoff, &why))
            .await
            .map(drop)
    }

    /// A reminder is no mention: clients would start a second run on one.
    pub async fn remind_receiver(&mut self, ticket: TicketId) -> Result<()> {
        let pending = self.handoff_on(ticket).await?.filter(|handoff| handoff.status == HandoffStatus::Pending);
        let Some(mut handoff) = pending else { return Ok(()) };
        handoff.overdue = true;
        self.store_handoff(&handoff).await?;
        self.record(entry(EventKind::HandoffOverdue, &handoff)).await?;
        let (task_id, left) = (&handoff.contract.task_id, limits::span(handoff.contract.ack_timeout_minutes * 60));
        let text = format!("Reminder for {}: acknowledge or decline handoff {task_id} within {left}.", handoff.agent);
        let receiver = self.assignment(handoff.assignment_id).await?.agent_id;
        self.notify(receiver, NewInboxItem::on_handoff(InboxKind::Reminder, &handoff, &text)).await?;
        self.insert_message(&handoff.channel(), &self.draft_message(ticket.into(), text)).await
    }

    pub async fn report_deadline(&mut self, ticket: TicketId) -> Result<()> {
        let Some(handoff) = self.open_handoff_on(ticket).await?.filter(|it| it.receipt.is_none()) else {
            return Ok(());
        };
        self.record(entry(EventKind::HandoffDeadlineReached, &handoff)).await?;
        let attempt = self.assignment(handoff.assignment_id).await?;
        let text = format!(
            "Handoff {} has reached its deadline, and {} has not finished. You can extend, reassign or cancel it.",
            handoff.contract.task_id, handoff.agent
        );
        if handoff.sent_by_person {
            return self
                .ask(&attempt.chain, NewInboxItem::on_handoff(InboxKind::Deadline, &handoff, &text))
                .await
                .map(drop);
        }
        self.notify(handoff.sender.id, NewInboxItem::on_handoff(InboxKind::Outcome, &handoff, &text)).await?;
        self.tell_delegator(&attempt, &text).await
    }
}
