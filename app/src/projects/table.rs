//! Every project of the workspace, with its progress.

use baton_domain::live::Topic;
use baton_domain::projects::Project;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::form::NewProjectButton;
use super::health::Healths;
use super::{progress_bar, project_icon, status_badge};
use crate::Failure;
use crate::members::name_tag;
use crate::ui::{Empty, Icon, When, day};
use crate::workspace::{Loaded, PageHeader, use_workspace};

#[server(prefix = "/fn", endpoint = "projects", input = Json)]
async fn read_projects(slug: String) -> Result<Vec<Project>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let projects = baton.projects(&actor).await?;
    Ok(projects.into_iter().map(|project| Project { description: String::new(), ..project }).collect())
}

#[component]
pub fn ProjectsPage() -> impl IntoView {
    let empty = || {
        view! {
            <Empty
                icon=Icon::Project
                title="No projects yet"
                text="A project groups tickets toward a goal, and shows how far along they are."
            />
        }
    };
    let healths = Healths::follow();
    let content = move |projects: Signal<Vec<Project>>| {
        view! {
            <When is=move || !projects.read().is_empty() otherwise=empty>
                <table class="table">
                    <thead>
                        <tr>
                            <th>"Project"</th>
                            <th>"Progress"</th>
                            <th class="wide-only">"Lead"</th>
                            <th class="wide-only">"Target date"</th>
                            <th>"Status"</th>
                        </tr>
                    </thead>
                    <tbody>{move || projects.get().into_iter().map(|it| row(it, healths)).collect_view()}</tbody>
                </table>
            </When>
        }
    };
    view! {
        <PageHeader title="Projects">
            <a class="button push" href=use_workspace().url("timeline")>
                {Icon::Calendar.view()}
                "Timeline"
            </a>
            <NewProjectButton />
        </PageHeader>
        <Loaded follows=|_| vec![Topic::Rows] key=|| () read=|slug, ()| read_projects(slug) children=content />
    }
}

fn row(project: Project, healths: Healths) -> impl IntoView {
    let (id, private) = (project.id, super::private_badge(&project));
    view! {
        <tr>
            <td class="grow">
                <a class="cluster cell-link" href=use_workspace().url(&format!("projects/{}", project.id))>
                    {project_icon(project.color)}
                    <b class="truncate">{project.name}</b>
                    {private}
                    {move || healths.badge(id)}
                </a>
            </td>
            <td>{progress_bar(project.progress)}</td>
            <td class="wide-only">{project.lead.as_ref().map(name_tag)}</td>
            <td class="wide-only muted">{project.target_date.map(day)}</td>
            <td>{status_badge(project.status)}</td>
        </tr>
    }
}
