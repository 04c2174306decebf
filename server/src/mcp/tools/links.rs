//! Tying a ticket to other tickets, to collaborators and to pull requests.

use baton_domain::collaborators::{CollaboratorRole, SetCollaborator};
use baton_domain::ids::{PrincipalRef, TicketRef};
use baton_domain::links::{AddRelation, RemoveRelation};
use baton_domain::tickets::LinkPullRequest;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::OnTicket;
use crate::arguments::{Both, NewLink, PullRequest};
use crate::mcp::caller::Caller;
use crate::mcp::tool::{Answer, Effect, Tool};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "link_tickets",
            Effect::Changes,
            link_tickets,
            "Relate two tickets. Read it as \"ticket type target\": ACME-2 blockedBy ACME-1 keeps ACME-2 from being ready \
             until ACME-1 is done. subIssueOf and parentOf set a parent, in place of any earlier one. A cycle is refused.",
        ),
        Tool::new(
            "unlink_tickets",
            Effect::Changes,
            unlink_tickets,
            "Remove a relation between two tickets, named as in `link_tickets`.",
        ),
        Tool::new(
            "add_ticket_collaborator",
            Effect::Changes,
            add_ticket_collaborator,
            "Give a person or an agent a role on a ticket, in place of any that they had. \
             Once a ticket has a reviewer, only a reviewer or a person can close it as done.",
        ),
        Tool::new(
            "link_ticket_to_pr",
            Effect::Ensures,
            link_ticket_to_pr,
            "Record a pull request's address on a ticket.",
        ),
    ]
}

async fn link_tickets(
    caller: Caller,
    Both(OnTicket { ticket }, NewLink { kind, target }): Both<OnTicket, NewLink>,
) -> Answer {
    Ok(json!(caller.execute(AddRelation { ticket, kind, target }).await?))
}

async fn unlink_tickets(
    caller: Caller,
    Both(OnTicket { ticket }, NewLink { kind, target }): Both<OnTicket, NewLink>,
) -> Answer {
    caller.execute(RemoveRelation { ticket, kind, target }).await?;
    Ok(json!({ "linked": false }))
}

#[derive(Deserialize, ToSchema)]
struct Collaboration {
    ticket: TicketRef,
    principal: PrincipalRef,
    role: CollaboratorRole,
}

async fn add_ticket_collaborator(caller: Caller, Collaboration { ticket, principal, role }: Collaboration) -> Answer {
    Ok(json!(caller.execute(SetCollaborator { ticket, principal, role }).await?))
}

async fn link_ticket_to_pr(
    caller: Caller,
    Both(OnTicket { ticket }, PullRequest { url }): Both<OnTicket, PullRequest>,
) -> Answer {
    let ticket = caller.execute(LinkPullRequest { ticket, url }).await?;
    Ok(json!({ "key": ticket.key, "version": ticket.version, "linked_prs": ticket.linked_prs }))
}
