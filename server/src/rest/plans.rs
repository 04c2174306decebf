//! Plans: previewing, running and steering them.

use baton_domain::page::{Page, Paging};
use baton_domain::plans::{EditPlan, Plan, PlanPatch, PlanPreview, PlanSubject, RunPlan, SteerPlan, Steering};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo, Query};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_plans, run_plan))
        .routes(routes!(preview_plan))
        .routes(routes!(get_plan, edit_plan))
        .routes(routes!(pause_plan))
        .routes(routes!(resume_plan))
        .routes(routes!(stop_plan))
}

/// List plans, newest first
///
/// A page holds at most ten.
#[utoipa::path(get, path = "/plans", tag = "Plans", params(PlanSubject, Paging), responses((status = OK, body = Page<Plan>)))]
async fn list_plans(
    caller: Caller,
    Query(subject): Query<PlanSubject>,
    Query(paging): Query<Paging>,
) -> Answer<Page<Plan>> {
    Ok(Json(caller.baton.plans(&caller.actor, &subject, &paging).await?))
}

/// See what a plan would run, and what it would leave out
#[utoipa::path(get, path = "/plans/preview", tag = "Plans", params(PlanSubject), responses((status = OK, body = PlanPreview)))]
async fn preview_plan(caller: Caller, Query(subject): Query<PlanSubject>) -> Answer<PlanPreview> {
    Ok(Json(caller.baton.preview_plan(&caller.actor, &subject).await?))
}

/// Run a plan
///
/// Each unfinished leaf is queued for its agent assignee, and starts when it is ready.
#[utoipa::path(post, path = "/plans", tag = "Plans", request_body = RunPlan, responses((status = CREATED, body = Plan)))]
async fn run_plan(caller: Caller, Json(new): Json<RunPlan>) -> Created<Plan> {
    caller.create(new).await
}

/// Get a plan
#[utoipa::path(get, path = "/plans/{id}", tag = "Plans", responses((status = OK, body = Plan)))]
async fn get_plan(caller: Caller, Path((_, id)): PathTo<String>) -> Answer<Plan> {
    Ok(Json(caller.baton.plan(&caller.actor, id.parse()?).await?))
}

/// Change a plan's limits
#[utoipa::path(patch, path = "/plans/{id}", tag = "Plans", request_body = PlanPatch, responses((status = OK, body = Plan)))]
async fn edit_plan(caller: Caller, Path((_, id)): PathTo<String>, Json(patch): Json<PlanPatch>) -> Answer<Plan> {
    caller.execute(EditPlan { plan: id.parse()?, patch }).await
}

/// Start no more of a plan for now
#[utoipa::path(post, path = "/plans/{id}/pause", tag = "Plans", responses((status = OK, body = Plan)))]
async fn pause_plan(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Plan> {
    caller.execute(SteerPlan { plan: id.parse()?, steering: Steering::Pause }).await
}

/// Resume a plan
#[utoipa::path(post, path = "/plans/{id}/resume", tag = "Plans", responses((status = OK, body = Plan)))]
async fn resume_plan(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Plan> {
    caller.execute(SteerPlan { plan: id.parse()?, steering: Steering::Resume }).await
}

/// Stop a plan, and cancel its work
#[utoipa::path(post, path = "/plans/{id}/stop", tag = "Plans", responses((status = OK, body = Plan)))]
async fn stop_plan(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Plan> {
    caller.execute(SteerPlan { plan: id.parse()?, steering: Steering::Stop }).await
}
