//! What an agent reports on its assignment.

use baton_domain::assignments::{
    Acknowledge, Assignment, Complete, Escalate, IssueRunToken, ReportProgress, ReportUsage, RunToken, TakeFollowUps,
};
use baton_domain::ids::FollowUpId;
use baton_domain::members::Issued;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo};
use crate::arguments::{FinalReport, NewEscalation, UsageReport};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(acknowledge))
        .routes(routes!(report_progress))
        .routes(routes!(complete_assignment))
        .routes(routes!(escalate))
        .routes(routes!(take_follow_ups))
        .routes(routes!(report_usage))
        .routes(routes!(issue_run_token))
}

/// Acknowledge an assignment
#[utoipa::path(post, path = "/assignments/{id}/ack", tag = "Assignments", responses((status = OK, body = Assignment)))]
async fn acknowledge(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Assignment> {
    caller.execute(Acknowledge { assignment: id.parse()? }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ProgressReport {
    message: String,
}

/// Report progress
#[utoipa::path(post, path = "/assignments/{id}/status", tag = "Assignments",
    request_body = ProgressReport, responses((status = OK, body = Assignment)))]
async fn report_progress(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(body): Json<ProgressReport>,
) -> Answer<Assignment> {
    caller.execute(ReportProgress { assignment: id.parse()?, message: body.message }).await
}

/// Complete or fail an assignment
#[utoipa::path(post, path = "/assignments/{id}/complete", tag = "Assignments",
    request_body = FinalReport, responses((status = OK, body = Assignment)))]
async fn complete_assignment(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(body): Json<FinalReport>,
) -> Answer<Assignment> {
    caller.execute(Complete { assignment: id.parse()?, status: body.status, summary: body.summary }).await
}

/// Flag an assignment for its responsible person
#[utoipa::path(post, path = "/assignments/{id}/escalate", tag = "Assignments",
    request_body = NewEscalation, responses((status = OK, body = Assignment)))]
async fn escalate(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(body): Json<NewEscalation>,
) -> Answer<Assignment> {
    caller.execute(Escalate { assignment: id.parse()?, reason: body.reason }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TakenFollowUps {
    ids: Vec<FollowUpId>,
}

/// Say that the run has these follow-ups
///
/// Those that it has not taken when it ends start the next run.
#[utoipa::path(post, path = "/assignments/{id}/follow-ups/ack", tag = "Assignments",
    request_body = TakenFollowUps, responses((status = OK, body = Assignment)))]
async fn take_follow_ups(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(body): Json<TakenFollowUps>,
) -> Answer<Assignment> {
    caller.execute(TakeFollowUps { assignment: id.parse()?, follow_ups: body.ids }).await
}

/// Add to what an assignment has cost
#[utoipa::path(post, path = "/assignments/{id}/usage", tag = "Assignments",
    request_body = UsageReport, responses((status = OK, body = Assignment)))]
async fn report_usage(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(body): Json<UsageReport>,
) -> Answer<Assignment> {
    caller.execute(ReportUsage { assignment: id.parse()?, cost_cents: body.cost_cents, tokens: body.tokens }).await
}

/// Make a token for one run
///
/// It acts as the caller in that run alone, ends with it, and replaces any earlier one.
#[utoipa::path(post, path = "/assignments/{id}/token", tag = "Assignments",
    responses((status = CREATED, body = Issued<RunToken>)))]
async fn issue_run_token(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Created<Issued<RunToken>> {
    caller.create(IssueRunToken { assignment: id.parse()?, supervised: false }).await
}
