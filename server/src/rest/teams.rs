//! Teams. A ticket is assigned to one by the `team` of its own PATCH.

use axum::http::StatusCode;
use baton_domain::ids::TeamRef;
use baton_domain::page::{Page, Paging};
use baton_domain::teams::{CreateTeam, DeleteTeam, EditTeam, Team, TeamPatch};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_teams, create_team)).routes(routes!(get_team, edit_team, delete_team))
}

/// List teams
#[utoipa::path(get, path = "/teams", tag = "Teams", params(Paging), responses((status = OK, body = Page<Team>)))]
async fn list_teams(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Team>> {
    Ok(Json(paging.slice(caller.baton.teams(&caller.actor).await?, |team| team.id)?))
}

/// Create a team
#[utoipa::path(post, path = "/teams", tag = "Teams",
    request_body = CreateTeam, responses((status = CREATED, body = Team)))]
async fn create_team(caller: Caller, Json(new): Json<CreateTeam>) -> Created<Team> {
    caller.create(new).await
}

/// Get a team
#[utoipa::path(get, path = "/teams/{team}", tag = "Teams", responses((status = OK, body = Team)))]
async fn get_team(caller: Caller, Path((_, team)): PathTo<TeamRef>) -> Answer<Team> {
    Ok(Json(caller.baton.team(&caller.actor, &team).await?))
}

/// Change a team
#[utoipa::path(patch, path = "/teams/{team}", tag = "Teams",
    request_body = TeamPatch, responses((status = OK, body = Team)))]
async fn edit_team(caller: Caller, Path((_, team)): PathTo<TeamRef>, Json(patch): Json<TeamPatch>) -> Answer<Team> {
    caller.execute(EditTeam { team, patch }).await
}

/// Delete a team, keeping its tickets
#[utoipa::path(delete, path = "/teams/{team}", tag = "Teams", responses((status = NO_CONTENT)))]
async fn delete_team(caller: Caller, Path((_, team)): PathTo<TeamRef>) -> Result<StatusCode, Problem> {
    caller.remove(DeleteTeam { team }).await
}
