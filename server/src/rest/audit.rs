//! The workspace's event log: as a list, as a live stream, and as a chain to verify.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use baton_domain::Code;
use baton_domain::audit::{AuditFilter, ChainHead, ChainReport, Event};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Query};
use crate::live;
use crate::problem::Problem;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_events))
        .routes(routes!(follow_events))
        .routes(routes!(get_chain_head))
        .routes(routes!(verify_chain))
}

/// List the audit trail
#[utoipa::path(get, path = "/audit", tag = "Audit",
    params(AuditFilter, Paging), responses((status = OK, body = Page<Event>)))]
async fn list_events(
    caller: Caller,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Page<Event>> {
    Ok(Json(caller.baton.audit(&caller.actor, &filter, &paging).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Resume {
    /// Replay the events after this `seq` first.
    after: Option<i64>,
}

/// Follow events as they happen
///
/// Server-sent events, each with its `seq` as `id` and the event as `data`.
#[utoipa::path(get, path = "/events", tag = "Audit",
    params(Resume, ("Last-Event-ID" = Option<i64>, Header, description = "Like `after`, and wins over it.")),
    responses((status = OK, body = String, content_type = "text/event-stream")))]
async fn follow_events(
    caller: Caller,
    State(state): State<AppState>,
    Query(resume): Query<Resume>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let last_seen = headers.get("last-event-id").filter(|id| !id.is_empty()).map(|id| {
        let seq = id.to_str().ok().and_then(|id| id.parse().ok());
        seq.ok_or_else(|| Problem::new(Code::Invalid, "Last-Event-ID must be an event's `seq`."))
    });
    Ok(live::event_stream(&state, caller.actor, last_seen.transpose()?.or(resume.after)).await?)
}

/// Get the newest event's hash
///
/// Keep it elsewhere: verifying against it later also catches a shortened or rebuilt log.
#[utoipa::path(get, path = "/audit/head", tag = "Audit", responses((status = OK, body = ChainHead)))]
async fn get_chain_head(caller: Caller) -> Answer<ChainHead> {
    Ok(Json(caller.baton.chain_head(&caller.actor).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct KnownHead {
    /// A hash that was once the head, and must still be in the log.
    head: Option<String>,
}

/// Verify the whole chain
#[utoipa::path(get, path = "/audit/verify", tag = "Audit",
    params(KnownHead), responses((status = OK, body = ChainReport)))]
async fn verify_chain(caller: Caller, Query(known): Query<KnownHead>) -> Answer<ChainReport> {
    Ok(Json(caller.baton.verify_chain(&caller.actor, known.head.as_deref()).await?))
}
