//! Labels. One comes to be when a ticket is first given it.

use axum::http::StatusCode;
use baton_domain::labels::{DeleteLabel, EditLabel, Label, LabelPatch};
use baton_domain::page::{Page, Paging};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_labels)).routes(routes!(get_label, edit_label, delete_label))
}

/// List the labels in use
#[utoipa::path(get, path = "/labels", tag = "Tickets", params(Paging), responses((status = OK, body = Page<String>)))]
async fn list_labels(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<String>> {
    Ok(Json(paging.slice(caller.baton.labels(&caller.actor).await?, String::clone)?))
}

/// Get a label's spelling and colour
#[utoipa::path(get, path = "/labels/{name}", tag = "Tickets", responses((status = OK, body = Label)))]
async fn get_label(caller: Caller, Path((_, name)): PathTo<String>) -> Answer<Label> {
    Ok(Json(caller.baton.label(&caller.actor, &name).await?))
}

/// Colour, rename or merge a label
#[utoipa::path(patch, path = "/labels/{name}", tag = "Tickets",
    request_body = LabelPatch, responses((status = OK, body = Label)))]
async fn edit_label(caller: Caller, Path((_, label)): PathTo<String>, Json(patch): Json<LabelPatch>) -> Answer<Label> {
    caller.execute(EditLabel { label, patch }).await
}

/// Take a label off all its tickets
#[utoipa::path(delete, path = "/labels/{name}", tag = "Tickets", responses((status = NO_CONTENT)))]
async fn delete_label(caller: Caller, Path((_, label)): PathTo<String>) -> Result<StatusCode, Problem> {
    caller.remove(DeleteLabel { label }).await
}
