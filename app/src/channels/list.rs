//! Every channel of the workspace, and the form that adds one.

use baton_domain::channels::{ChannelTag, CreateChannel};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::ui::{Each, Empty, Field, Fields, FormDialog, Icon, When, use_query};
use crate::workspace::{Loaded, PageHeader, may_contribute, use_workspace};

#[server(prefix = "/fn", endpoint = "channels", input = Json)]
pub async fn read_channels(slug: String, #[server(default)] archived: bool) -> Result<Vec<ChannelTag>, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    Ok(baton.channels(&actor, archived).await?)
}

#[component]
pub fn ChannelsPage() -> impl IntoView {
    let (query, workspace) = (use_query(), use_workspace());
    let archived = move || query.text::<String>("archived").is_some();
    let tab = move |is_archive: bool, page: &str, name: &'static str| {
        let current = move || (archived() == is_archive).then_some("true");
        view! {
            <a class="nav-item" href=workspace.url(page) aria-current=current>
                {name}
            </a>
        }
    };
    view! {
        <PageHeader title="Channels">
            <nav class="tabs" aria-label="Channels">
                {tab(false, "channels", "In use")}
                {tab(true, "channels?archived=true", "Archived")}
            </nav>
            <NewChannelButton />
        </PageHeader>
        <Loaded key=archived read=read_channels children=move |all| content(all, untrack(archived)) />
    }
}

fn content(channels: Signal<Vec<ChannelTag>>, archived: bool) -> impl IntoView {
    let workspace = use_workspace();
    let empty = move || {
        let (title, text) = match archived {
            true => ("Nothing is archived", "An archived channel can still be read here, and reopened."),
            false => ("No channels yet", "In a channel, people and agents talk, and /assign gives an agent work."),
        };
        view! { <Empty icon=Icon::Channel title text /> }
    };
    let row = move |channel: ChannelTag| {
        let url = workspace.channel_url(&channel);
        view! {
            <li class="row">
                <span class="row-slot muted">{Icon::Channel.view()}</span>
                <a class="row-title truncate" href=url>
                    {channel.name}
                </a>
            </li>
        }
    };
    view! {
        <When is=move || !channels.read().is_empty() otherwise=empty>
            <ul class="tree">
                <Each each=move || channels.get() key=|channel| (channel.id, channel.name.clone()) children=row />
            </ul>
        </When>
    }
}

#[component]
fn NewChannelButton() -> impl IntoView {
    let workspace = use_workspace();
    let submit = move |fields: Fields| {
        let created = workspace.run(CreateChannel { name: fields.text("name") });
        created.map_ok(move |channel| workspace.go_to(&format!("channels/{}", channel.id)))
    };
    may_contribute().then(|| {
        view! {
            <FormDialog
                button="New channel"
                class="button primary push"
                title="New channel"
                verb="Create channel"
                submit
            >
                <Field label="Name">
                    <input class="input" name="name" placeholder="releases" autocomplete="off" required autofocus />
                </Field>
            </FormDialog>
        }
    })
}
