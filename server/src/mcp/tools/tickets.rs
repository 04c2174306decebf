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
/// Of links, and of sub-tickets.
const MOST_LINKS: usize = 50;
const DESCRIPTION_CHARS: usize = 20_000;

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
            "Change a ticket's fields. One that is left out stays, one in `clear` is emptied, and a list is replaced whole. \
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

#[derive(Deserialize, ToSchema)]
struct Reading {
    /// To read on in a long description: the `description_next` of the last answer.
    #[serde(default)]
    description_from: usize,
}

async fn get_ticket(
    caller: Caller,
    Both(OnTicket { ticket }, Reading { description_from }): Both<OnTicket, Reading>,
) -> Answer {
    let mut detail = caller.baton().ticket_detail(&caller.actor, &ticket).await?;
    let whole = std::mem::take(&mut detail.ticket.description);
    let mut left = whole.chars().skip(description_from);
    detail.ticket.description = left.by_ref().take(DESCRIPTION_CHARS).collect();
    let comments = detail.timeline.items.iter().filter_map(|entry| match entry {
        TimelineEntry::Message(message) => Some(views::clipped_message(message)),
        TimelineEntry::Event(_) => None,
    });
    let comments: Vec<_> = comments.collect();
    Ok(views::sparse(json!({
        "ticket": views::sparse(json!(detail.ticket)),
        "description_next": left.next().map(|_| description_from + DESCRIPTION_CHARS),
        "readiness": detail.readiness,
        "date_conflicts": detail.conflicts.iter().map(|it| &it.sentence).collect::<Vec<_>>(),
        "points_below": detail.points_below,
        "allowed": detail.ticket.status.successors(),
        "links": detail.links.iter().take(MOST_LINKS).collect::<Vec<_>>(),
        "has_more_links": (detail.links.len() > MOST_LINKS).then_some(true),
        "sub_tickets": detail.children.items.iter().take(MOST_LINKS).map(views::ticket).collect::<Vec<_>>(),
        "has_more_sub_tickets": (detail.children.items.len() > MOST_LINKS || detail.children.next_cursor.is_some()).then_some(true),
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

#[derive(Deserialize, ToSchema)]
struct Editing {
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Clearable {
    Description,
    DueDate,
    StartDate,
    Estimate,
    Iteration,
    Assignee,
    Team,
    Parent,
    Project,
}

async fn update_ticket(
    caller: Caller,
    Both(OnTicket { ticket }, Both(Editing { clear }, mut patch)): Both<OnTicket, Both<Editing, TicketPatch>>,
) -> Answer {
    for field in clear {
        match field {
            Clearable::Description => patch.description = Some(String::new()),
            Clearable::DueDate => patch.due_date = Some(None),
            Clearable::StartDate => patch.start_date = Some(None),
            Clearable::Estimate => patch.estimate = Some(None),
            Clearable::Iteration => patch.iteration = Some(None),
            Clearable::Assignee => patch.assignee = Some(None),
            Clearable::Team => patch.team = Some(None),
            Clearable::Parent => patch.parent = Some(None),
            Clearable::Project => patch.project = Some(None),
        }
    }
    Ok(views::ticket(&caller.execute(EditTicket { ticket, patch }).await?.row()))
}

#[derive(Deserialize, ToSchema)]
struct Ownership {
    /// An agent's name, a person's e-mail address, `me`, or `none` for nobody.
    // With this attribute, leaving it out is an error and not a null.
    #[serde(deserialize_with = "Option::deserialize")]
    assignee: Option<PrincipalRef>,
}

async fn assign_ticket(caller: Caller, Both(on, Ownership { assignee }): Both<OnTicket, Ownership>) -> Answer {
    let assignee = assignee.filter(|it| it.as_str() != TicketFilter::NONE);
    update_ticket(
        caller,
        Both(
            on,
            Both(Editing { clear: Vec::new() }, TicketPatch { assignee: Some(assignee), ..TicketPatch::default() }),
        ),
    )
    .await
}
