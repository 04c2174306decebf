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
use baton_domain::live::Topic;
use baton_domain::pipelines::Pipeline;
use baton_domain::teams::Team;
use baton_domain::tickets::TicketTag;
use baton_domain::webhooks::Webhook;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::ui::action_button;
use crate::workspace::{Breadcrumbs, Loaded, PageHeader, tabs, use_frame, use_workspace};

pub use deliveries::DeliveriesPage;
pub use pipeline_form::{NewPipelinePage, PipelinePage};
pub use pipelines::PipelinesPage;
pub use run::{RunPage, approval_buttons, retry_button};
pub use runs::RunsPage;
pub use teams::TeamsPage;
pub use undo::UndoPage;
pub use webhooks::WebhooksPage;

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
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let (pipelines, teams, webhooks, channels) = futures::try_join!(
        baton.pipelines(&actor),
        baton.teams(&actor),
        baton.webhooks(&actor),
        baton.channels(&actor, false)
    )?;
    Ok(Catalog { pipelines, teams, webhooks, channels })
}

/// Draws afresh when `key` changes.
fn with_catalog(key: Signal<String>, content: fn(Signal<Catalog>) -> AnyView) -> AnyView {
    view! {
        <Loaded
            follows=|_| vec![Topic::Work]
            key=move || key.get()
            read=|slug, _| read_catalog(slug)
            children=content
        />
    }
    .into_any()
}

fn tabbed(content: impl FnOnce() -> AnyView) -> AnyView {
    let pages =
        &[("", "Pipelines"), ("/runs", "Runs"), ("/teams", "Teams"), ("/webhooks", "Webhooks"), ("/undo", "Undo")];
    view! {
        <PageHeader title="Automation">{tabs("tabs", "Automation", "automation", pages)}</PageHeader>
        <div class="page-column">{content()}</div>
    }
    .into_any()
}

/// A page below one of the tabs.
fn below((page, tab): (&str, &'static str), title: String, content: AnyView) -> AnyView {
    view! {
        <leptos_meta::Title text=title.clone() />
        <header class="page-header">
            <Breadcrumbs page name=tab>
                <h1 class="truncate" aria-current="page">
                    {title}
                </h1>
            </Breadcrumbs>
        </header>
        <div class="page-column">{content}</div>
    }
    .into_any()
}

/// Whether to offer the controls of something that `owner` owns.
fn may_keep(owner: &baton_domain::members::Principal) -> bool {
    let frame = use_frame().read_untracked();
    baton_domain::pipelines::keeps(owner, frame.me.as_ref().map(|me| me.id), frame.role)
}

fn on_off_button(enabled: Signal<bool>, set: impl Fn(bool) + Send + 'static) -> AnyView {
    let verb = Signal::derive(move || if enabled.get() { "Turn off" } else { "Turn on" });
    action_button("button quiet", verb, move || set(!enabled.get_untracked()))
}

fn ticket_link(class: &'static str, TicketTag { key, title, .. }: TicketTag) -> AnyView {
    view! {
        <a class=class href=use_workspace().ticket_url(&key)>
            {format!("{key} {title}")}
        </a>
    }
    .into_any()
}
