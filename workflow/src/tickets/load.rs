//! Finds tickets, in each of their three sizes.

use baton_domain::{
    Code, Refusal,
    ids::{TicketId, TicketRef},
    tickets::{Progress, Ticket, TicketRow, TicketTag},
};

use crate::{
    Result,
    store::{Arg, Load, Row, Sql},
    transaction::Reader,
};

/// The columns of a [`TicketTag`], from `tickets t`.
pub(crate) const TAG: &str = "t.id, t.key, t.title, t.status";

/// The columns of a [`TicketRow`], from `tickets t` and [`ROW_JOINS`].
pub(crate) const ROW: &str = "t.id, t.key, t.number, t.version, t.origin_kind, t.title, t.status, t.priority, \
    t.labels, t.due_date, assignee.id, assignee.name, assignee.kind, parent.key, project.id, project.name, \
    project.color, t.children_done, t.children_total, t.children_cancelled, t.external_key, t.created_at, \
    t.updated_at, t.deleted_at";

pub(crate) const ROW_JOINS: &str = "LEFT JOIN principals assignee ON assignee.id = t.assignee_id \
    LEFT JOIN tickets parent ON parent.id = t.parent_id LEFT JOIN projects project ON project.id = t.project_id";

/// What a [`Ticket`] has beyond its row.
const REST: &str = "author.id, author.name, author.kind, t.description, t.provider, t.url, t.raw_status, \
    t.external_assignee, t.external_creator, t.parent_id, t.channel_id, t.linked_prs, t.started_at, t.blocked_at, \
    t.finished_at, t.error_message, t.field_versions, \
    delegator.id, delegator.name, delegator.kind, t.delegation_depth, t.delegation_root, t.budget_cents, team.id, team.name";

const REST_JOINS: &str = "LEFT JOIN principals author ON author.id = t.created_by \
    LEFT JOIN principals delegator ON delegator.id = t.delegated_by LEFT JOIN teams team ON team.id = t.team_id";

load_fields!(TicketTag { id, key, title, status });
load_fields!(Progress { done, total, cancelled });

impl Load for TicketRow {
    fn load(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            key: row.take()?,
            number: row.take()?,
            version: row.take()?,
            origin_kind: row.take()?,
            title: row.take()?,
            status: row.take()?,
            priority: row.take()?,
            labels: row.take_json()?,
            due_date: row.take()?,
            assignee: row.take()?,
            parent: row.take()?,
            project: row.take()?,
            children: row.take()?,
            external_key: row.take()?,
            created_at: row.take()?,
            updated_at: row.take()?,
            deleted_at: row.take()?,
        })
    }
}

impl Load for Ticket {
    fn load(row: &mut Row) -> Result<Self> {
        let listed: TicketRow = row.take()?;
        Ok(Self {
            id: listed.id,
            key: listed.key,
            number: listed.number,
            version: listed.version,
            origin_kind: listed.origin_kind,
            title: listed.title,
            status: listed.status,
            priority: listed.priority,
            labels: listed.labels,
            due_date: listed.due_date,
            assignee: listed.assignee,
            parent: listed.parent,
            project: listed.project,
            children: listed.children,
            external_key: listed.external_key,
            created_at: listed.created_at,
            updated_at: listed.updated_at,
            deleted_at: listed.deleted_at,
            created_by: row.take()?,
            description: row.take()?,
            provider: row.take()?,
            url: row.take()?,
            raw_status: row.take()?,
            external_assignee: row.take()?,
            external_creator: row.take()?,
            parent_id: row.take()?,
            channel_id: row.take()?,
            linked_prs: row.take_json()?,
            started_at: row.take()?,
            blocked_at: row.take()?,
            finished_at: row.take()?,
            error_message: row.take()?,
            field_versions: row.take_json()?,
            delegated_by: row.take()?,
            delegation_depth: row.take()?,
            delegation_root: row.take()?,
            budget_cents: row.take()?,
            team: row.take()?,
        })
    }
}

impl Reader {
    /// A ticket outside the trash.
    pub async fn ticket(&mut self, reference: &TicketRef) -> Result<Ticket> {
        let ticket = self.ticket_even_in_trash(reference).await?;
        if ticket.deleted_at.is_some() {
            return Err(Refusal::new(Code::NotFound, format!("{} is in the trash.", ticket.key)).into());
        }
        Ok(ticket)
    }

    pub async fn ticket_even_in_trash(&mut self, reference: &TicketRef) -> Result<Ticket> {
        let condition = match reference.id() {
            Some(id) => sql!("t.id = ?", id),
            None => sql!("t.number = ?", self.actor.workspace.ticket_number(reference.as_str())),
        };
        Ok(self.ticket_where(condition).await?.ok_or_else(|| Refusal::not_found("ticket", reference))?)
    }

    pub async fn ticket_where(&mut self, condition: Sql) -> Result<Option<Ticket>> {
        let query = sql!(
            "SELECT {ROW}, {REST} FROM tickets t {ROW_JOINS} {REST_JOINS} WHERE t.workspace_id = ? AND ?",
            self.workspace,
            condition
        );
        self.db.first(query).await
    }

    /// The tickets in which a unique `column` has one of these values, each with its value. Those in the trash too.
    pub async fn tickets_by<T: Arg + Load>(
        &mut self,
        column: &'static str,
        values: &[T],
        condition: Sql,
    ) -> Result<Vec<(T, Ticket)>> {
        let mut found = Vec::new();
        for values in values.chunks(1024) {
            let query = sql!(
                "SELECT wanted.column1, {ROW}, {REST} FROM ? AS wanted CROSS JOIN tickets t {ROW_JOINS} {REST_JOINS}
                 WHERE t.workspace_id = ? AND t.{column} = wanted.column1 AND ?",
                Sql::table(values),
                self.workspace,
                condition
            );
            found.extend(self.db.all::<(T, Ticket)>(query).await?);
        }
        Ok(found)
    }

    /// Oldest first, those in the trash too.
    pub async fn ticket_ids_where(&mut self, condition: Sql) -> Result<Vec<TicketId>> {
        let query = sql!("SELECT t.id FROM tickets t WHERE t.workspace_id = ? AND ?", self.workspace, condition);
        let mut ids: Vec<TicketId> = self.db.all(query).await?;
        ids.sort_unstable();
        Ok(ids)
    }
}
