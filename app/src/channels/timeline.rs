//! Messages and events in one list, with a way to those that came before.

use baton_domain::ids::{AssignmentId, ChannelId, TicketId};
use baton_domain::live::Topic;
use baton_domain::page::Page;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::Entry;
use crate::Failure;
use crate::ui::Each;
use crate::workspace::{Loaded, further};

/// Whose timeline it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Ticket(TicketId),
    Channel(ChannelId),
    Run(AssignmentId),
}

#[server(prefix = "/fn", endpoint = "timeline", input = Json)]
async fn read_timeline(slug: String, source: Source, cursor: Option<String>) -> Result<Page<Entry>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let paging = baton_domain::page::Paging { limit: None, cursor };
    let page = match source {
        Source::Ticket(id) => baton.timeline(&actor, &id.into(), &paging).await?,
        Source::Channel(id) => baton.channel_timeline(&actor, &id.into(), &paging).await?,
        Source::Run(id) => baton.run_log(&actor, id, &paging).await?,
    };
    let ticket = if let Source::Ticket(id) = source { Some(id) } else { None };
    let glossary = baton.glossary(&actor, ticket, &Entry::texts(&page)).await?;
    crate::host::aside(move || Entry::page(page, source, &[], &actor.workspace, &glossary)).await
}

#[component]
pub fn Timeline(source: Source, latest: Memo<Page<Entry>>) -> impl IntoView {
    view! { <ol class="timeline">{entries(source, latest.into(), 0, RwSignal::new(0))}</ol> }
}

/// `number` counts the pages back from the latest, and `wanted` is the furthest that was asked for.
fn entries(source: Source, page: Signal<Page<Entry>>, number: usize, wanted: RwSignal<usize>) -> AnyView {
    let read = move |slug, cursor| read_timeline(slug, source, cursor);
    let earlier = further(
        ("button quiet", "Show earlier activity"),
        (move || wanted.get() > number, move || wanted.set(number + 1)),
        move || page.read().next_cursor.clone(),
        move |cursor| {
            view! {
                <Loaded
                    follows=|_| vec![Topic::Edits]
                    key=move || cursor.get()
                    read
                    children=move |page| entries(source, page, number + 1, wanted)
                />
            }
            .into_any()
        },
    );
    let entry = move |entry: Entry| entry.view(source, page);
    view! {
        {earlier}
        <Each each=move || page.get().items key=Entry::key children=entry />
    }
    .into_any()
}
