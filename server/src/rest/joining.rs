//! The join token, and the agents that wait to be let in with it.

use axum::http::StatusCode;
use baton_domain::agents::{Admission, Agent, ApproveJoin, JoinRequest, JoinToken, RejectJoin, RotateJoinToken};
use baton_domain::page::{Page, Paging};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, OrEmpty, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(rotate_join_token))
        .routes(routes!(list_join_requests))
        .routes(routes!(approve_join))
        .routes(routes!(reject_join))
}

/// Make a join token, in place of the last one
#[utoipa::path(post, path = "/join-token", tag = "Agents", responses((status = CREATED, body = JoinToken)))]
async fn rotate_join_token(caller: Caller, _: NoBody) -> Created<JoinToken> {
    caller.create(RotateJoinToken {}).await
}

/// List the agents that wait for approval
#[utoipa::path(get, path = "/join-requests", tag = "Agents",
    params(Paging), responses((status = OK, body = Page<JoinRequest>)))]
async fn list_join_requests(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<JoinRequest>> {
    Ok(Json(paging.slice(caller.baton.join_requests(&caller.actor).await?, |request| request.id)?))
}

/// Approve an agent
///
/// Its credentials go to the connection on which it waits.
#[utoipa::path(post, path = "/join-requests/{id}/approve", tag = "Agents",
    request_body = Option<Admission>, responses((status = OK, body = Agent)))]
async fn approve_join(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    OrEmpty(admission): OrEmpty<Admission>,
) -> Answer<Agent> {
    caller.execute(ApproveJoin { request: id.parse()?, admission }).await
}

/// Reject an agent
#[utoipa::path(post, path = "/join-requests/{id}/reject", tag = "Agents", responses((status = NO_CONTENT)))]
async fn reject_join(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Result<StatusCode, Problem> {
    caller.remove(RejectJoin { request: id.parse()? }).await
}
