//! The caller's inbox.

use axum::http::StatusCode;
use baton_domain::inbox::{Dismiss, InboxCounts, InboxFilter, InboxItem, MarkRead, Snooze};
use baton_domain::page::{Page, Paging};
use jiff::Timestamp;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, NoBody, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_inbox))
        .routes(routes!(count_inbox))
        .routes(routes!(mark_all_read))
        .routes(routes!(mark_read))
        .routes(routes!(dismiss))
        .routes(routes!(snooze, wake))
}

/// List what waits for the caller
///
/// Decisions come before notices, and each are newest first.
#[utoipa::path(get, path = "/inbox", tag = "Inbox", params(InboxFilter, Paging), responses((status = OK, body = Page<InboxItem>)))]
async fn list_inbox(
    caller: Caller,
    Query(filter): Query<InboxFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Page<InboxItem>> {
    Ok(Json(caller.baton.inbox_by(&caller.actor, filter, &paging).await?))
}

/// Count what is unread, and the decisions
#[utoipa::path(get, path = "/inbox/counts", tag = "Inbox", responses((status = OK, body = InboxCounts)))]
async fn count_inbox(caller: Caller) -> Answer<InboxCounts> {
    Ok(Json(caller.baton.inbox_counts(&caller.actor).await?))
}

/// Mark everything as read
#[utoipa::path(post, path = "/inbox/read", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn mark_all_read(caller: Caller, _: NoBody) -> Result<StatusCode, Problem> {
    caller.remove(MarkRead { item: None }).await
}

/// Mark an item as read
#[utoipa::path(post, path = "/inbox/{id}/read", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn mark_read(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Result<StatusCode, Problem> {
    caller.remove(MarkRead { item: Some(id.parse()?) }).await
}

/// Dismiss an item
#[utoipa::path(post, path = "/inbox/{id}/dismiss", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn dismiss(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Result<StatusCode, Problem> {
    caller.remove(Dismiss { item: id.parse()? }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Until {
    /// Within 31 days.
    until: Timestamp,
}

/// Hide an item until a time
#[utoipa::path(put, path = "/inbox/{id}/snooze", tag = "Inbox", request_body = Until, responses((status = NO_CONTENT)))]
async fn snooze(caller: Caller, Path((_, id)): PathTo<String>, Json(body): Json<Until>) -> Result<StatusCode, Problem> {
    caller.remove(Snooze { item: id.parse()?, until: Some(body.until) }).await
}

/// Bring a snoozed item back now
#[utoipa::path(delete, path = "/inbox/{id}/snooze", tag = "Inbox", responses((status = NO_CONTENT)))]
async fn wake(caller: Caller, Path((_, id)): PathTo<String>) -> Result<StatusCode, Problem> {
    caller.remove(Snooze { item: id.parse()?, until: None }).await
}
