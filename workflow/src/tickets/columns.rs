//! A ticket's columns: those that each of its three sizes is read from, and those that are written.

use baton_domain::tickets::{Fields, Progress, Ticket, TicketRow, TicketTag};

use crate::store::{Columns, Json};

pub(crate) const ROW_JOINS: &str = "LEFT JOIN @all_principals assignee ON assignee.id = t.assignee_id \
    LEFT JOIN @all_tickets parent ON parent.id = t.parent_id \
    LEFT JOIN @all_projects project ON project.id = t.project_id";
pub(super) const REST_JOINS: &str = "LEFT JOIN @all_principals author ON author.id = t.created_by \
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
        start_date: "t.start_date",
        estimate: "t.estimate",
        iteration: "t.iteration_id, (SELECT name FROM @all_iterations WHERE id = t.iteration_id)",
        rank: "t.rank",
        assignee: "assignee.id, assignee.name, assignee.kind",
        external_assignee: "t.external_assignee",
        co_assignees: "(SELECT string_agg(co.name, '\n') FROM @collaborators c CROSS JOIN @all_principals co \
            WHERE c.ticket_id = t.id AND c.role = 'assignee' \
            AND co.id = c.principal_id AND co.id IS DISTINCT FROM t.assignee_id)" => lines,
        blocked: "COALESCE((SELECT CAST(1 AS BIGINT) FROM @links[by_target] block CROSS JOIN @all_tickets blocker \
            WHERE t.status NOT IN ('done', 'cancelled') AND block.target_id = t.id AND block.type = 'blocks' \
            AND blocker.id = block.source_id AND blocker.deleted_at IS NULL \
            AND blocker.status NOT IN ('done', 'cancelled') LIMIT 1), 0)",
        at_work: "(SELECT worker.name FROM @assignments[by_channel] run CROSS JOIN @all_principals worker \
            WHERE run.channel_id = t.id AND run.status || '' IN ('accepted', 'running') \
            AND worker.id = run.agent_id AND worker.kind = 'agent' LIMIT 1)",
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
    pub(super) const FIELDS for Fields {
        title: "t.title",
        description: "t.description",
        status: "t.status",
        priority: "t.priority",
        labels: "t.labels",
        due_date: "t.due_date",
        start_date: "t.start_date",
        estimate: "t.estimate",
        iteration: "t.iteration_id, (SELECT name FROM @all_iterations WHERE id = t.iteration_id)",
        rank: "t.rank",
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
    pub(super) const REST for Ticket {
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

pub(super) fn mutable_columns(ticket: &Ticket) -> Columns {
    let Fields {
        title,
        description,
        status,
        priority,
        labels,
        due_date,
        start_date,
        estimate,
        iteration,
        rank,
        assignee,
        team,
        parent: _,
        project,
        linked_prs,
        budget_cents,
        error_message,
        created_by,
        raw_status,
        url,
        external_assignee,
    } = &ticket.fields;
    columns! {
        title: title,
        description: description,
        status: status,
        priority: priority,
        labels: Json(labels),
        due_date: due_date,
        start_date: start_date,
        estimate: estimate,
        iteration_id: iteration.as_ref().map(|iteration| iteration.id),
        rank: rank,
        place: ticket.place(),
        assignee_id: assignee.as_ref().map(|assignee| assignee.id),
        team_id: team.as_ref().map(|team| team.id),
        parent_id: ticket.parent_id,
        project_id: project.as_ref().map(|project| project.id),
        linked_prs: Json(linked_prs),
        budget_cents: budget_cents,
        error_message: error_message,
        created_by: created_by.as_ref().map(|author| author.id),
        raw_status: raw_status,
        url: url,
        external_assignee: external_assignee,
        version: ticket.version,
        field_versions: Json(&ticket.field_versions),
        updated_at: ticket.updated_at,
        provider: ticket.provider,
        external_key: ticket.external_key,
        external_creator: ticket.external_creator,
        started_at: ticket.started_at,
        blocked_at: ticket.blocked_at,
        finished_at: ticket.finished_at,
        deleted_at: ticket.deleted_at,
    }
}
