//! The workspace's tickets as a file.

use axum::extract::State;
use axum::response::Response;
use baton_domain::tickets::TicketFilter;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::Query;
use crate::export::Export;
use crate::problem::Problem;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_tickets))
}

/// Export tickets
///
/// Streamed, with no paging. JSON Lines also has the projects, links, collaborators and comments.
#[utoipa::path(get, path = "/export", tag = "Tickets", params(Export, TicketFilter),
    responses((status = OK, content((String = "application/x-ndjson"), (String = "text/csv")))))]
async fn export_tickets(
    State(app): State<AppState>,
    caller: Caller,
    Query(export): Query<Export>,
    Query(filter): Query<TicketFilter>,
) -> Result<Response, Problem> {
    Ok(export.tickets(&caller.baton, &caller.actor, filter, &app.public_url.origin().ascii_serialization()).await?)
}
