//! Tickets that may be the one that a caller is about to create.

use baton_domain::page::Page;
use baton_domain::tickets::TicketTag;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Query};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_similar_tickets))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Likeness {
    title: String,
}

/// List the five tickets whose titles share the most words with a title
#[utoipa::path(get, path = "/similar-tickets", tag = "Tickets",
    params(Likeness), responses((status = OK, body = Page<TicketTag>)))]
async fn list_similar_tickets(caller: Caller, Query(like): Query<Likeness>) -> Answer<Page<TicketTag>> {
    Ok(Json(Page { items: caller.baton.similar_tickets(&caller.actor, &like.title).await?, next_cursor: None }))
}
