//! Agents, the brakes on them, and the workspace's policy for them.

use axum::http::StatusCode;
use baton_domain::agents::{Agent, AgentPatch, CreateAgent, EditAgent, EditPolicy, Policy, SetPaused};
use baton_domain::ids::PrincipalRef;
use baton_domain::members::{Issued, RemoveMember};
use baton_domain::page::{Page, Paging};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(get_agent, edit_agent, revoke_agent))
        .routes(routes!(pause_agent))
        .routes(routes!(resume_agent))
        .routes(routes!(pause_all_agents))
        .routes(routes!(resume_all_agents))
        .routes(routes!(get_policy, edit_policy))
}

/// List agents
#[utoipa::path(get, path = "/agents", tag = "Agents", params(Paging), responses((status = OK, body = Page<Agent>)))]
async fn list_agents(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Agent>> {
    Ok(Json(paging.slice(caller.baton.agents(&caller.actor).await?, |agent| agent.id)?))
}

/// Create an agent and its first token
#[utoipa::path(post, path = "/agents", tag = "Agents",
    request_body = AgentPatch, responses((status = CREATED, body = Issued<Agent>)))]
async fn create_agent(caller: Caller, Json(new): Json<AgentPatch>) -> Created<Issued<Agent>> {
    caller.create(CreateAgent(new)).await
}

/// Get an agent
#[utoipa::path(get, path = "/agents/{agent}", tag = "Agents", responses((status = OK, body = Agent)))]
async fn get_agent(caller: Caller, Path((_, agent)): PathTo<PrincipalRef>) -> Answer<Agent> {
    Ok(Json(caller.baton.agent(&caller.actor, &agent).await?))
}

/// Change an agent's settings
#[utoipa::path(patch, path = "/agents/{agent}", tag = "Agents",
    request_body = AgentPatch, responses((status = OK, body = Agent)))]
async fn edit_agent(
    caller: Caller,
    Path((_, agent)): PathTo<PrincipalRef>,
    Json(patch): Json<AgentPatch>,
) -> Answer<Agent> {
    caller.execute(EditAgent { agent, patch }).await
}

/// Revoke an agent
///
/// This ends its tokens, its connection and its active assignments.
#[utoipa::path(delete, path = "/agents/{agent}", tag = "Agents", responses((status = NO_CONTENT)))]
async fn revoke_agent(caller: Caller, Path((_, agent)): PathTo<PrincipalRef>) -> Result<StatusCode, Problem> {
    let member = caller.baton.agent(&caller.actor, &agent).await?.id.into();
    caller.remove(RemoveMember { member }).await
}

/// Pause an agent
#[utoipa::path(post, path = "/agents/{agent}/pause", tag = "Agents", responses((status = OK, body = Agent)))]
async fn pause_agent(caller: Caller, Path((_, agent)): PathTo<PrincipalRef>, _: NoBody) -> Answer<Agent> {
    set_paused(caller, agent, true).await
}

/// Resume an agent
#[utoipa::path(post, path = "/agents/{agent}/resume", tag = "Agents", responses((status = OK, body = Agent)))]
async fn resume_agent(caller: Caller, Path((_, agent)): PathTo<PrincipalRef>, _: NoBody) -> Answer<Agent> {
    set_paused(caller, agent, false).await
}

async fn set_paused(caller: Caller, agent: PrincipalRef, paused: bool) -> Answer<Agent> {
    caller.execute(SetPaused { agent: Some(agent.clone()), paused }).await?;
    Ok(Json(caller.baton.agent(&caller.actor, &agent).await?))
}

/// Pause all agents
#[utoipa::path(post, path = "/policy/pause", tag = "Agents", responses((status = OK, body = Policy)))]
async fn pause_all_agents(caller: Caller, _: NoBody) -> Answer<Policy> {
    caller.execute(SetPaused { agent: None, paused: true }).await?;
    get_policy(caller).await
}

/// Resume all agents
///
/// Those that were paused one by one stay paused.
#[utoipa::path(post, path = "/policy/resume", tag = "Agents", responses((status = OK, body = Policy)))]
async fn resume_all_agents(caller: Caller, _: NoBody) -> Answer<Policy> {
    caller.execute(SetPaused { agent: None, paused: false }).await?;
    get_policy(caller).await
}

/// Get the workspace's settings for agents
#[utoipa::path(get, path = "/policy", tag = "Agents", responses((status = OK, body = Policy)))]
async fn get_policy(caller: Caller) -> Answer<Policy> {
    Ok(Json(caller.baton.policy(&caller.actor).await?))
}

/// Change the workspace's settings for agents
#[utoipa::path(patch, path = "/policy", tag = "Agents",
    request_body = EditPolicy, responses((status = OK, body = Policy)))]
async fn edit_policy(caller: Caller, Json(edit): Json<EditPolicy>) -> Answer<Policy> {
    caller.execute(edit).await
}
