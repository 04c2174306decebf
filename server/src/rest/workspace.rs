//! The workspace itself, and the caller's place in it.

use axum::extract::State;
use axum::http::HeaderMap;
use baton_domain::members::{Member, Principal, RenameSelf, RenameWorkspace, Role, Via, Workspace};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json};
use crate::bearer::token_holder;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_workspace, rename_workspace)).routes(routes!(get_caller, rename_caller))
}

/// The one route that names no workspace.
pub fn finder() -> Routes {
    Routes::new().routes(routes!(find_workspace))
}

/// Get the token's workspace
#[utoipa::path(get, path = "/api/v1/workspace", tag = "Workspace", responses((status = OK, body = Workspace)))]
async fn find_workspace(State(state): State<AppState>, headers: HeaderMap) -> Answer<Workspace> {
    Ok(Json(token_holder(&state, &headers, Via::Rest).await?.workspace))
}

/// Get the workspace
#[utoipa::path(get, path = "", tag = "Workspace", responses((status = OK, body = Workspace)))]
async fn get_workspace(caller: Caller) -> Json<Workspace> {
    Json(caller.actor.workspace)
}

/// Rename the workspace
#[utoipa::path(patch, path = "", tag = "Workspace",
    request_body = RenameWorkspace, responses((status = OK, body = Workspace)))]
async fn rename_workspace(caller: Caller, Json(rename): Json<RenameWorkspace>) -> Answer<Workspace> {
    caller.execute(rename).await
}

#[derive(Serialize, ToSchema)]
struct Me {
    #[serde(flatten)]
    #[schema(value_type = Principal)]
    principal: Option<Principal>,
    role: Role,
}

/// Get the token's holder
#[utoipa::path(get, path = "/me", tag = "Workspace", responses((status = OK, body = Me)))]
async fn get_caller(caller: Caller) -> Json<Me> {
    Json(Me { principal: caller.actor.principal, role: caller.actor.role })
}

/// Change your own name in the workspace
#[utoipa::path(patch, path = "/me", tag = "Workspace",
    request_body = RenameSelf, responses((status = OK, body = Member)))]
async fn rename_caller(caller: Caller, Json(rename): Json<RenameSelf>) -> Answer<Member> {
    caller.execute(rename).await
}
