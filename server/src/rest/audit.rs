//! The workspace's event log: as a list, a file, a live stream and a chain; what it says of a ticket; its redaction.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use baton_domain::Code;
use baton_domain::audit::{AuditFilter, ChainHead, ChainReport, Event, Findings, Redact, Redacted, Snapshot};
use baton_domain::ids::TicketRef;
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, Query};
use crate::export::Export;
use crate::live;
use crate::problem::Problem;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_events))
        .routes(routes!(follow_events))
        .routes(routes!(get_chain_head))
        .routes(routes!(verify_chain))
        .routes(routes!(export_events))
        .routes(routes!(get_past_ticket))
        .routes(routes!(preview_redaction))
        .routes(routes!(redact))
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
    Ok(live::event_stream(&state, caller.actor, last_seen.transpose()?.or(resume.after), std::future::pending())
        .await?)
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

/// Export the audit trail
///
/// Streamed, with no paging. Unfiltered and in JSON Lines, it is what `baton audit verify --file` checks.
#[utoipa::path(get, path = "/audit/export", tag = "Audit", params(Export, AuditFilter),
    responses((status = OK, content((String = "application/x-ndjson"), (String = "text/csv")))))]
async fn export_events(
    caller: Caller,
    Query(export): Query<Export>,
    Query(filter): Query<AuditFilter>,
) -> Result<Response, Problem> {
    Ok(export.audit(&caller.baton, &caller.actor, &filter).await?)
}

/// Get a ticket as it stood at a past event
#[utoipa::path(get, path = "/tickets/{key}/at/{seq}", tag = "Audit", responses((status = OK, body = Snapshot)))]
async fn get_past_ticket(
    caller: Caller,
    Path((_, ticket, seq)): Path<(IgnoredAny, TicketRef, i64)>,
) -> Answer<Snapshot> {
    Ok(Json(caller.baton.ticket_at(&caller.actor, &ticket, seq).await?))
}

/// Find where a text is stored
///
/// For an owner. It changes nothing, and is a POST so that the text is in no URL.
#[utoipa::path(post, path = "/audit/redactions/preview", tag = "Audit",
    request_body = Redact, responses((status = OK, body = Findings)))]
async fn preview_redaction(caller: Caller, Json(redaction): Json<Redact>) -> Answer<Findings> {
    Ok(Json(caller.baton.preview_redaction(&caller.actor, &redaction).await?))
}

/// Redact a text everywhere
///
/// For an owner. It cannot be undone. It is safe to repeat, and an idempotency key is ignored.
#[utoipa::path(post, path = "/audit/redactions", tag = "Audit",
    request_body = Redact, responses((status = OK, body = Redacted)))]
async fn redact(caller: Caller, Json(redaction): Json<Redact>) -> Answer<Redacted> {
    caller.execute(redaction).await
}
