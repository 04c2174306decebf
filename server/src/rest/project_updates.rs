//! A project's updates.

use axum::http::StatusCode;
use baton_domain::ids::{ProjectRef, ProjectUpdateId};
use baton_domain::page::{Page, Paging};
use baton_domain::projects::{DeleteProjectUpdate, NewProjectUpdate, PostProjectUpdate, ProjectUpdate};
use serde::de::IgnoredAny;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_updates, post_update))
        .routes(routes!(draft_update))
        .routes(routes!(delete_update))
}

/// List a project's updates, the latest first
#[utoipa::path(get, path = "/projects/{project}/updates", tag = "Projects",
    params(Paging), responses((status = OK, body = Page<ProjectUpdate>)))]
async fn list_updates(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Query(paging): Query<Paging>,
) -> Answer<Page<ProjectUpdate>> {
    Ok(Json(caller.baton.project_updates(&caller.actor, &project, &paging).await?))
}

/// Post an update, which the project's followers get
#[utoipa::path(post, path = "/projects/{project}/updates", tag = "Projects",
    request_body = NewProjectUpdate, responses((status = CREATED, body = ProjectUpdate)))]
async fn post_update(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Json(update): Json<NewProjectUpdate>,
) -> Created<ProjectUpdate> {
    caller.create(PostProjectUpdate { project, update }).await
}

/// Draft an update from what was finished, added, slipped and blocked since the last
#[utoipa::path(get, path = "/projects/{project}/updates/draft", tag = "Projects",
    responses((status = OK, body = NewProjectUpdate)))]
async fn draft_update(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Answer<NewProjectUpdate> {
    Ok(Json(caller.baton.draft_project_update(&caller.actor, &project).await?))
}

/// Delete an update
#[utoipa::path(delete, path = "/projects/{project}/updates/{id}", tag = "Projects", responses((status = NO_CONTENT)))]
async fn delete_update(
    caller: Caller,
    Path((_, project, update)): Path<(IgnoredAny, ProjectRef, ProjectUpdateId)>,
) -> Result<StatusCode, Problem> {
    caller.remove(DeleteProjectUpdate { project, update }).await
}
