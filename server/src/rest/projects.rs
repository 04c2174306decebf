//! Projects.

use axum::http::StatusCode;
use baton_domain::ids::PrincipalRef;
use baton_domain::ids::ProjectRef;
use baton_domain::members::Member;
use baton_domain::page::{Page, Paging};
use baton_domain::projects::AddProjectMember;
use baton_domain::projects::RemoveProjectMember;
use baton_domain::projects::{CreateProject, DeleteProject, EditProject, Project, ProjectPatch};
use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(get_project, edit_project, delete_project))
        .routes(routes!(list_project_members, add_project_member))
        .routes(routes!(remove_project_member))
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Deletion {
    /// Confirms that the tickets of a private project are then for the whole workspace to see.
    make_public: Option<bool>,
}

/// Delete a project, keeping its tickets
#[utoipa::path(delete, path = "/projects/{project}", tag = "Projects", params(Deletion), responses((status = NO_CONTENT)))]
async fn delete_project(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Query(deletion): Query<Deletion>,
) -> Result<StatusCode, Problem> {
    caller.remove(DeleteProject { project, make_public: deletion.make_public.unwrap_or_default() }).await
}

/// List a project's members
#[utoipa::path(get, path = "/projects/{project}/members", tag = "Projects", params(Paging),
    responses((status = OK, body = Page<Member>)))]
async fn list_project_members(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Query(paging): Query<Paging>,
) -> Answer<Page<Member>> {
    Ok(Json(paging.slice(caller.baton.project_members(&caller.actor, &project).await?, |member| member.id)?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewProjectMember {
    principal: PrincipalRef,
}

/// Let a person or an agent into a project
#[utoipa::path(post, path = "/projects/{project}/members", tag = "Projects", request_body = NewProjectMember,
    responses((status = CREATED, body = Member)))]
async fn add_project_member(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Json(NewProjectMember { principal }): Json<NewProjectMember>,
) -> Created<Member> {
    caller.create(AddProjectMember { project, principal }).await
}

/// Take someone out of a project
#[utoipa::path(delete, path = "/projects/{project}/members/{principal}", tag = "Projects", responses((status = NO_CONTENT)))]
async fn remove_project_member(
    caller: Caller,
    Path((_, project, principal)): Path<(IgnoredAny, ProjectRef, PrincipalRef)>,
) -> Result<StatusCode, Problem> {
    caller.remove(RemoveProjectMember { project, principal }).await
}
