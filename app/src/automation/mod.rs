//! Automation: pipelines and their runs, teams, webhooks, and undo.

mod deliveries;
mod pipeline_form;
mod pipelines;
mod run;
mod runs;
mod starters;
mod step_fields;
mod teams;
mod undo;
mod webhooks;

use baton_domain::channels::ChannelTag;
use baton_domain::members::Role;
use baton_domain::pipelines::Pipeline;
use baton_domain::teams::Team;
use baton_domain::webhooks::Webhook;
pub use deliveries::DeliveriesPage;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::components::A;
pub use pipeline_form::{NewPipelinePage, PipelinePage};
pub use pipelines::PipelinesPage;
pub use run::{RunPage, approval_buttons, retry_button};
pub use runs::RunsPage;
use serde::{Deserialize, Serialize};
pub use teams::TeamsPage;
pub use undo::UndoPage;
pub use webhooks::WebhooksPage;

use crate::Failure;
use crate::ui::Icon;
use crate::workspace::{Frame, Loaded, PageHeader, use_frame, use_workspace};

/// All that a workspace has set up. Each list is short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pipelines: Vec<Pipeline>,
    teams: Vec<Team>,
    webhooks: Vec<Webhook>,
    channels: Vec<ChannelTag>,
}

#[server(prefix = "/fn", endpoint = "automation", input = Json)]
async fn read_catalog(slug: String) -> Result<Catalog, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let (pipelines, teams, webhooks, channels) = futures::try_join!(
        baton.pipelines(&actor),
        baton.teams(&actor),
        baton.webhooks(&actor),
        baton.channels(&actor)
    )?;
    Ok(Catalog { pipelines, teams, webhooks, channels })
}

/// Draws afresh when `key` changes.
fn with_catalog(key: Signal<String>, content: fn(Signal<Catalog>) -> AnyView) -> AnyView {
    view! { <Loaded key=move || key.get() read=|slug, _| read_catalog(slug) children=content /> }.into_any()
}

fn tabbed(content: impl FnOnce() -> AnyView) -> AnyView {
    let workspace = use_workspace();
    let tab = move |(page, label): (&str, &'static str)| {
        view! { <A href=workspace.url(page) exact=true attr:class="nav-item">{label}</A> }
    };
    let tabs = [
        ("automation", "Pipelines"),
        ("automation/runs", "Runs"),
        ("automation/teams", "Teams"),
        ("automation/webhooks", "Webhooks"),
        ("automation/undo", "Undo"),
    ];
    view! {
        <PageHeader title="Automation">
            <nav class="tabs" aria-label="Automation">{tabs.map(tab).collect_view()}</nav>
        </PageHeader>
        <div class="page-column">{content()}</div>
    }
    .into_any()
}

/// A page below one of the tabs.
fn below((page, tab): (&str, &'static str), title: String, content: AnyView) -> AnyView {
    view! {
        <leptos_meta::Title text=title.clone() />
        <header class="page-header">
            <nav class="breadcrumbs" aria-label="Breadcrumbs">
                <a href=use_workspace().url(page)>{tab}</a>
                {Icon::ChevronRight.view()}
            </nav>
            <h1 class="truncate">{title}</h1>
        </header>
        <div class="page-column">{content}</div>
    }
    .into_any()
}

fn is_admin() -> bool {
    use_frame().read_untracked().role >= Role::Admin
}

/// Whether to offer the controls of something that `owner` owns.
fn may_keep(owner: &baton_domain::members::Principal) -> bool {
    let is_mine = |frame: &Frame| frame.role >= Role::Member && frame.me.as_ref().is_some_and(|me| me.id == owner.id);
    is_admin() || use_frame().with_untracked(is_mine)
}
