//! A channel: its timeline and composer, beside its active assignments and the agents that listen.

use baton_domain::channels::{Channel, SetListening};
use baton_domain::ids::{ChannelId, ChannelRef, PrincipalId};
use baton_domain::live::Topic;
use baton_domain::members::Principal;
use baton_domain::page::Page;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};

use super::{Composer, Destination, Entry, Source, Timeline};
use crate::delegation::ChannelLevels;
use crate::members::name_tag;
use crate::ui::{effect, use_path_part};
use crate::workspace::{Breadcrumbs, Loaded, use_workspace};
use crate::{Failure, agents, assignments, rail};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelView {
    channel: Channel,
    timeline: Page<Entry>,
    active: Vec<assignments::Card>,
}

#[server(prefix = "/fn", endpoint = "channel", input = Json)]
async fn read_channel(
    slug: String,
    channel: ChannelRef,
    #[server(default)] held: Vec<String>,
) -> Result<ChannelView, Failure> {
    use baton_domain::assignments::AssignmentFilter;

    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let active = AssignmentFilter { channel: Some(channel.clone()), ..AssignmentFilter::active() };
    let paging = baton_domain::page::Paging::default();
    let (channel, timeline, active) = futures::try_join!(
        baton.channel(&actor, &channel),
        baton.channel_timeline(&actor, &channel, &paging),
        baton.assignments(&actor, &active, &paging)
    )?;
    crate::host::aside(move || {
        let timeline = Entry::page(timeline, Source::Channel(channel.id), &held, &actor.workspace);
        ChannelView { channel, timeline, active: active.items.iter().map(Into::into).collect() }
    })
    .await
}

#[component]
pub fn ChannelPage() -> impl IntoView {
    let (channel, shown) = (use_path_part("channel"), StoredValue::new(super::Held::default()));
    let read = move |slug, channel| {
        let held = shown.get_value();
        async move {
            let mut view = read_channel(slug, channel, held.digests()).await?;
            held.fill_in(&mut view.timeline);
            Ok(view)
        }
    };
    let content = move |view: Signal<ChannelView>| {
        effect(move || shown.set_value(super::Held::of(&view.read().timeline)));
        content(view)
    };
    view! {
        <Loaded
            follows=|view: &ChannelView| vec![Topic::Channel(view.channel.id), Topic::Ticket(view.channel.name.clone())]
            key=move || ChannelRef::from(channel.get())
            read
            children=content
        />
    }
}

fn content(view: Signal<ChannelView>) -> AnyView {
    let Channel { id, name, .. } = view.read_untracked().channel.clone();
    let active = Memo::new(move |_| view.read().active.clone());
    let conversation = NodeRef::<html::Section>::new();
    // The conversation is laid out in reverse, so its end is at zero.
    let show_end = move || _ = conversation.get_untracked().map(|it| it.set_scroll_top(0));
    view! {
        <Title text=format!("#{name}") />
        <header class="page-header">
            <Breadcrumbs page="channels" name="Channels">
                <h1 class="truncate" aria-current="page">
                    {format!("#{name}")}
                </h1>
            </Breadcrumbs>
        </header>
        <div class="channel">
            <section class="conversation" aria-label="Activity" tabindex="0" node_ref=conversation>
                <Timeline source=Source::Channel(id) latest=Memo::new(move |_| view.read().timeline.clone()) />
            </section>
            <Composer to=Destination::Channel(id) sent=show_end />
            <aside class="rail" aria-label="About this channel">
                <section aria-label="Active assignments">
                    <div class="section-heading">
                        <h2>"Active assignments"</h2>
                    </div>
                    <p class="meta" hidden=move || !active.read().is_empty()>
                        "None. Start one with /assign."
                    </p>
                    {assignments::cards(active)}
                </section>
                <Listeners channel=id all=Memo::new(move |_| view.read().channel.agents.clone()) />
                <ChannelLevels channel=id all=Memo::new(move |_| view.read().channel.autonomy.clone()) />
            </aside>
        </div>
    }
    .into_any()
}

#[component]
fn Listeners(channel: ChannelId, all: Memo<Vec<Principal>>) -> impl IntoView {
    let workspace = use_workspace();
    let set = move |agent: PrincipalId, listening| {
        workspace.send(SetListening { channel: channel.into(), agent: agent.into(), listening });
    };
    let row = move |agent: &Principal| {
        let id = agent.id;
        rail::item(name_tag(agent), &agent.name, move || set(id, false))
    };
    view! {
        <rail::Section
            title="Listening agents"
            add=("Add an agent", agents::choices(move |agent| set(agent.id, true)))
            empty=Signal::derive(move || all.read().is_empty())
        >
            <ul>{move || all.read().iter().map(row).collect_view()}</ul>
        </rail::Section>
    }
}
