//! The data behind the pictures.

use axum::response::{IntoResponse, Response};
use baton_domain::ids::ProjectRef;
use baton_domain::page::{Page, Paging};
use baton_domain::pictures::{AgentFigures, BurnUp, DependencyGraph, Period, RunReport, RunsFilter};
use baton_domain::schedule::{Forecast, Timeline};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, PathTo, Query};
use super::tickets::TicketPath;
use crate::export::runs_file;
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_ticket_dependencies))
        .routes(routes!(get_project_dependencies))
        .routes(routes!(get_burn_up))
        .routes(routes!(get_timeline))
        .routes(routes!(get_forecast))
        .routes(routes!(get_run_report))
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

/// Get a project's tickets with their dates, their blockers, and the dates that cannot hold
#[utoipa::path(get, path = "/projects/{project}/timeline", tag = "Pictures",
    params(Paging), responses((status = OK, body = Timeline)))]
async fn get_timeline(
    caller: Caller,
    Path((_, project)): PathTo<ProjectRef>,
    Query(paging): Query<Paging>,
) -> Answer<Timeline> {
    Ok(Json(caller.baton.project_timeline(&caller.actor, &project, &paging).await?))
}

/// Get when a project is likely to be done, and what is in the way
#[utoipa::path(get, path = "/projects/{project}/forecast", tag = "Pictures", responses((status = OK, body = Forecast)))]
async fn get_forecast(caller: Caller, Path((_, project)): PathTo<ProjectRef>) -> Answer<Forecast> {
    Ok(Json(caller.baton.forecast(&caller.actor, &project).await?))
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    #[default]
    Json,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// `json` (the default), or `csv` for every run of the period.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    format: ReportFormat,
}

/// Report the runs that ended in a period, with totals by agent and by project
#[utoipa::path(get, path = "/reports/runs", tag = "Pictures", params(RunsFilter, Wanted, Paging),
    responses((status = OK, content((RunReport = "application/json"), (String = "text/csv")))))]
async fn get_run_report(
    caller: Caller,
    Query(filter): Query<RunsFilter>,
    Query(Wanted { format }): Query<Wanted>,
    Query(paging): Query<Paging>,
) -> Result<Response, Problem> {
    Ok(match format {
        ReportFormat::Json => {
            Json(caller.baton.run_report(&caller.actor, &filter).await?.paged(&paging)?).into_response()
        }
        ReportFormat::Csv => runs_file(&caller.baton, &caller.actor, &filter).await?,
    })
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
