//! Delegating a piece of work as a ticket of its own.

use axum::http::StatusCode;
use baton_domain::assignments::Assignment;
use baton_domain::delegation::{Delegate, DelegateTicket, Delegated};
use baton_domain::tickets::Ticket;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Created, Json};
use crate::arguments::Both;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(delegate))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Dispatching {
    /// With `false` the ticket is made and assigned, but no work starts.
    dispatch: Option<bool>,
}

type NewDelegation = Both<Dispatching, Delegate>;

#[derive(Serialize, ToSchema)]
struct Delegation {
    ticket: Ticket,
    /// Null if it was not dispatched.
    assignment: Option<Assignment>,
}

/// Delegate work to an agent
///
/// This creates a ticket, assigns it and dispatches it, if the depth, cycle, autonomy and budget guards allow.
#[utoipa::path(post, path = "/delegations", tag = "Delegation",
    request_body = inline(NewDelegation), responses((status = CREATED, body = Delegation)))]
async fn delegate(caller: Caller, Json(new): Json<NewDelegation>) -> Created<Delegation> {
    let Both(Dispatching { dispatch }, delegate) = new;
    let delegation = if dispatch.unwrap_or(true) {
        let Json(Delegated { ticket, assignment }) = caller.execute(delegate).await?;
        Delegation { ticket, assignment: Some(assignment) }
    } else {
        let Json(ticket) = caller.execute(DelegateTicket(delegate)).await?;
        Delegation { ticket, assignment: None }
    };
    Ok((StatusCode::CREATED, Json(delegation)))
}
