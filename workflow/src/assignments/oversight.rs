//! What others do to an assignment: escalate, resolve, extend, cancel, and accept a late result.

use baton_domain::assignments::{
    AcceptLateResult, Assignment, AssignmentStatus, CancelAssignment, Escalate, ExtendAssignment, FollowUpKind,
    ResolveEscalation, check_note_lands,
};
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::inbox::InboxKind;
use baton_domain::tickets::Status;
use baton_domain::{Refusal, limits};

use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, News, Writer};
use crate::inbox::NewInboxItem;

impl Handle for Escalate {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let (mut assignment, reason) =
            (writer.assignment(self.assignment).await?, limits::required_prose("reason", &self.reason)?);
        writer.trace.is_change |= assignment.check_worker(&writer.actor).is_err();
        let shown = limits::clipped(&reason, limits::SUMMARY_CHARS);
        if assignment.escalate(shown, writer.actor.principal.clone(), writer.now)? {
            writer.store_assignment(&assignment).await?;
            let news = NewInboxItem::on_assignment(InboxKind::Escalation, &assignment, &reason);
            writer.record(Entry::on_assignment(EventKind::AssignmentEscalated, &assignment).note(Some(reason))).await?;
            writer.ask(&assignment.chain, news).await?;
        }
        writer.assignment(self.assignment).await
    }
}

impl Handle for ResolveEscalation {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let (mut assignment, note) =
            (writer.assignment(self.assignment).await?, limits::optional_prose("note", self.note.as_deref())?);
        let resolved = assignment.resolve(self.reason.as_deref());
        check_note_lands(note.as_deref(), &resolved)?;
        if !resolved.is_empty() {
            writer.store_assignment(&assignment).await?;
            let is_open = |text: &str| assignment.escalations().any(|open| open.reason == text);
            writer.settle_unless(assignment.id, InboxKind::Escalation, is_open).await?;
            writer.record(Entry::on_assignment(EventKind::EscalationResolved, &assignment).note(note.clone())).await?;
        }
        if let Some(note) = note.filter(|_| assignment.is_told_answers_to(&resolved)) {
            let answer = writer.draft_follow_up(FollowUpKind::Answer, note).answering(&resolved);
            writer.tell_worker(assignment, answer).await?;
        }
        writer.assignment(self.assignment).await
    }
}

impl Handle for ExtendAssignment {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let mut assignment = writer.assignment(self.assignment).await?;
        let before = assignment.deadline;
        assignment.extend(self.seconds, writer.now)?;
        writer.store_assignment(&assignment).await?;
        let extended =
            Entry::on_assignment(EventKind::AssignmentExtended, &assignment).note(Some(limits::span(self.seconds)));
        writer.record(extended.changes([Change::new(Field::Deadline, before, assignment.deadline)])).await?;
        Ok(assignment)
    }
}

impl Handle for CancelAssignment {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let assignment = writer.assignment(self.assignment).await?;
        assignment.check_canceller(&writer.actor)?;
        let reason = limits::optional_prose("reason", self.reason.as_deref())?;
        let reason = reason.unwrap_or_else(|| format!("Cancelled by {}.", writer.actor.name()));
        writer.end(assignment, AssignmentStatus::Cancelled, reason).await
    }
}

impl Handle for AcceptLateResult {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let mut assignment = writer.assignment(self.assignment).await?;
        let none = || Refusal::invalid("This assignment has no late result that reports success.");
        let late = assignment.late_result.as_mut().filter(|late| late.success).ok_or_else(none)?;
        if late.accepted_by.is_some() {
            return Ok(assignment);
        }
        late.accepted_by = writer.actor.principal.clone();
        let summary = late.summary.clone();
        writer.store_assignment(&assignment).await?;
        writer.record(Entry::on_assignment(EventKind::LateResultAccepted, &assignment)).await?;

        writer.note(News::LateResultAccepted(assignment.clone()));
        let mut attempts = writer.assignments_where(sql!("root_id = ?", assignment.chain.root)).await?;
        attempts.retain(|it| {
            it.id == assignment.id || it.earlier_attempts.iter().any(|it| it.assignment_id == assignment.id)
        });
        for attempt in attempts {
            writer.settle(attempt.id, &[InboxKind::LateResult]).await?;
            writer.close_returned(attempt.id).await?;
            if attempt.status.is_active() {
                // Before the cancellation, which would fail the step.
                writer.note(News::Superseded(attempt.clone(), summary.clone()));
                writer
                    .end(attempt, AssignmentStatus::Cancelled, format!("{}'s result was accepted.", assignment.agent))
                    .await?;
            }
        }
        if writer.active_in(assignment.channel_id).await?.iter().all(|run| run.follow_ups.is_empty()) {
            writer.move_ticket_of(&assignment, Status::InReview).await?;
        }
        Ok(assignment)
    }
}
