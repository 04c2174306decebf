//! Storing and finding assignments.

use baton_domain::Refusal;
use baton_domain::assignments::{Assignment, AssignmentFilter, AssignmentStatus, TimerKind};
use baton_domain::ids::{AssignmentId, ChannelId, PrincipalId, TicketId};
use baton_domain::members::Actor;
use baton_domain::page::{Page, Paging};

use crate::command::{News, Reader, Writer};
use crate::store::{Columns, Json, Sql};
use crate::{Baton, Result};

/// A record has the names of its day, so it is read with today's.
const STORED: &str = "seq, record, (SELECT name FROM @all_principals WHERE id = agent_id), \
    (SELECT name FROM @all_channels WHERE id = channel_id)";

type Stored = (i64, Json<Assignment>, Option<String>, Option<String>);

fn as_named_now((_, Json(mut assignment), agent, channel): Stored) -> Assignment {
    assignment.agent = agent.unwrap_or(assignment.agent);
    assignment.channel.name = channel.unwrap_or(assignment.channel.name);
    if let Some(worker) = assignment.chain.agents.last_mut().filter(|it| it.id == assignment.agent_id) {
        worker.name.clone_from(&assignment.agent);
    }
    assignment
}

impl Baton {
    pub async fn assignment(&self, actor: &Actor, id: AssignmentId) -> Result<Assignment> {
        self.reader(actor).await?.assignment(id).await
    }

    /// Newest first.
    pub async fn assignments(
        &self,
        actor: &Actor,
        filter: &AssignmentFilter,
        paging: &Paging,
    ) -> Result<Page<Assignment>> {
        let mut reader = self.reader(actor).await?;
        let conditions = reader.assignment_conditions(filter).await?;
        reader.latest_assignments(conditions, paging).await
    }
}

impl Reader {
    /// An agent also finds its own that has ended where it no longer sees, to learn of that and to report late.
    pub async fn assignment(&mut self, id: AssignmentId) -> Result<Assignment> {
        let mut found = self.assignments_where(sql!("id = ?", id)).await?.pop();
        if found.is_none() && !self.scope().is_guests() {
            let own = self.all_assignments_where(sql!("id = ? AND agent_id = ?", id, self.actor.id())).await?.pop();
            found = self.shown(own).await?;
        }
        Ok(found.ok_or_else(|| Refusal::not_found("assignment", id))?)
    }

    /// Oldest first.
    pub async fn assignments_where(&mut self, condition: Sql) -> Result<Vec<Assignment>> {
        let found = self.assignments_from("@assignments", condition).await?;
        self.with_waits_shown(found).await
    }

    /// Of an assignment in sight, only what it waits for can be hidden.
    async fn with_waits_shown(&mut self, all: Vec<Assignment>) -> Result<Vec<Assignment>> {
        if all.iter().any(|run| run.waits_for.is_some()) { self.shown(all).await } else { Ok(all) }
    }

    /// Hidden ones too.
    pub async fn all_assignments_where(&mut self, condition: Sql) -> Result<Vec<Assignment>> {
        self.assignments_from("@all_assignments", condition).await
    }

    pub async fn assignments_from(&mut self, source: &'static str, condition: Sql) -> Result<Vec<Assignment>> {
        // Sorted here, so that the databases choose their index by the condition alone.
        let query = sql!("SELECT {STORED} FROM {source} WHERE ?", condition);
        let mut rows: Vec<Stored> = self.db.all(query).await?;
        rows.sort_by_key(|(seq, ..)| *seq);
        Ok(rows.into_iter().map(as_named_now).collect())
    }

    pub async fn active_of(&mut self, agent: PrincipalId) -> Result<Vec<Assignment>> {
        self.all_assignments_where(sql!("agent_id = ? AND finished_at IS NULL", agent)).await
    }

    /// Oldest first.
    pub async fn under_way_of(&mut self, agent: PrincipalId) -> Result<Vec<Assignment>> {
        let statuses = [AssignmentStatus::Accepted, AssignmentStatus::Running];
        self.assignments_from(
            "@all_assignments[by_queue]",
            sql!("agent_id = ? AND status IN ?", agent, statuses.as_slice()),
        )
        .await
    }

    pub async fn active_on(&mut self, ticket: TicketId) -> Result<Vec<Assignment>> {
        self.assignments_from("@all_assignments[by_ticket]", sql!("ticket_id = ? AND finished_at IS NULL", ticket))
            .await
    }

    /// Oldest first.
    pub async fn active_on_each(&mut self, tickets: &[TicketId]) -> Result<Vec<Assignment>> {
        let query = sql!(
            "SELECT {STORED} FROM ? it CROSS JOIN @assignments[by_ticket] WHERE ticket_id = column1 AND finished_at IS NULL",
            self.db.dialect().ids(tickets)
        );
        let mut active: Vec<_> = self.db.all(query).await?.into_iter().map(as_named_now).collect();
        active.sort_by_key(|run| run.id);
        Ok(active)
    }

    /// On a ticket, that includes the work which is independent of it.
    pub async fn active_in(&mut self, channel: ChannelId) -> Result<Vec<Assignment>> {
        self.assignments_from("@all_assignments[by_channel]", sql!("channel_id = ? AND finished_at IS NULL", channel))
            .await
    }

    /// The latest, newest first.
    pub async fn runs_on(&mut self, ticket: TicketId) -> Result<Vec<Assignment>> {
        Ok(self.latest_assignments(sql!("ticket_id = ?", ticket), &Paging::first(20)).await?.items)
    }

    pub async fn latest_assignments(&mut self, conditions: Sql, paging: &Paging) -> Result<Page<Assignment>> {
        let (size, before) = (paging.size()?, paging.position()?.unwrap_or(i64::MAX));
        let query = sql!(
            "SELECT {STORED} FROM @assignments WHERE ? AND seq < ? ORDER BY seq DESC LIMIT ?",
            conditions,
            before,
            size + 1
        );
        let rows: Vec<Stored> = self.db.all(query).await?;
        let page = Page::cut(rows, size, |(seq, ..)| *seq).map(as_named_now);
        Ok(Page { items: self.with_waits_shown(page.items).await?, ..page })
    }

    async fn assignment_conditions(&mut self, filter: &AssignmentFilter) -> Result<Sql> {
        let mut all = sql!("TRUE");
        if let Some(agent) = &filter.agent {
            let id = self.principal_past_or_present(agent).await?;
            all.and(sql!("agent_id = ?", id));
        }
        if let Some(ticket) = &filter.ticket {
            let id = self.ticket_even_in_trash(ticket).await?.id;
            all.and(sql!("ticket_id = ?", id));
        }
        if let Some(channel) = &filter.channel {
            let id = self.channel(channel).await?.id;
            all.and(sql!("channel_id = ?", id));
        }
        if let Some(statuses) = &filter.status {
            all.and(sql!("status IN ?", statuses.0.as_slice()));
        }
        if let Some(root) = filter.root {
            all.and(sql!("root_id = ?", root));
        }
        if let Some(waiting) = filter.waiting {
            all.and(sql!("waiting = ?", waiting));
        }
        if let Some(escalated) = filter.escalated {
            all.and(sql!("escalated = ?", escalated));
        }
        Ok(all)
    }
}

impl Writer {
    /// `seq` is the event that created it.
    pub(super) async fn insert_assignment(&mut self, assignment: &Assignment, seq: i64) -> Result<()> {
        let identity = columns! {
            id: assignment.id,
            workspace_id: self.workspace,
            seq: seq,
            agent_id: assignment.agent_id,
            channel_id: assignment.channel_id,
            ticket_id: assignment.ticket_id,
            root_id: assignment.chain.root,
        };
        self.db.execute(identity.and(mutable_columns(assignment)).insert_into("assignments")).await?;
        self.set_timer(TimerKind::Assignment, assignment.id, assignment.deadline).await?;
        self.note(News::Attempt(assignment.clone()));
        Ok(())
    }

    /// Stores the assignment, and sets its timer to its deadline: the two never differ.
    pub async fn store_assignment(&mut self, assignment: &Assignment) -> Result<()> {
        let update =
            sql!("UPDATE assignments SET ? WHERE id = ?", mutable_columns(assignment).assignments(), assignment.id);
        self.db.execute(update).await?;
        self.set_timer(TimerKind::Assignment, assignment.id, assignment.deadline).await?;
        self.note(News::Progress(assignment.clone()));
        Ok(())
    }
}

fn mutable_columns(assignment: &Assignment) -> Columns {
    columns! {
        status: assignment.status,
        escalated: assignment.escalation.is_some(),
        held: assignment.held || assignment.is_waiting(),
        waiting: assignment.is_waiting(),
        landing: assignment.is_landing(),
        finished_at: assignment.finished_at,
        record: Json(assignment),
    }
}
