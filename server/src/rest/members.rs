//! The people and agents in a workspace.

use axum::http::StatusCode;
use baton_domain::ids::PrincipalRef;
use baton_domain::members::{Member, RemoveMember, Role, SetRole};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_members)).routes(routes!(set_role, remove_member))
}

/// List people and agents
#[utoipa::path(get, path = "/members", tag = "Members", params(Paging), responses((status = OK, body = Page<Member>)))]
async fn list_members(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Member>> {
    Ok(Json(paging.slice(caller.baton.members(&caller.actor).await?, |member| member.id)?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MemberPatch {
    role: Role,
}

/// Change a person's role
#[utoipa::path(patch, path = "/members/{principal}", tag = "Members",
    request_body = MemberPatch, responses((status = OK, body = Member)))]
async fn set_role(
    caller: Caller,
    Path((_, member)): PathTo<PrincipalRef>,
    Json(patch): Json<MemberPatch>,
) -> Answer<Member> {
    caller.execute(SetRole { member, role: patch.role }).await
}

/// Remove a person or an agent, with their tokens
#[utoipa::path(delete, path = "/members/{principal}", tag = "Members", responses((status = NO_CONTENT)))]
async fn remove_member(caller: Caller, Path((_, member)): PathTo<PrincipalRef>) -> Result<StatusCode, Problem> {
    caller.remove(RemoveMember { member }).await
}
