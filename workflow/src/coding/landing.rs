//! From a change's approval to its merge. Its ticket stays in review until then, and a merge that fails goes to someone.

use baton_domain::assignments::Assignment;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::coding::{CodeChange, Landing, MergeOutcome, ReportMerge};
use baton_domain::ids::TicketId;
use baton_domain::inbox::InboxKind;
use baton_domain::members::Via;
use baton_domain::sync::Connection;
use baton_domain::tickets::{Status, Ticket};

use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::store::Sql;

fn entry(kind: EventKind, run: &Assignment, change: &CodeChange) -> Entry {
    let branch = if kind == EventKind::BranchMerged { &change.branch.base } else { &change.branch.name };
    let facts = [Change::added(Field::Commit, change.branch.short_commit()), Change::added(Field::Branch, branch)];
    Entry::on_assignment(kind, run).changes(facts)
}

impl Handle for ReportMerge {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let run = writer.assignment(self.assignment).await?;
        if !writer.actor.is_system() {
            run.check_worker(&writer.actor)?;
            writer.actor.check_own_token()?;
        }
        let is_for_runner = run.merge_order().is_some();
        // It may have been withdrawn meanwhile, or this may be a repeat.
        let Some(change) = run.change.clone().filter(|_| is_for_runner || writer.actor.is_system() && run.is_landing())
        else {
            return Ok(());
        };
        let mut baton = writer.as_baton();
        baton.actor.via = Via::Merge;
        match self.outcome {
            MergeOutcome::Merged => {
                let run = baton.mark_merged(run, change).await?;
                baton.move_ticket_of(&run, Status::Done).await
            }
            MergeOutcome::Conflict { files } => {
                let conflict = change.conflict(&files);
                let run = baton.shelve(run, change, &conflict).await?;
                baton.send_back(run, conflict).await
            }
            MergeOutcome::Blocked { reason } => baton.shelve(run, change, &reason).await.map(drop),
        }
    }
}

impl Reader {
    /// Those whose change waits for a runner or a forge, oldest first.
    pub async fn landing_where(&mut self, condition: Sql) -> Result<Vec<Assignment>> {
        self.assignments_from("@all_assignments[by_landing]", sql!("landing = 1 AND ?", condition)).await
    }
}

impl Writer {
    /// The event is what asks a runner to merge. Approving twice does nothing.
    pub async fn approve_change(&mut self, run: &Assignment, change: &CodeChange, note: Option<String>) -> Result<()> {
        if change.landing == Landing::Approved {
            return Ok(());
        }
        let (mut writer, mut change) = (self.seeing_all(), change.clone());
        change.approve(writer.actor.principal.clone());
        writer.record(entry(EventKind::MergeApproved, run, &change).note(note)).await?;
        let run = writer.store_change(run.clone(), change.clone()).await?;
        match writer.wake_forge(&run).await? {
            Some(obstacle) => writer.as_baton().shelve(run, change, &obstacle).await.map(drop),
            None => Ok(()),
        }
    }

    /// Has the connection for a pushed change run now. Says why, if none can open its pull request.
    pub async fn wake_forge(&mut self, run: &Assignment) -> Result<Option<String>> {
        let Some(CodeChange { branch, pull_request, .. }) = run.change.as_ref().filter(|_| run.is_landing()) else {
            return Ok(None);
        };
        let Some(repository) = &branch.repository else { return Ok(None) };
        let connections = self.connections().await?;
        let Some(connection) =
            Connection::serving(&connections, repository).filter(|it| !it.read_only || pull_request.is_some())
        else {
            return Ok(Some(format!(
                "No connection can open a pull request in {repository}. Add one in Settings and approve again, \
                 or merge {} yourself and move the ticket to Done.",
                branch.name
            )));
        };
        let now = self.now;
        self.db.execute(sql!("UPDATE connections SET due_at = ? WHERE id = ?", now, connection.id)).await?;
        Ok(None)
    }

    /// Keeps what waits to land in step with its ticket.
    pub async fn keep_landing(&mut self, ticket: &Ticket) -> Result<()> {
        for run in self.landing_on(ticket.id).await? {
            let Some(mut change) = run.change.clone() else { continue };
            change.follow(ticket);
            if run.change.as_ref() != Some(&change) {
                self.store_assignment(&Assignment { change: Some(change), ..run }).await?;
            }
        }
        Ok(())
    }

    async fn landing_on(&mut self, ticket: TicketId) -> Result<Vec<Assignment>> {
        self.landing_where(sql!("ticket_id = ?", ticket)).await
    }

    pub(super) async fn mark_merged(&mut self, run: Assignment, change: CodeChange) -> Result<Assignment> {
        if change.pull_request.is_none() {
            self.record(entry(EventKind::BranchMerged, &run, &change)).await?;
        }
        self.store_change(run, CodeChange { landing: Landing::Merged, obstacle: None, ..change }).await
    }

    /// Its review is put to a person again, with the reason.
    async fn shelve(&mut self, run: Assignment, mut change: CodeChange, why: &str) -> Result<Assignment> {
        change.shelve(Some(why));
        self.record(entry(EventKind::MergeFailed, &run, &change).note(change.obstacle.clone())).await?;
        if let Some(ticket) = run.ticket_id {
            self.settle_on_ticket(ticket, &[InboxKind::Review]).await?;
        }
        self.store_change(run, change).await
    }

    pub(super) async fn store_change(&mut self, run: Assignment, change: CodeChange) -> Result<Assignment> {
        let run = Assignment { change: Some(change), ..run };
        self.trace.tickets.extend(run.ticket_id);
        self.store_assignment(&run).await.map(|()| run)
    }
}
