//! What an agent reports on its own assignment.

use baton_domain::{
    assignments::{
        Acknowledge, Assignment, AssignmentStatus, Complete, Completion, LateResult, Outcome, ReportProgress,
        ReportUsage,
    },
    audit::{Change, EventKind, Field},
    channels::MessageKind,
    ids::AssignmentId,
    inbox::InboxKind,
    limits,
    tickets::Status,
};

use crate::{Result, audit::Entry, command::Handle, command::Residue, command::Writer, inbox::NewInboxItem};

impl Handle for Acknowledge {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let assignment = writer.own_assignment(self.assignment).await?;
        if assignment.is_acknowledged()? { Ok(assignment) } else { writer.accept(assignment).await }
    }
}

impl Handle for ReportProgress {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let mut assignment = writer.own_assignment(self.assignment).await?;
        let (before, message) = (assignment.status, limits::optional_prose("message", Some(&self.message))?);
        let latest =
            message.as_deref().map_or("Working.".into(), |message| limits::clipped(message, limits::SUMMARY_CHARS));
        assignment.progress(latest, writer.now)?;
        writer.store_assignment(&assignment).await?;
        writer.record(Entry::on_step(before, &assignment).note(message)).await?;
        Ok(assignment)
    }
}

impl Handle for ReportUsage {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let before = writer.own_assignment(self.assignment).await?;
        let mut after = before.clone();
        after.add_usage(self.cost_cents, self.tokens)?;
        writer.store_assignment(&after).await?;
        let changes = [
            Change::between(Field::CostCents, &before.cost_cents, &after.cost_cents),
            Change::between(Field::Tokens, &before.tokens, &after.tokens),
        ];
        writer
            .record(Entry::on_assignment(EventKind::UsageReported, &after).changes(changes.into_iter().flatten()))
            .await?;
        writer.seeing_all().bill(&before, &after).await?;
        writer.assignment(after.id).await
    }
}

impl Handle for Complete {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let assignment = writer.own_assignment(self.assignment).await?;
        if self.status == Outcome::Completed {
            assignment.check_finisher(&writer.actor)?;
        }
        // Refusing a blank summary would leave finished work to time out.
        let summary = limits::optional_prose("summary", Some(&self.summary))?.unwrap_or("No summary was given.".into());
        match assignment.judge_completion(self.status.into(), &summary)? {
            Completion::Repeat => Ok(assignment),
            Completion::Ends => {
                writer.post_result(&assignment, MessageKind::Result, &summary).await?;
                // A receiver that can only chat may decline in what it sends as its result.
                writer.heed_chat(&summary).await?;
                match writer.assignment(assignment.id).await? {
                    declined if !declined.status.is_active() => Ok(declined),
                    assignment => writer.end(assignment, self.status.into(), summary).await,
                }
            }
            Completion::Late => {
                let late = LateResult {
                    success: self.status == Outcome::Completed,
                    summary,
                    at: writer.now,
                    accepted_by: None,
                };
                Err(writer.refuse_leaving(assignment.ended(), Residue::LateResult(assignment.id, late)))
            }
        }
    }
}

impl Writer {
    pub async fn own_assignment(&mut self, id: AssignmentId) -> Result<Assignment> {
        let assignment = self.assignment(id).await?;
        assignment.check_worker(&self.actor)?;
        Ok(assignment)
    }

    pub(super) async fn accept(&mut self, mut assignment: Assignment) -> Result<Assignment> {
        let before = assignment.status;
        if before == AssignmentStatus::Queued {
            if let Some(agent) = self.worker(assignment.agent_id).await? {
                agent.check_room(self.busy(&agent).await?)?;
            }
            assignment.check_turn(&self.turns_on(&assignment.channel, assignment.agent_id).await?)?;
            self.settle(assignment.id, &[InboxKind::Waiting]).await?;
        }
        assignment.accept(self.now);
        self.store_assignment(&assignment).await?;
        self.record(Entry::on_step(before, &assignment)).await?;
        self.move_ticket_of(&assignment, Status::InProgress).await?;
        Ok(assignment)
    }

    /// Keeps the first result that came too late, and offers a successful one to the responsible person.
    pub async fn keep_late_result(&mut self, id: AssignmentId, late: LateResult) -> Result<()> {
        let mut assignment = self.assignment(id).await?;
        if assignment.late_result.is_some() {
            return Ok(());
        }
        self.post_result(&assignment, MessageKind::LateResult, &late.summary).await?;
        if late.success {
            self.ask(&assignment.chain, NewInboxItem::on_assignment(InboxKind::LateResult, &assignment, &late.summary))
                .await?;
        }
        assignment.late_result = Some(late);
        self.store_assignment(&assignment).await
    }
}
