//! Handoffs, from sending one to verifying its receipt.

use baton_domain::handoffs::{
    AcknowledgeHandoff, CancelHandoff, DeclineHandoff, ExtendHandoff, Handoff, ReassignHandoff, SendHandoff,
    SubmitReceipt, VerifyReceipt, protocol_json, protocol_text,
};
use baton_domain::ids::PrincipalRef;
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, OrEmpty, Path, PathTo, Query};
use crate::arguments::{Cancellation, Declination, NewReceipt, Verdict};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_handoffs, send_handoff))
        .routes(routes!(get_handoff))
        .routes(routes!(acknowledge_handoff))
        .routes(routes!(decline_handoff))
        .routes(routes!(submit_receipt))
        .routes(routes!(verify_receipt))
        .routes(routes!(extend_handoff))
        .routes(routes!(reassign_handoff))
        .routes(routes!(cancel_handoff))
        .routes(routes!(get_protocol))
        .routes(routes!(get_protocol_text))
}

/// List handoffs, newest first
#[utoipa::path(get, path = "/handoffs", tag = "Handoffs",
    params(Paging), responses((status = OK, body = Page<Handoff>)))]
async fn list_handoffs(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Handoff>> {
    Ok(Json(caller.baton.handoffs(&caller.actor, &paging).await?))
}

/// Send a handoff
///
/// Sending the same one again, with the same `task_id`, returns the first.
#[utoipa::path(post, path = "/handoffs", tag = "Handoffs",
    request_body = SendHandoff, responses((status = CREATED, body = Handoff)))]
async fn send_handoff(caller: Caller, Json(new): Json<SendHandoff>) -> Created<Handoff> {
    caller.create(new).await
}

/// Get a handoff
#[utoipa::path(get, path = "/handoffs/{task_id}", tag = "Handoffs", responses((status = OK, body = Handoff)))]
async fn get_handoff(caller: Caller, Path((_, task_id)): PathTo<String>) -> Answer<Handoff> {
    Ok(Json(caller.baton.handoff(&caller.actor, &task_id).await?))
}

/// Acknowledge a handoff
#[utoipa::path(post, path = "/handoffs/{task_id}/ack", tag = "Handoffs",
    responses((status = OK, body = Handoff)))]
async fn acknowledge_handoff(caller: Caller, Path((_, task_id)): PathTo<String>, _: NoBody) -> Answer<Handoff> {
    caller.execute(AcknowledgeHandoff { task_id }).await
}

/// Decline a handoff, before or after acknowledging it
#[utoipa::path(post, path = "/handoffs/{task_id}/decline", tag = "Handoffs",
    request_body = Declination, responses((status = OK, body = Handoff)))]
async fn decline_handoff(
    caller: Caller,
    Path((_, task_id)): PathTo<String>,
    Json(body): Json<Declination>,
) -> Answer<Handoff> {
    caller.execute(DeclineHandoff { task_id, reason: body.reason }).await
}

/// Finish a handoff with a receipt
///
/// The handoff is complete only when the receipt has been verified.
#[utoipa::path(post, path = "/handoffs/{task_id}/receipt", tag = "Handoffs",
    request_body = NewReceipt, responses((status = OK, body = Handoff)))]
async fn submit_receipt(
    caller: Caller,
    Path((_, task_id)): PathTo<String>,
    Json(body): Json<NewReceipt>,
) -> Answer<Handoff> {
    caller.execute(SubmitReceipt { task_id, result: body.result, evidence: body.evidence }).await
}

/// Verify or reject a receipt
///
/// Verifying closes the ticket. Rejecting starts another attempt, if one is left.
#[utoipa::path(post, path = "/handoffs/{task_id}/verify", tag = "Handoffs",
    request_body = Verdict, responses((status = OK, body = Handoff)))]
async fn verify_receipt(
    caller: Caller,
    Path((_, task_id)): PathTo<String>,
    Json(body): Json<Verdict>,
) -> Answer<Handoff> {
    caller.execute(VerifyReceipt { task_id, accept: body.accept, reason: body.reason }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewDeadline {
    /// ISO 8601, or relative to now, like `2h` or `tomorrow 9am`.
    deadline: String,
    /// Like `Europe/Paris`. The default is the workspace's.
    time_zone: Option<String>,
}

/// Move a handoff's deadline
#[utoipa::path(post, path = "/handoffs/{task_id}/extend", tag = "Handoffs",
    request_body = NewDeadline, responses((status = OK, body = Handoff)))]
async fn extend_handoff(
    caller: Caller,
    Path((_, task_id)): PathTo<String>,
    Json(body): Json<NewDeadline>,
) -> Answer<Handoff> {
    caller.execute(ExtendHandoff { task_id, deadline: body.deadline, time_zone: body.time_zone }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewReceiver {
    agent: PrincipalRef,
}

/// Give a handoff's next attempt to another agent
#[utoipa::path(post, path = "/handoffs/{task_id}/reassign", tag = "Handoffs",
    request_body = NewReceiver, responses((status = OK, body = Handoff)))]
async fn reassign_handoff(
    caller: Caller,
    Path((_, task_id)): PathTo<String>,
    Json(body): Json<NewReceiver>,
) -> Answer<Handoff> {
    caller.execute(ReassignHandoff { task_id, agent: body.agent }).await
}

/// Cancel a handoff and its ticket
#[utoipa::path(post, path = "/handoffs/{task_id}/cancel", tag = "Handoffs",
    request_body = Option<Cancellation>, responses((status = OK, body = Handoff)))]
async fn cancel_handoff(
    caller: Caller,
    Path((_, task_id)): PathTo<String>,
    OrEmpty(body): OrEmpty<Cancellation>,
) -> Answer<Handoff> {
    caller.execute(CancelHandoff { task_id, reason: body.reason }).await
}

/// Get the handoff protocol as JSON
#[utoipa::path(get, path = "/handoff-protocol", tag = "Handoffs", responses((status = OK, body = Object)))]
async fn get_protocol(_: Caller) -> Json<Value> {
    Json(protocol_json())
}

/// Get the handoff protocol as text for a system prompt
#[utoipa::path(get, path = "/handoff-protocol/text", tag = "Handoffs", responses((status = OK, body = String)))]
async fn get_protocol_text(_: Caller) -> String {
    protocol_text()
}
