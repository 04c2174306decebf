//! Finding, reading, creating and editing tickets.

use baton_domain::channels::TimelineEntry;
use baton_domain::ids::PrincipalRef;
use baton_domain::tickets::{CreateTicket, EditTicket, TicketFilter, TicketPatch};
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::OnTicket;
use crate::arguments::Both;
use crate::mcp::caller::Caller;
use crate::mcp::lists::Pages;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

const LATEST_COMMENTS: usize = 10;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "list_tickets",
            Effect::Reads,
            list_tickets,
            "List or search tickets, in short form. Every filter that you give must hold. \
             To find work that can be claimed now, give ready true and assignee \"none\" or \"me\".",
        ),
        Tool::new(
            "get_ticket",
            Effect::Reads,
            get_ticket,
            "Read one ticket: its text and version, whether it is ready, the statuses that you may move it to, \
             its links, sub-tickets, assignments, budget and latest comments.",
        ),
        Tool::new(
            "create_ticket",
            Effect::Creates,
            create_ticket,
            "Create a ticket. Give `parent` to split one into parts. Only a `team` starts work, and an assignee does not: \
             to have another agent do it, use `delegate_task` instead.",
        ),
        Tool::new(
            "update_ticket",
            Effect::Changes,
            update_ticket,
            "Change a ticket's fields. One that is left out stays, null clears one, and a list is replaced whole. \
             A new title or description needs `expected_version`, from `get_ticket`. For the status, use `set_ticket_status`. \
             Setting `team` dispatches that team's leader.",
        ),
        Tool::new(
            "assign_ticket",
            Effect::Changes,
            assign_ticket,
            "Record who owns a ticket. This starts no work: use `claim_ticket` to begin it yourself, \
             or `dispatch_ticket` to have an agent begin.",
        )
        .requiring(&["assignee"]),
    ]
}

async fn list_tickets(caller: Caller, Both(filter, pages): Both<TicketFilter, Pages>) -> Answer {
    let (caller, filter) = (&caller, &filter);
    pages
        .read(|paging| async move { caller.baton().tickets(&caller.actor, filter, &paging).await }, views::ticket)
        .await
}

async fn get_ticket(caller: Caller, OnTicket { ticket }: OnTicket) -> Answer {
    let detail = caller.baton().ticket_detail(&caller.actor, &ticket).await?;
    let comments = detail.timeline.items.iter().filter_map(|entry| match entry {
        TimelineEntry::Message(message) => Some(views::clipped_message(message)),
        TimelineEntry::Event(_) => None,
    });
    let comments: Vec<_> = comments.collect();
    Ok(views::sparse(json!({
        "ticket": views::sparse(json!(detail.ticket)),
        "readiness": detail.readiness,
        "date_conflicts": detail.conflicts.iter().map(|it| &it.sentence).collect::<Vec<_>>(),
        "points_below": detail.points_below,
        "allowed": detail.ticket.status.successors(),
        "links": detail.links,
        "sub_tickets": detail.children.items.iter().map(views::ticket).collect::<Vec<_>>(),
        "has_more_sub_tickets": detail.children.next_cursor.map(|_| true),
        "collaborators": detail.collaborators,
        "assignments": detail.assignments.iter().map(views::assignment).collect::<Vec<_>>(),
        "handoff": detail.handoff.as_ref().map(views::handoff),
        "budget": detail.meter,
        "latest_comments": comments[comments.len().saturating_sub(LATEST_COMMENTS)..],
    })))
}

async fn create_ticket(caller: Caller, new: CreateTicket) -> Answer {
    Ok(views::ticket(&caller.execute(new).await?.row()))
}

async fn update_ticket(caller: Caller, Both(OnTicket { ticket }, patch): Both<OnTicket, TicketPatch>) -> Answer {
    Ok(views::ticket(&caller.execute(EditTicket { ticket, patch }).await?.row()))
}

#[derive(Deserialize, ToSchema)]
struct Ownership {
    /// An agent's name, a person's e-mail address, `me`, or null for nobody.
    // With this attribute, leaving it out is an error and not a null.
    #[serde(deserialize_with = "Option::deserialize")]
    assignee: Option<PrincipalRef>,
}

async fn assign_ticket(caller: Caller, Both(on, Ownership { assignee }): Both<OnTicket, Ownership>) -> Answer {
    update_ticket(caller, Both(on, TicketPatch { assignee: Some(assignee), ..TicketPatch::default() })).await
}
