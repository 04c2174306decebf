//! Planning: the manual order, iterations, labels, templates, and how a project stands.

use std::future::ready;

use baton_domain::ids::{PrincipalRef, ProjectRef};
use baton_domain::page::Paging;
use baton_domain::pictures::RunsFilter;
use baton_domain::projects::{NewProjectUpdate, PostProjectUpdate};
use baton_domain::templates::UseTemplate;
use baton_domain::tickets::{Beside, RankTicket};
use baton_workflow::Error;
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::OnTicket;
use crate::arguments::Both;
use crate::mcp::caller::Caller;
use crate::mcp::lists::Pages;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "rank_ticket",
            Effect::Changes,
            rank_ticket,
            "Put a ticket just before or after another in the manual order.",
        ),
        Tool::new(
            "list_iterations",
            Effect::Reads,
            list_iterations,
            "List the iterations, the latest first, with their scope, progress and velocity.",
        ),
        Tool::new("list_labels", Effect::Reads, list_labels, "List the labels that tickets have."),
        Tool::new("list_templates", Effect::Reads, list_templates, "List the templates of tickets."),
        Tool::new("use_template", Effect::Creates, use_template, "Create a template's ticket, with its sub-tickets."),
        Tool::new(
            "get_timeline",
            Effect::Reads,
            get_timeline,
            "List a project's tickets, oldest first, with their dates, their blockers, and any dates that cannot hold. \
             Mend those with `update_ticket`.",
        ),
        Tool::new(
            "get_forecast",
            Effect::Reads,
            get_forecast,
            "Learn when a project is likely to be done, its chance of meeting its target date, and which tickets are \
             in the way, with the reasons.",
        ),
        Tool::new(
            "draft_project_update",
            Effect::Reads,
            draft_project_update,
            "Learn what was finished, added, slipped and blocked in a project since its last update.",
        ),
        Tool::new(
            "post_project_update",
            Effect::Creates,
            post_project_update,
            "Tell a project's followers how it stands.",
        ),
        Tool::new(
            "get_run_report",
            Effect::Reads,
            get_run_report,
            "Add up the time and cost of the runs that ended in a period, by agent and by project.",
        ),
    ]
}

async fn rank_ticket(caller: Caller, Both(OnTicket { ticket }, beside): Both<OnTicket, Beside>) -> Answer {
    Ok(views::ticket(&caller.execute(RankTicket { ticket, beside, along: Vec::new() }).await?.row()))
}

async fn list_iterations(caller: Caller, pages: Pages) -> Answer {
    let caller = &caller;
    pages.read(|paging| async move { caller.baton().iterations(&caller.actor, &paging).await }, views::iteration).await
}

async fn list_labels(caller: Caller, pages: Pages) -> Answer {
    let labels = caller.baton().labels(&caller.actor).await?;
    let page = |paging: Paging| ready(paging.slice(labels.clone(), String::clone).map_err(Error::from));
    pages.read(page, |name| json!(name)).await
}

async fn list_templates(caller: Caller, pages: Pages) -> Answer {
    let templates = caller.baton().templates(&caller.actor).await?;
    let page = |paging: Paging| ready(paging.slice(templates.clone(), |template| template.id).map_err(Error::from));
    pages.read(page, views::template).await
}

async fn use_template(caller: Caller, order: UseTemplate) -> Answer {
    Ok(views::ticket(&caller.execute(order).await?.row()))
}

#[derive(Deserialize, ToSchema)]
struct OnProject {
    /// Its name.
    project: ProjectRef,
}

async fn get_timeline(caller: Caller, Both(OnProject { project }, pages): Both<OnProject, Pages>) -> Answer {
    let (caller, project) = (&caller, &project);
    let page =
        |paging| async move { caller.baton().project_timeline(&caller.actor, project, &paging).await.map(views::bars) };
    pages.read(page, Clone::clone).await
}

async fn get_forecast(caller: Caller, OnProject { project }: OnProject) -> Answer {
    Ok(views::forecast(&caller.baton().forecast(&caller.actor, &project).await?))
}

async fn draft_project_update(caller: Caller, OnProject { project }: OnProject) -> Answer {
    Ok(json!(caller.baton().draft_project_update(&caller.actor, &project).await?))
}

async fn post_project_update(
    caller: Caller,
    Both(OnProject { project }, update): Both<OnProject, NewProjectUpdate>,
) -> Answer {
    Ok(json!({ "update_id": caller.execute(PostProjectUpdate { project, update }).await?.id }))
}

#[derive(Deserialize, ToSchema)]
struct Runs {
    /// The first day. By default the period is the last 30 days.
    from: Option<Date>,
    to: Option<Date>,
    project: Option<ProjectRef>,
    agent: Option<PrincipalRef>,
}

async fn get_run_report(caller: Caller, Runs { from, to, project, agent }: Runs) -> Answer {
    Ok(views::run_report(&caller.baton().run_report(&caller.actor, &RunsFilter { from, to, project, agent }).await?))
}
