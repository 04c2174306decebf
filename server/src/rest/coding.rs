//! A run's transcript and diff, its requests for permission, and a ticket's pull requests.

use baton_domain::assignments::Assignment;
use baton_domain::coding::{AnswerPermission, Consent, FileDiff, LinkedPullRequest, TranscriptEntry};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, PathTo, Query};
use super::tickets::TicketPath;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_transcript))
        .routes(routes!(get_diff))
        .routes(routes!(answer_permission))
        .routes(routes!(list_pull_requests))
}

/// Get a run's transcript, oldest first
///
/// To follow it, pass the last entry's `position` as `cursor`.
#[utoipa::path(get, path = "/assignments/{id}/transcript", tag = "Assignments", params(Paging),
    responses((status = OK, body = Page<TranscriptEntry>)))]
async fn get_transcript(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Query(paging): Query<Paging>,
) -> Answer<Page<TranscriptEntry>> {
    Ok(Json(caller.baton.transcript(&caller.actor, id.parse()?, &paging).await?))
}

/// Get the files that a run's branch changes
///
/// The assignment's `change` has the commit.
#[utoipa::path(get, path = "/assignments/{id}/diff", tag = "Assignments", params(Paging),
    responses((status = OK, body = Page<FileDiff>)))]
async fn get_diff(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Query(paging): Query<Paging>,
) -> Answer<Page<FileDiff>> {
    Ok(Json(caller.baton.diff(&caller.actor, id.parse()?, &paging).await?.map(|(_, file)| file)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PermissionAnswer {
    answer: Consent,
}

/// Allow or refuse what a run's `permission` asks
#[utoipa::path(post, path = "/assignments/{id}/permissions/{permission}", tag = "Assignments", request_body = PermissionAnswer,
    responses((status = OK, body = Assignment)))]
async fn answer_permission(
    caller: Caller,
    Path((_, id, permission)): Path<(IgnoredAny, String, String)>,
    Json(PermissionAnswer { answer }): Json<PermissionAnswer>,
) -> Answer<Assignment> {
    caller.execute(AnswerPermission { assignment: id.parse()?, permission: permission.parse()?, answer }).await
}

/// List a ticket's pull requests, with their states and checks
#[utoipa::path(get, path = "/tickets/{key}/pull-requests", tag = "Tickets", params(Paging),
    responses((status = OK, body = Page<LinkedPullRequest>)))]
async fn list_pull_requests(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Query(paging): Query<Paging>,
) -> Answer<Page<LinkedPullRequest>> {
    Ok(Json(paging.slice(caller.baton.pull_requests(&caller.actor, &ticket).await?, |it| it.url.clone())?))
}
