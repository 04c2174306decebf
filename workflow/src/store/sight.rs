//! What decides who sees the rows of each table that a reader may name.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    /// They are bookkeeping, or say nothing without the row that they hang on.
    ByAll,
    /// By all but guests.
    ByMembers,
    WithProject(&'static str),
    WithChannel(&'static str),
    /// With the channel, but not by guests.
    AsWork(&'static str),
    AsTicket,
    AsEvent,
    AsPerson,
    AsInboxItem,
    AsFile,
    AsView,
    AsPipeline,
    AsPlan,
    /// Only a project's are of one audience.
    AsTally,
}

pub(super) fn seen(table: &str) -> Option<Seen> {
    Some(match table {
        "tickets" => Seen::AsTicket,
        "events" => Seen::AsEvent,
        "principals" => Seen::AsPerson,
        "inbox" => Seen::AsInboxItem,
        "artifacts" => Seen::AsFile,
        "views" => Seen::AsView,
        "pipelines" | "templates" => Seen::AsPipeline,
        "plans" => Seen::AsPlan,
        "tallies" => Seen::AsTally,
        "projects" => Seen::WithProject("id"),
        "project_members" | "project_updates" => Seen::WithProject("project_id"),
        "messages" => Seen::WithChannel("channel_id"),
        "assignments" | "diffs" | "transcripts" => Seen::AsWork("channel_id"),
        "handoffs" | "pipeline_runs" | "plan_steps" => Seen::AsWork("ticket_id"),
        "agents" | "approvals" | "channels" | "channel_autonomy" | "connections" | "import_sources" | "invitations"
        | "iterations" | "join_requests" | "listeners" | "mails" | "spending" | "teams" | "webhooks"
        | "webhook_deliveries" => Seen::ByMembers,
        "awaited" | "awaited_people" | "collaborators" | "field_versions" | "follows" | "former_times" | "hops"
        | "idempotency_keys" | "iteration_tickets" | "labels" | "links" | "log_cursors" | "mention_chains"
        | "origins" | "private_projects" | "pull_requests" | "reservations" | "ticket_chains" | "ticket_labels"
        | "timers" | "tokens" | "undone" | "watches" | "workspaces" => Seen::ByAll,
        _ => return None,
    })
}
