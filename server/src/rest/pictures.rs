//! The data behind the pictures.

use baton_domain::ids::ProjectRef;
use baton_domain::page::{Page, Paging};
use baton_domain::pictures::{AgentFigures, BurnUp, DependencyGraph, Period};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, PathTo, Query};
use super::tickets::TicketPath;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_ticket_dependencies))
        .routes(routes!(get_project_dependencies))
        .routes(routes!(get_burn_up))
        .routes(routes!(list_agent_figures))
}

/// Get all that blocks a ticket and all that it blocks, with the longest chain through it
#[utoipa::path(get, path = "/tickets/{key}/dependencies", tag = "Pictures",
    responses((status = OK, body = DependencyGraph)))]
async fn get_ticket_dependencies(caller: Caller, Path((_, ticket)): TicketPath) -> Answer<DependencyGraph> {
    Ok(Json(caller.baton.ticket_dependencies(&caller.actor, &ticket).await?))
}

/// Get the blockers of a project's tickets, with the longest chain
#[utoipa::path(get, path = "/projects/{project}/dependencies", tag = "Pictures",
    responses((status = OK, body = DependencyGraph)))]
async fn get_project_dependencies(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Answer<DependencyGraph> {
    Ok(Json(caller.baton.project_dependencies(&caller.actor, &project).await?))
}

/// Get a project's scope and done tickets by day
#[utoipa::path(get, path = "/projects/{project}/burn-up", tag = "Pictures", responses((status = OK, body = BurnUp)))]
async fn get_burn_up(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Answer<BurnUp> {
    Ok(Json(caller.baton.burn_up(&caller.actor, &project).await?))
}

/// List each agent's outcomes, time to acknowledge, on-time rate and spend
#[utoipa::path(get, path = "/agent-figures", tag = "Pictures",
    params(Period, Paging), responses((status = OK, body = Page<AgentFigures>)))]
async fn list_agent_figures(
    caller: Caller,
    Query(period): Query<Period>,
    Query(paging): Query<Paging>,
) -> Answer<Page<AgentFigures>> {
    Ok(Json(caller.baton.agent_figures(&caller.actor, period, &paging).await?))
}
