//! Asks a person to review a dispatched ticket, and carries out the verdict.

use baton_domain::assignments::{FollowUpKind, Review, ReviewTicket, WorkOnTicket};
use baton_domain::audit::EventKind;
use baton_domain::coding::{LineComment, check_merger, latest_change, unmerged_change};
use baton_domain::collaborators::check_completion;
use baton_domain::inbox::InboxKind;
use baton_domain::limits;
use baton_domain::tickets::{SetStatus, Status, StatusChange, Ticket};

use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::inbox::NewInboxItem;

impl Handle for ReviewTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        let Review { accept, reason, assignment_id, commit, comments } = self.review;
        let ticket = writer.ticket(&self.ticket).await?;
        let (runs, handoff) = (writer.runs_on(ticket.id).await?, writer.handoff_on(ticket.id).await?);
        let work = WorkOnTicket { ticket: &ticket, runs: &runs, handoff: handoff.as_ref() };
        let reviewers = writer.appointed_reviewers(ticket.id).await?;
        let is_appointed = writer.actor.id().is_some_and(|id| reviewers.contains(&id));
        work.check_reviewer(&writer.actor, is_appointed)?;
        if accept && ticket.status == Status::Done {
            return Ok(ticket);
        }
        work.check_reviewable(&writer.actor, assignment_id)?;

        let moved = |status, reason| SetStatus {
            ticket: ticket.id.into(),
            change: StatusChange { reason, ..StatusChange::to(status) },
        };
        latest_change(&runs).map_or(Ok(()), |(_, change)| change.check_seen(commit.as_deref()))?;
        let reason = LineComment::spell_out(reason.as_deref(), &comments);
        if accept {
            let note = limits::optional_prose("reason", Some(&reason))?;
            let Some((run, change)) = unmerged_change(&runs) else {
                return Ok(writer.perform(moved(Status::Done, note)).await?.ticket);
            };
            check_merger(&writer.actor, is_appointed)?;
            let collaborators = writer.collaborators(&ticket).await?;
            check_completion(&writer.actor, &ticket, &collaborators)?;
            return writer.approve_change(run, change, note).await.map(|()| ticket);
        }
        let reason = limits::required_prose("reason for requesting changes", &reason)?;
        writer.perform(moved(Status::InProgress, None)).await?;
        match work.to_be_changed_by(&writer.actor) {
            Some(run) => {
                if writer.actor.is_automation() {
                    writer.clear_more(run, false).await?;
                }
                let changes = writer.draft_follow_up(FollowUpKind::Changes, reason);
                writer.tell_worker(run.clone(), changes).await.map(drop)?;
            }
            None => writer
                .record(Entry::on_ticket(EventKind::ChangesRequested, &ticket).note(Some(reason)))
                .await
                .map(drop)?,
        }
        writer.ticket(&self.ticket).await
    }
}

impl Writer {
    /// Keeps a decision with its responsible person for just as long as the ticket, which has nobody on it, awaits one.
    pub(super) async fn keep_review(&mut self, ticket: &Ticket) -> Result<()> {
        let (runs, handoff) = match ticket.status {
            Status::InReview => (self.runs_on(ticket.id).await?, self.handoff_on(ticket.id).await?),
            _ => Default::default(),
        };
        let work = WorkOnTicket { ticket, runs: &runs, handoff: handoff.as_ref() };
        let Some(run) = work.awaiting_a_person() else {
            return self.settle_on_ticket(ticket.id, &[InboxKind::Review]).await.map(drop);
        };
        if self.db.exists(sql!("@inbox WHERE about_id = ? AND kind = ?", run.id, InboxKind::Review)).await? {
            return Ok(());
        }
        self.settle_on_ticket(ticket.id, &[InboxKind::Review, InboxKind::Unattended]).await?;
        let person = self.ask(&run.chain, NewInboxItem::on_result(InboxKind::Review, ticket, run)).await?;
        self.mark_outcome_read(run.id, person).await
    }
}
