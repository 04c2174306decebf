//! Undoing changes to tickets.

use baton_domain::undo::{Undo, UndoReport};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(preview_undo)).routes(routes!(undo))
}

/// See what an undo would do, and change nothing
#[utoipa::path(post, path = "/undo/preview", tag = "Undo", request_body = Undo, responses((status = OK, body = UndoReport)))]
async fn preview_undo(caller: Caller, Json(undo): Json<Undo>) -> Answer<UndoReport> {
    Ok(Json(caller.baton.preview_undo(&caller.actor, undo).await?))
}

/// Undo the ticket changes of an assignment, of an agent over a span of time, or of one's own requests
#[utoipa::path(post, path = "/undo", tag = "Undo", request_body = Undo, responses((status = OK, body = UndoReport)))]
async fn undo(caller: Caller, Json(undo): Json<Undo>) -> Answer<UndoReport> {
    caller.execute(undo).await
}
