//! Following a ticket or a project.

use axum::http::StatusCode;
use baton_domain::following::{Follow, Followed};
use baton_domain::ids::ProjectRef;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, NoBody, Path, PathTo};
use super::tickets::TicketPath;
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(follows_ticket, follow_ticket, leave_ticket)).routes(routes!(
        follows_project,
        follow_project,
        leave_project
    ))
}

#[derive(Serialize, ToSchema)]
struct Following {
    following: bool,
}

/// Ask whether you follow a ticket
#[utoipa::path(get, path = "/tickets/{key}/follow", tag = "Inbox", responses((status = OK, body = Following)))]
async fn follows_ticket(caller: Caller, Path((_, ticket)): TicketPath) -> Answer<Following> {
    Ok(Json(Following { following: caller.baton.follows(&caller.actor, &Followed::Ticket(ticket)).await? }))
}

/// Follow a ticket
#[utoipa::path(put, path = "/tickets/{key}/follow", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn follow_ticket(caller: Caller, Path((_, ticket)): TicketPath, _: NoBody) -> Result<StatusCode, Problem> {
    caller.remove(Follow { subject: Followed::Ticket(ticket), following: true }).await
}

/// Leave a ticket
#[utoipa::path(delete, path = "/tickets/{key}/follow", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn leave_ticket(caller: Caller, Path((_, ticket)): TicketPath) -> Result<StatusCode, Problem> {
    caller.remove(Follow { subject: Followed::Ticket(ticket), following: false }).await
}

/// Ask whether you follow a project
#[utoipa::path(get, path = "/projects/{project}/follow", tag = "Inbox", responses((status = OK, body = Following)))]
async fn follows_project(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Answer<Following> {
    Ok(Json(Following { following: caller.baton.follows(&caller.actor, &Followed::Project(project)).await? }))
}

/// Follow a project
#[utoipa::path(put, path = "/projects/{project}/follow", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn follow_project(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    _: NoBody,
) -> Result<StatusCode, Problem> {
    caller.remove(Follow { subject: Followed::Project(project), following: true }).await
}

/// Leave a project
#[utoipa::path(delete, path = "/projects/{project}/follow", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn leave_project(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Result<StatusCode, Problem> {
    caller.remove(Follow { subject: Followed::Project(project), following: false }).await
}
