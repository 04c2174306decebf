//! Who works on a ticket, and in which role.

use axum::http::StatusCode;
use baton_domain::collaborators::{Collaborator, CollaboratorRole, RemoveCollaborator, SetCollaborator};
use baton_domain::ids::{PrincipalRef, TicketRef};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, Query};
use super::tickets::TicketPath;
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_collaborators, set_collaborator)).routes(routes!(remove_collaborator))
}

/// List a ticket's collaborators
#[utoipa::path(get, path = "/tickets/{key}/collaborators", tag = "Collaborators",
    params(Paging), responses((status = OK, body = Page<Collaborator>)))]
async fn list_collaborators(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Query(paging): Query<Paging>,
) -> Answer<Page<Collaborator>> {
    let collaborators = caller.baton.collaborators(&caller.actor, &ticket).await?;
    Ok(Json(paging.slice(collaborators, |collaborator| collaborator.principal_id)?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCollaborator {
    principal_id: PrincipalRef,
    role: CollaboratorRole,
}

/// Add a collaborator, or change their role
#[utoipa::path(post, path = "/tickets/{key}/collaborators", tag = "Collaborators",
    request_body = NewCollaborator, responses((status = CREATED, body = Collaborator)))]
async fn set_collaborator(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Json(new): Json<NewCollaborator>,
) -> Created<Collaborator> {
    caller.create(SetCollaborator { ticket, principal: new.principal_id, role: new.role }).await
}

/// Remove a collaborator
#[utoipa::path(delete, path = "/tickets/{key}/collaborators/{principal}", tag = "Collaborators",
    responses((status = NO_CONTENT)))]
async fn remove_collaborator(
    caller: Caller,
    Path((_, ticket, principal)): Path<(IgnoredAny, TicketRef, PrincipalRef)>,
) -> Result<StatusCode, Problem> {
    caller.remove(RemoveCollaborator { ticket, principal }).await
}
