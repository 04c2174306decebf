//! Iterations. A ticket is put in one by the `iteration` of its own PATCH.

use axum::http::StatusCode;
use baton_domain::ids::IterationRef;
use baton_domain::iterations::{
    CreateIteration, DeleteIteration, EditIteration, Iteration, IterationPatch, IterationReport,
};
use baton_domain::page::{Page, Paging};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, OrEmpty, Path, PathTo, Query};
use crate::problem::Problem;

type IterationPath = PathTo<IterationRef>;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_iterations, create_iteration)).routes(routes!(
        get_iteration,
        edit_iteration,
        delete_iteration
    ))
}

/// List iterations, the latest first
#[utoipa::path(get, path = "/iterations", tag = "Iterations",
    params(Paging), responses((status = OK, body = Page<IterationReport>)))]
async fn list_iterations(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<IterationReport>> {
    Ok(Json(caller.baton.iterations(&caller.actor, &paging).await?))
}

/// Create an iteration
#[utoipa::path(post, path = "/iterations", tag = "Iterations",
    request_body = CreateIteration, responses((status = CREATED, body = Iteration)))]
async fn create_iteration(caller: Caller, OrEmpty(new): OrEmpty<CreateIteration>) -> Created<Iteration> {
    caller.create(new).await
}

/// Get an iteration's scope, progress, burn-down and velocity
#[utoipa::path(get, path = "/iterations/{iteration}", tag = "Iterations", responses((status = OK, body = IterationReport)))]
async fn get_iteration(caller: Caller, Path((_, iteration)): IterationPath) -> Answer<IterationReport> {
    Ok(Json(caller.baton.iteration(&caller.actor, &iteration).await?))
}

/// Change an iteration
#[utoipa::path(patch, path = "/iterations/{iteration}", tag = "Iterations",
    request_body = IterationPatch, responses((status = OK, body = Iteration)))]
async fn edit_iteration(
    caller: Caller,
    Path((_, iteration)): IterationPath,
    Json(patch): Json<IterationPatch>,
) -> Answer<Iteration> {
    caller.execute(EditIteration { iteration, patch }).await
}

/// Delete an iteration, keeping its tickets
#[utoipa::path(delete, path = "/iterations/{iteration}", tag = "Iterations", responses((status = NO_CONTENT)))]
async fn delete_iteration(caller: Caller, Path((_, iteration)): IterationPath) -> Result<StatusCode, Problem> {
    caller.remove(DeleteIteration { iteration }).await
}
