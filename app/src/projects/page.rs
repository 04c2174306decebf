//! One project: its description, its counts, and the tabs under them.

use baton_domain::following::Followed;
use baton_domain::ids::ProjectRef;
use baton_domain::live::Topic;
use baton_domain::projects::{DeleteProject, EditProject, Project, ProjectPatch, ProjectStatus};
use baton_domain::schedule::Health;
use baton_domain::tickets::Status;
use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::components::Outlet;
use leptos_router::hooks::use_location;

use serde::{Deserialize, Serialize};

use super::form::EditProjectButton;
use super::{fact, health_badge, progress_bar, project_icon, status_badge};
use crate::Failure;
use crate::following::follow_button;
use crate::markdown::{Html, Prose};
use crate::members::name_tag;
use crate::plans::plan_link;
use crate::tickets::{NewTicketButton, TicketBrowser, status_icon};
use crate::ui::{Confirm, Time, action_button, day, live_title, use_path_part};
use crate::views::SaveViewButton;
use crate::workspace::{Breadcrumbs, Loaded, Named, may_contribute, tabs, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectView {
    project: Project,
    description: Html,
    is_followed: bool,
    has_plan: bool,
    /// How many of its points are done, in words, if it has any.
    points: Option<String>,
    last_update: Option<(Health, Timestamp)>,
}

#[server(prefix = "/fn", endpoint = "project", input = Json)]
async fn read_project(slug: String, project: ProjectRef) -> Result<ProjectView, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let project = baton.project(&actor, &project).await?;
    let is_followed = baton.follows(&actor, &Followed::Project(project.id.into())).await?;
    let has_plan = baton.has_live_plan(&actor, project.id).await?;
    let its_own = baton_domain::tickets::TicketFilter { project: Some(project.id.into()), ..Default::default() };
    let (by_status, in_points) = (baton_domain::views::Grouping::Status, baton_domain::views::Measure::Points);
    let sums = baton.count_tickets(&actor, &its_own, by_status, in_points).await?;
    let points = (sums.total > 0).then(|| format!("{} of {} done", sums.of(Status::Done.as_str()), sums.total));
    let updates = baton.project_updates(&actor, &project.id.into(), &baton_domain::page::Paging::first(1)).await?;
    let last_update = updates.items.first().map(|update| (update.health, update.created_at));
    crate::host::aside(move || {
        let description = Html::from_markdown(&project.description, &actor.workspace);
        ProjectView { project, description, is_followed, has_plan, points, last_update }
    })
    .await
}

#[component]
pub fn ProjectPage() -> impl IntoView {
    let named = Named::in_path("project");
    let read = move |slug, part| read_project(slug, named.lasting(part).into());
    let content = move |data: Signal<ProjectView>| {
        named
            .follow(data.read_untracked().project.id.to_string(), Memo::new(move |_| data.read().project.name.clone()));
        summary(data)
    };
    view! {
        <div class="project">
            <Loaded follows=|_| vec![Topic::Rows] key=move || named.part.get() read children=content />
            <Outlet />
        </div>
    }
}

#[component]
pub fn TicketsTab() -> impl IntoView {
    let name = use_path_part("project");
    view! { <TicketBrowser within=Signal::derive(move || Some(("project", name.get()))) /> }
}

fn views() -> AnyView {
    // A tab is the open one only if it spells the project as the address does.
    let path = use_location().pathname.get_untracked();
    let root = format!("projects/{}", path.split('/').nth(4).unwrap_or_default());
    let pages = &[
        ("", "Tickets"),
        ("/timeline", "Timeline"),
        ("/dependencies", "Dependencies"),
        ("/burn-up", "Burn-up"),
        ("/updates", "Updates"),
        ("/members", "Members"),
    ];
    tabs("tabs project-tabs", "Views of the project", &root, pages)
}

fn summary(data: Signal<ProjectView>) -> impl IntoView {
    let project = Memo::new(move |_| data.read().project.clone());
    let (id, has_plan) = (project.read_untracked().id, Memo::new(move |_| data.read().has_plan));
    let (name, path) = (move || project.read().name.clone(), use_location().pathname);
    let is_on_another_tab = move || path.read().split('/').nth(5).is_some_and(|tab| !tab.is_empty());
    let facts = move || {
        let project = project.read();
        let counts = Status::ALL.iter().filter(|&&status| project.counts.of(status) > 0).map(|&status| {
            fact(
                status.label(),
                view! {
                    {status_icon(status)}
                    {project.counts.of(status)}
                }
                .into_any(),
            )
        });
        view! {
            {fact("Progress", progress_bar(project.progress).into_any())}
            {data.read().points.clone().map(|points| fact("Points", points.into_any()))}
            {project.lead.as_ref().map(|lead| fact("Lead", name_tag(lead)))}
            {project.target_date.map(|date| fact("Target date", day(date).into_any()))}
            {data
                .read()
                .last_update
                .map(|(health, at)| fact(
                    "Last update",
                    view! {
                        {health_badge(health)}
                        <Time at />
                    }
                        .into_any(),
                ))}
            {counts.collect_view()}
        }
    };
    view! {
        {live_title(name)}
        <header class="page-header">
            <Breadcrumbs page="projects" name="Projects">
                <span class="truncate" aria-current="page">
                    {name}
                </span>
            </Breadcrumbs>
            <div class="view-controls" hidden=is_on_another_tab>
                <SaveViewButton within=Some(("project", id.to_string())) />
            </div>
            <NewTicketButton within=Some(("project", id.to_string())) />
        </header>
        <section class="project-summary" aria-label="Project">
            <div class="project-heading">
                <h1 class="title cluster">{move || project_icon(project.read().color)} {name}</h1>
                {move || status_badge(project.read().status)}
                {move || super::private_badge(&project.read())}
                <div class="cluster push">
                    {follow_button(
                        "button quiet",
                        Followed::Project(id.into()),
                        Signal::derive(move || data.read().is_followed),
                    )} {move || plan_link("button", format!("projects/{id}"), has_plan.get())}
                    {may_contribute().then(|| view! { <Actions project /> })}
                </div>
            </div>
            <Prose html=Memo::new(move |_| data.read().description.clone()) />
            <dl class="facts">{facts}</dl>
            {views()}
        </section>
    }
}

#[component]
fn Actions(project: Memo<Project>) -> impl IntoView {
    let (workspace, id) = (use_workspace(), project.read_untracked().id);
    let button = move |&(label, status): &(&'static str, ProjectStatus)| {
        let expected_version = Some(project.read().version);
        let patch = ProjectPatch { expected_version, status: Some(status), ..ProjectPatch::default() };
        let change = move || workspace.send(EditProject { project: id.into(), patch: patch.clone() });
        action_button("button", label.into(), change)
    };
    let moves = move || {
        let moves: &[_] = match project.read().status {
            ProjectStatus::Active => &[("Complete", ProjectStatus::Completed), ("Archive", ProjectStatus::Archived)],
            ProjectStatus::Completed => &[("Reopen", ProjectStatus::Active), ("Archive", ProjectStatus::Archived)],
            ProjectStatus::Archived => &[("Reopen", ProjectStatus::Active)],
        };
        moves.iter().map(button).collect_view()
    };
    // Leaving first spares this page from reading a project that is gone.
    let is_private = Memo::new(move |_| project.read().is_private());
    let delete = move || {
        let make_public = is_private.get();
        let consequence = match make_public {
            true => {
                "The project will be gone for good, with its updates, templates and saved views. Its tickets stay, and the whole workspace will see them, with \
                     all their comments, files and history. To keep them private, archive it instead."
            }
            false => {
                "The project will be gone for good, with its updates, templates and saved views. Its tickets stay."
            }
        };
        let confirmed = move || {
            workspace.go_to("projects");
            workspace.send(DeleteProject { project: id.into(), make_public });
        };
        view! { <Confirm verb="Delete" object="project" consequence confirmed /> }
    };
    view! {
        <EditProjectButton project />
        {moves}
        {delete}
    }
}
