//! Finds tickets, in each of their three sizes.

use baton_domain::{
    Code, Refusal,
    ids::{TicketId, TicketRef},
    tickets::{Fields, Progress, Ticket, TicketRow, TicketTag},
};

use crate::{
    Result,
    command::Reader,
    store::{Arg, Load, Sql},
};

pub(crate) const ROW_JOINS: &str = "LEFT JOIN @all_principals assignee ON assignee.id = t.assignee_id \
    LEFT JOIN @all_tickets parent ON parent.id = t.parent_id \
    LEFT JOIN @all_projects project ON project.id = t.project_id";
const REST_JOINS: &str = "LEFT JOIN @all_principals author ON author.id = t.created_by \
    LEFT JOIN @all_principals delegator ON delegator.id = t.delegated_by \
    LEFT JOIN @all_teams team ON team.id = t.team_id";

load_fields!(Progress { done, total, cancelled });

load_columns! {
    /// From `tickets t`.
    pub(crate) const TAG for TicketTag { id: "t.id", key: "t.key", title: "t.title", status: "t.status", }
}

load_columns! {
    /// From `tickets t` and [`ROW_JOINS`].
    pub(crate) const ROW for TicketRow {
        id: "t.id",
        key: "t.key",
        number: "t.number",
        version: "t.version",
        origin_kind: "t.origin_kind",
        title: "t.title",
        status: "t.status",
        priority: "t.priority",
        labels: "t.labels",
        due_date: "t.due_date",
        assignee: "assignee.id, assignee.name, assignee.kind",
        co_assignees: "(SELECT string_agg(co.name, '\n') FROM @collaborators c CROSS JOIN @all_principals co \
            WHERE c.ticket_id = t.id AND c.role = 'assignee' \
            AND co.id = c.principal_id AND co.id IS DISTINCT FROM t.assignee_id)" => lines,
        parent: "parent.key",
        project: "project.id, project.name, project.color",
        children: "t.children_done, t.children_total, t.children_cancelled",
        external_key: "t.external_key",
        created_at: "t.created_at",
        updated_at: "t.updated_at",
        deleted_at: "t.deleted_at",
    }
}

load_columns! {
    /// From `tickets t`, [`ROW_JOINS`] and [`REST_JOINS`].
    const FIELDS for Fields {
        title: "t.title",
        description: "t.description",
        status: "t.status",
        priority: "t.priority",
        labels: "t.labels",
        due_date: "t.due_date",
        assignee: "assignee.id, assignee.name, assignee.kind",
        team: "team.id, team.name",
        parent: "parent.key",
        project: "project.id, project.name, project.color",
        linked_prs: "t.linked_prs",
        budget_cents: "t.budget_cents",
        error_message: "t.error_message",
        created_by: "author.id, author.name, author.kind",
        raw_status: "t.raw_status",
        url: "t.url",
        external_assignee: "t.external_assignee",
    }
}

load_columns! {
    /// After [`FIELDS`].
    const REST for Ticket {
        fields,
        id: "t.id",
        key: "t.key",
        number: "t.number",
        version: "t.version",
        origin_kind: "t.origin_kind",
        created_at: "t.created_at",
        updated_at: "t.updated_at",
        provider: "t.provider",
        external_key: "t.external_key",
        external_creator: "t.external_creator",
        parent_id: "t.parent_id",
        channel_id: "t.channel_id",
        delegated_by: "delegator.id, delegator.name, delegator.kind",
        delegation_depth: "t.delegation_depth",
        delegation_root: "t.delegation_root",
        children: "t.children_done, t.children_total, t.children_cancelled",
        started_at: "t.started_at",
        blocked_at: "t.blocked_at",
        finished_at: "t.finished_at",
        deleted_at: "t.deleted_at",
        field_versions: "t.field_versions",
    }
}

/// No name has a line break.
fn lines(names: Option<String>) -> Vec<String> {
    let mut names: Vec<_> = names.iter().flat_map(|names| names.lines()).map(str::to_owned).collect();
    names.sort_unstable();
    names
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
        let query = sql!("SELECT {FIELDS}, {REST} FROM @tickets t {ROW_JOINS} {REST_JOINS} WHERE ?", condition);
        Ok(self.all_shown(query).await?.into_iter().next())
    }

    /// The tickets in which a unique `column` has one of these values, each with its value. Those in the trash too.
    pub async fn tickets_by<T: Arg + Load>(
        &mut self,
        column: &'static str,
        values: &[T],
        condition: Sql,
    ) -> Result<Vec<(T, Ticket)>> {
        let mut found = Vec::new();
        for values in values.chunks(Sql::MOST_VALUES) {
            let query = sql!(
                "SELECT wanted.column1, {FIELDS}, {REST} FROM ? AS wanted CROSS JOIN @tickets t {ROW_JOINS} {REST_JOINS}
                 WHERE t.{column} = wanted.column1 AND ?", Sql::table(values), condition);
            found.extend(self.all_shown::<(T, Ticket)>(query).await?);
        }
        Ok(found)
    }

    /// Oldest first, those in the trash too.
    pub async fn ticket_ids_where(&mut self, condition: Sql) -> Result<Vec<TicketId>> {
        let query = sql!("SELECT t.id FROM @tickets t WHERE ?", condition);
        let mut ids: Vec<TicketId> = self.db.all(query).await?;
        ids.sort_unstable();
        Ok(ids)
    }
}
