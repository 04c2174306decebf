//! Tickets: their fields, status, pull requests and the trash.

use baton_domain::ids::TicketRef;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::{
    Beside, CreateTicket, DeleteTicket, Deleted, EditTicket, LinkPullRequest, RankTicket, RestoreTicket, Restored,
    SetStatus, StatusChange, StatusCounts, StatusOutcome, Ticket, TicketFilter, TicketPatch, TicketRow,
    UnlinkPullRequest,
};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo, Query};
use crate::arguments::PullRequest;

pub type TicketPath = PathTo<TicketRef>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tickets, create_ticket))
        .routes(routes!(get_ticket, edit_ticket, delete_ticket))
        .routes(routes!(set_status))
        .routes(routes!(rank_ticket))
        .routes(routes!(link_pull_request, unlink_pull_request))
        .routes(routes!(list_trash))
        .routes(routes!(restore_ticket))
        .routes(routes!(count_tickets))
}

/// List or search tickets
#[utoipa::path(get, path = "/tickets", tag = "Tickets",
    params(TicketFilter, Paging), responses((status = OK, body = Page<TicketRow>)))]
async fn list_tickets(
    caller: Caller,
    Query(filter): Query<TicketFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Page<TicketRow>> {
    Ok(Json(caller.baton.tickets(&caller.actor, &filter, &paging).await?))
}

/// Create a ticket
#[utoipa::path(post, path = "/tickets", tag = "Tickets",
    request_body = CreateTicket, responses((status = CREATED, body = Ticket)))]
async fn create_ticket(caller: Caller, Json(new): Json<CreateTicket>) -> Created<Ticket> {
    caller.create(new).await
}

/// Get a ticket
#[utoipa::path(get, path = "/tickets/{key}", tag = "Tickets", responses((status = OK, body = Ticket)))]
async fn get_ticket(caller: Caller, Path((_, ticket)): TicketPath) -> Answer<Ticket> {
    Ok(Json(caller.baton.ticket(&caller.actor, &ticket).await?))
}

/// Edit a ticket
///
/// If one of the fields has changed since `expected_version`, the answer is 409 with the ticket as it stands.
#[utoipa::path(patch, path = "/tickets/{key}", tag = "Tickets",
    request_body = TicketPatch, responses((status = OK, body = Ticket)))]
async fn edit_ticket(caller: Caller, Path((_, ticket)): TicketPath, Json(patch): Json<TicketPatch>) -> Answer<Ticket> {
    caller.execute(EditTicket { ticket, patch }).await
}

/// Move a ticket and its descendants to the trash
#[utoipa::path(delete, path = "/tickets/{key}", tag = "Tickets", responses((status = OK, body = Deleted)))]
async fn delete_ticket(caller: Caller, Path((_, ticket)): TicketPath) -> Answer<Deleted> {
    caller.execute(DeleteTicket { ticket }).await
}

/// Change a ticket's status
///
/// Without `force`, a move outside the status graph is logged and ignored, and `applied` is false.
#[utoipa::path(post, path = "/tickets/{key}/status", tag = "Tickets",
    request_body = StatusChange, responses((status = OK, body = StatusOutcome)))]
async fn set_status(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Json(change): Json<StatusChange>,
) -> Answer<StatusOutcome> {
    caller.execute(SetStatus { ticket, change }).await
}

/// Move a ticket in the manual order
#[utoipa::path(post, path = "/tickets/{key}/rank", tag = "Tickets",
    request_body = Beside, responses((status = OK, body = Ticket)))]
async fn rank_ticket(caller: Caller, Path((_, ticket)): TicketPath, Json(beside): Json<Beside>) -> Answer<Ticket> {
    caller.execute(RankTicket { ticket, beside, along: Vec::new() }).await
}

/// Link a pull request
#[utoipa::path(post, path = "/tickets/{key}/pull-requests", tag = "Tickets",
    request_body = PullRequest, responses((status = CREATED, body = Ticket)))]
async fn link_pull_request(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Json(PullRequest { url }): Json<PullRequest>,
) -> Created<Ticket> {
    caller.create(LinkPullRequest { ticket, url }).await
}

/// Unlink a pull request
#[utoipa::path(delete, path = "/tickets/{key}/pull-requests", tag = "Tickets",
    params(PullRequest), responses((status = OK, body = Ticket)))]
async fn unlink_pull_request(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Query(PullRequest { url }): Query<PullRequest>,
) -> Answer<Ticket> {
    caller.execute(UnlinkPullRequest { ticket, url }).await
}

/// List the trash
#[utoipa::path(get, path = "/trash", tag = "Tickets",
    params(Paging), responses((status = OK, body = Page<TicketRow>)))]
async fn list_trash(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<TicketRow>> {
    Ok(Json(caller.baton.trash(&caller.actor, &paging).await?))
}

/// Restore a ticket, with all that was deleted with it
#[utoipa::path(post, path = "/tickets/{key}/restore", tag = "Tickets", responses((status = OK, body = Restored)))]
async fn restore_ticket(caller: Caller, Path((_, ticket)): TicketPath, _: NoBody) -> Answer<Restored> {
    caller.execute(RestoreTicket { ticket }).await
}

/// Count the tickets of each status
#[utoipa::path(get, path = "/ticket-counts", tag = "Tickets", responses((status = OK, body = StatusCounts)))]
async fn count_tickets(caller: Caller) -> Answer<StatusCounts> {
    Ok(Json(caller.baton.ticket_counts(&caller.actor).await?))
}
