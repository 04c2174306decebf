//! Projects.

use axum::http::StatusCode;
use baton_domain::ids::ProjectRef;
use baton_domain::page::{Page, Paging};
use baton_domain::projects::{CreateProject, DeleteProject, EditProject, Project, ProjectPatch};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_projects, create_project)).routes(routes!(
        get_project,
        edit_project,
        delete_project
    ))
}

/// List projects
#[utoipa::path(get, path = "/projects", tag = "Projects",
    params(Paging), responses((status = OK, body = Page<Project>)))]
async fn list_projects(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Project>> {
    Ok(Json(paging.slice(caller.baton.projects(&caller.actor).await?, |project| project.id)?))
}

/// Create a project
#[utoipa::path(post, path = "/projects", tag = "Projects",
    request_body = CreateProject, responses((status = CREATED, body = Project)))]
async fn create_project(caller: Caller, Json(new): Json<CreateProject>) -> Created<Project> {
    caller.create(new).await
}

/// Get a project
#[utoipa::path(get, path = "/projects/{project}", tag = "Projects", responses((status = OK, body = Project)))]
async fn get_project(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Answer<Project> {
    Ok(Json(caller.baton.project(&caller.actor, &project).await?))
}

/// Edit, complete or archive a project
#[utoipa::path(patch, path = "/projects/{project}", tag = "Projects",
    request_body = ProjectPatch, responses((status = OK, body = Project)))]
async fn edit_project(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Json(patch): Json<ProjectPatch>,
) -> Answer<Project> {
    caller.execute(EditProject { project, patch }).await
}

/// Delete a project, keeping its tickets
#[utoipa::path(delete, path = "/projects/{project}", tag = "Projects", responses((status = NO_CONTENT)))]
async fn delete_project(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Result<StatusCode, Problem> {
    caller.remove(DeleteProject { project }).await
}
