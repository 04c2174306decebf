//! Links between tickets, and what follows from them: relations and readiness.

use axum::http::StatusCode;
use baton_domain::ids::TicketRef;
use baton_domain::links::{AddRelation, Relation, RemoveRelation};
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::Readiness;
use serde::de::IgnoredAny;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, Query};
use super::tickets::TicketPath;
use crate::arguments::NewLink;
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_link))
        .routes(routes!(remove_link))
        .routes(routes!(list_relations))
        .routes(routes!(get_readiness))
}

/// Link a ticket to another
#[utoipa::path(post, path = "/tickets/{key}/links", tag = "Links",
    request_body = NewLink, responses((status = CREATED, body = Relation)))]
async fn add_link(caller: Caller, Path((_, ticket)): TicketPath, Json(link): Json<NewLink>) -> Created<Relation> {
    caller.create(AddRelation { ticket, kind: link.kind, target: link.target }).await
}

/// Remove a link
#[utoipa::path(delete, path = "/tickets/{key}/links/{type}/{target}", tag = "Links", responses((status = NO_CONTENT)))]
async fn remove_link(
    caller: Caller,
    Path((_, ticket, kind, target)): Path<(IgnoredAny, TicketRef, String, TicketRef)>,
) -> Result<StatusCode, Problem> {
    caller.remove(RemoveRelation { ticket, kind: kind.parse()?, target }).await
}

/// List a ticket's parent, sub-tickets and links
#[utoipa::path(get, path = "/tickets/{key}/relations", tag = "Links",
    params(Paging), responses((status = OK, body = Page<Relation>)))]
async fn list_relations(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Query(paging): Query<Paging>,
) -> Answer<Page<Relation>> {
    let relations = caller.baton.relations(&caller.actor, &ticket).await?;
    Ok(Json(paging.slice(relations, |relation| format!("{}.{}", relation.kind, relation.key))?))
}

/// Say whether a ticket is ready, and if not, why
#[utoipa::path(get, path = "/tickets/{key}/readiness", tag = "Links", responses((status = OK, body = Readiness)))]
async fn get_readiness(caller: Caller, Path((_, ticket)): TicketPath) -> Answer<Readiness> {
    Ok(Json(caller.baton.readiness(&caller.actor, &ticket).await?))
}
