//! Pipelines and their runs.

use axum::http::StatusCode;
use baton_domain::ids::{PipelineId, RunId};
use baton_domain::page::{Page, Paging};
use baton_domain::pipelines::{
    CancelRun, CreatePipeline, DecideStep, DeletePipeline, EditPipeline, Pipeline, PipelinePatch, RetryRun, Run,
    RunFilter,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, OrEmpty, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_pipelines, create_pipeline))
        .routes(routes!(get_pipeline, edit_pipeline, delete_pipeline))
        .routes(routes!(list_runs))
        .routes(routes!(get_run))
        .routes(routes!(retry_run))
        .routes(routes!(cancel_run))
        .routes(routes!(approve_step))
        .routes(routes!(reject_step))
}

/// List pipelines
#[utoipa::path(get, path = "/pipelines", tag = "Pipelines", params(Paging), responses((status = OK, body = Page<Pipeline>)))]
async fn list_pipelines(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Pipeline>> {
    Ok(Json(paging.slice(caller.baton.pipelines(&caller.actor).await?, |pipeline| pipeline.id)?))
}

/// Create a pipeline
#[utoipa::path(post, path = "/pipelines", tag = "Pipelines",
    request_body = CreatePipeline, responses((status = CREATED, body = Pipeline)))]
async fn create_pipeline(caller: Caller, Json(new): Json<CreatePipeline>) -> Created<Pipeline> {
    caller.create(new).await
}

/// Get a pipeline
#[utoipa::path(get, path = "/pipelines/{id}", tag = "Pipelines", responses((status = OK, body = Pipeline)))]
async fn get_pipeline(caller: Caller, Path((_, pipeline)): PathTo<PipelineId>) -> Answer<Pipeline> {
    Ok(Json(caller.baton.pipeline(&caller.actor, pipeline).await?))
}

/// Change a pipeline, or turn it on or off
#[utoipa::path(patch, path = "/pipelines/{id}", tag = "Pipelines",
    request_body = PipelinePatch, responses((status = OK, body = Pipeline)))]
async fn edit_pipeline(
    caller: Caller,
    Path((_, pipeline)): PathTo<PipelineId>,
    Json(patch): Json<PipelinePatch>,
) -> Answer<Pipeline> {
    caller.execute(EditPipeline { pipeline, patch }).await
}

/// Delete a pipeline, and cancel its unfinished runs
#[utoipa::path(delete, path = "/pipelines/{id}", tag = "Pipelines", responses((status = NO_CONTENT)))]
async fn delete_pipeline(caller: Caller, Path((_, pipeline)): PathTo<PipelineId>) -> Result<StatusCode, Problem> {
    caller.remove(DeletePipeline { pipeline }).await
}

/// List runs, newest first
#[utoipa::path(get, path = "/pipeline-runs", tag = "Pipelines",
    params(RunFilter, Paging), responses((status = OK, body = Page<Run>)))]
async fn list_runs(caller: Caller, Query(filter): Query<RunFilter>, Query(paging): Query<Paging>) -> Answer<Page<Run>> {
    Ok(Json(caller.baton.pipeline_runs(&caller.actor, &filter, &paging).await?))
}

/// Get a run, with its steps
#[utoipa::path(get, path = "/pipeline-runs/{id}", tag = "Pipelines", responses((status = OK, body = Run)))]
async fn get_run(caller: Caller, Path((_, run)): PathTo<RunId>) -> Answer<Run> {
    Ok(Json(caller.baton.pipeline_run(&caller.actor, run).await?))
}

/// Retry a failed run from the step that failed
#[utoipa::path(post, path = "/pipeline-runs/{id}/retry", tag = "Pipelines", responses((status = OK, body = Run)))]
async fn retry_run(caller: Caller, Path((_, run)): PathTo<RunId>, _: NoBody) -> Answer<Run> {
    caller.execute(RetryRun { run }).await
}

/// Cancel a run
#[utoipa::path(post, path = "/pipeline-runs/{id}/cancel", tag = "Pipelines", responses((status = OK, body = Run)))]
async fn cancel_run(caller: Caller, Path((_, run)): PathTo<RunId>, _: NoBody) -> Answer<Run> {
    caller.execute(CancelRun { run }).await
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct StepVerdict {
    /// The step that is meant, from 1. If the run waits at another, nothing is decided.
    step: Option<usize>,
    reason: Option<String>,
}

/// Approve the step that a run waits at
#[utoipa::path(post, path = "/pipeline-runs/{id}/approve", tag = "Pipelines",
    request_body = Option<StepVerdict>, responses((status = OK, body = Run)))]
async fn approve_step(
    caller: Caller,
    Path((_, run)): PathTo<RunId>,
    OrEmpty(said): OrEmpty<StepVerdict>,
) -> Answer<Run> {
    caller.execute(DecideStep { run, step: said.step, approve: true, reason: said.reason }).await
}

/// Reject the step that a run waits at, which cancels the run
#[utoipa::path(post, path = "/pipeline-runs/{id}/reject", tag = "Pipelines",
    request_body = Option<StepVerdict>, responses((status = OK, body = Run)))]
async fn reject_step(
    caller: Caller,
    Path((_, run)): PathTo<RunId>,
    OrEmpty(said): OrEmpty<StepVerdict>,
) -> Answer<Run> {
    caller.execute(DecideStep { run, step: said.step, approve: false, reason: said.reason }).await
}
