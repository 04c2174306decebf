//! A channel: its timeline and composer, beside its active assignments and the agents that listen.

use baton_domain::channels::{Channel, ChannelPatch, EditChannel, SetListening};
use baton_domain::ids::{ChannelId, ChannelRef, PrincipalId};
use baton_domain::live::Topic;
use baton_domain::members::Principal;
use baton_domain::page::Page;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::{Composer, Destination, Entry, Source, Timeline};
use crate::delegation::ChannelLevels;
use crate::members::name_tag;
use crate::ui::{Field, Fields, FormDialog, When, action_button, effect, live_title};
use crate::workspace::{Breadcrumbs, Loaded, Named, may_contribute, use_workspace};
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
    let glossary = baton.glossary(&actor, None, &Entry::texts(&timeline)).await?;
    let asking_others = baton.asking_others(&actor, &active.items).await?;
    crate::host::aside(move || {
        let timeline = Entry::page(timeline, Source::Channel(channel.id), &held, &actor.workspace, &glossary);
        let active = active.items.iter().map(|it| assignments::Card::of(it, &asking_others));
        ChannelView { channel, timeline, active: active.collect() }
    })
    .await
}

#[component]
pub fn ChannelPage() -> impl IntoView {
    let (named, shown) = (Named::in_path("channel"), StoredValue::new(super::Held::default()));
    let read = move |slug, part| {
        let (held, channel) = (shown.get_value(), named.lasting(part).into());
        async move {
            let mut view = read_channel(slug, channel, held.digests()).await?;
            held.fill_in(&mut view.timeline);
            Ok(view)
        }
    };
    let content = move |view: Signal<ChannelView>| {
        effect(move || shown.set_value(super::Held::of(&view.read().timeline)));
        let name = Memo::new(move |_| view.read().channel.name.clone());
        named.follow(view.read_untracked().channel.id.to_string(), name);
        content(view, name)
    };
    view! {
        <Loaded
            follows=|view: &ChannelView| vec![Topic::Channel(view.channel.id), Topic::Ticket(view.channel.name.clone())]
            key=move || named.part.get()
            read
            children=content
        />
    }
}

fn content(view: Signal<ChannelView>, name: Memo<String>) -> AnyView {
    let Channel { id, ticket_id, .. } = view.read_untracked().channel.clone();
    let (title, archived) = (move || format!("#{}", name.read()), Memo::new(move |_| view.read().channel.archived));
    let active = Memo::new(move |_| view.read().active.clone());
    let conversation = NodeRef::<html::Section>::new();
    // The conversation is laid out in reverse, so its end is at zero.
    let show_end = move || _ = conversation.get_untracked().map(|it| it.set_scroll_top(0));
    view! {
        {live_title(title)}
        <header class="page-header">
            <Breadcrumbs page="channels" name="Channels">
                <h1 class="truncate" aria-current="page">
                    {title}
                </h1>
            </Breadcrumbs>
            {(may_contribute() && ticket_id.is_none()).then(|| controls(id, name, archived))}
        </header>
        <div class="channel">
            <section class="conversation" aria-label="Activity" tabindex="0" node_ref=conversation>
                <Timeline source=Source::Channel(id) latest=Memo::new(move |_| view.read().timeline.clone()) />
            </section>
            <When
                is=move || !archived.get()
                otherwise=|| view! { <p class="notice archived">"This channel is archived."</p> }
            >
                <Composer to=Destination::Channel(id) sent=show_end />
            </When>
            <aside class="rail" aria-label="About this channel">
                <section aria-label="Active assignments">
                    <div class="section-heading">
                        <h2>"Active assignments"</h2>
                    </div>
                    <p class="meta" hidden=move || !active.read().is_empty()>
                        {move || if archived.get() { "None." } else { "None. Start one with /assign." }}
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

fn controls(id: ChannelId, name: Memo<String>, archived: Memo<bool>) -> AnyView {
    let (workspace, edit) = (use_workspace(), move |patch| EditChannel { channel: id.into(), patch });
    let submit =
        move |fields: Fields| workspace.perform(edit(ChannelPatch { name: Some(fields.text("name")), archived: None }));
    let archiving = move || {
        let (verb, archived) = if archived.get() { ("Reopen", Some(false)) } else { ("Archive", Some(true)) };
        action_button("button quiet", verb.into(), move || workspace.send(edit(ChannelPatch { name: None, archived })))
    };
    view! {
        <div class="cluster push">
            <FormDialog button="Rename" class="button quiet" title="Rename the channel" verb="Rename channel" submit>
                <Field label="Name">
                    <input class="input" name="name" value=name autocomplete="off" required autofocus />
                </Field>
            </FormDialog>
            {archiving}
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
