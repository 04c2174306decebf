//! Projects: their table, a project's page, and the form that makes and edits one.

mod form;
mod health;
mod members;
mod page;
mod table;
mod updates;

use baton_domain::projects::Project;
use baton_domain::projects::{Color, ProjectStatus};
use baton_domain::tickets::Progress;
pub use form::swatches;
pub use health::health_badge;
use leptos::prelude::*;
pub use members::MembersTab;
pub use page::{ProjectPage, TicketsTab};
pub use table::ProjectsPage;
pub use updates::UpdatesTab;

use crate::ui::{Icon, svg};
use crate::workspace::Frame;

pub fn project_icon(color: Color) -> AnyView {
    let class = match color {
        Color::Blue => "icon color-blue",
        Color::Teal => "icon color-teal",
        Color::Green => "icon color-green",
        Color::Yellow => "icon color-yellow",
        Color::Orange => "icon color-orange",
        Color::Red => "icon color-red",
        Color::Pink => "icon color-pink",
        Color::Purple => "icon color-purple",
        Color::Gray => "icon color-gray",
    };
    svg(class, Icon::Project.shapes())
}

/// Values and labels for a filter.
pub fn select_pairs(frame: &Frame) -> Vec<(String, String)> {
    frame.projects.iter().map(|(project, _)| (project.id.to_string(), project.name.clone())).collect()
}

fn status_badge(status: ProjectStatus) -> impl IntoView {
    let (class, label) = match status {
        ProjectStatus::Active => ("badge accent", "Active"),
        ProjectStatus::Completed => ("badge success", "Completed"),
        ProjectStatus::Archived => ("badge", "Archived"),
    };
    view! { <span class=class>{label}</span> }
}

fn private_badge(project: &Project) -> Option<impl IntoView + use<>> {
    project.is_private().then(|| view! { <span class="badge">{Icon::Lock.view()} "Private"</span> })
}

pub fn progress_bar(progress: Progress) -> impl IntoView {
    view! {
        <span class="progress">
            <progress aria-label="Progress" max="100" value=progress.percent()></progress>
            <span>{format!("{}%", progress.percent())}</span>
            <span class="meta">{format!("{}/{}", progress.done, progress.total)}</span>
        </span>
    }
}

/// An entry of a `dl.facts`.
pub fn fact(name: &'static str, value: AnyView) -> impl IntoView {
    view! {
        <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
        </div>
    }
}
