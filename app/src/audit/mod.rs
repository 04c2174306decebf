//! The Audit page: the workspace's events as sentences, newest first.

mod chain;
mod sentence;

use baton_domain::Refusal;
use baton_domain::audit::{AuditFilter, ChainHead, Event, EventKind, Order};
use baton_domain::members::Via;
use baton_domain::page::{Page, Paging};
use jiff::civil::Date;
use jiff::tz::Offset;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
pub use sentence::{Sentence, actor_avatar};

use crate::ui::{Empty, FilterBar, FilterInput, FilterSelect, Icon, Moment, Pager, Query, use_clock, use_query};
use crate::workspace::{Framed, Loaded, PageHeader, use_frame};
use crate::{Failure, members, projects};

#[server(prefix = "/fn", endpoint = "audit", input = Json)]
async fn read_audit(slug: String, filter: AuditFilter, paging: Paging) -> Result<Page<Event>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    match baton.audit(&actor, &filter, &paging).await.map_err(Failure::from) {
        // A key that is half typed names no ticket yet.
        Err(failure) if failure.code() == baton_domain::Code::NotFound => Ok(Page::default()),
        page => Ok(page?.map(Event::abridged)),
    }
}

#[server(prefix = "/fn", endpoint = "chain_head", input = Json)]
async fn read_chain_head(slug: String) -> Result<ChainHead, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.chain_head(&actor).await?)
}

#[component]
pub fn AuditPage() -> impl IntoView {
    let query = use_query();
    let key = move || filter_in(query).map(|filter| (filter, query.paging()));
    let read = |slug, key: Result<_, Refusal>| async move {
        let (filter, paging) = key?;
        read_audit(slug, filter, paging).await
    };
    let empty =
        || view! { <Empty icon=Icon::Search title="No events match" text="Try a longer time, or clear a filter." /> };
    let content = move |page: Signal<Page<Event>>| {
        view! {
            <Show when=move || !page.read().items.is_empty() fallback=empty>
                <ol aria-label="Events"><For each=move || page.get().items key=|event| event.seq children=entry /></ol>
            </Show>
            <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
        }
    };
    view! {
        <PageHeader title="Audit" />
        <Loaded key=|| () read=|slug, ()| read_chain_head(slug) children=|head| view! { <chain::Chain head /> } />
        <Framed><Filters /></Framed>
        <Loaded key read children=content />
    }
}

/// The URL holds days, and the offset from UTC (in seconds) of whoever chose them.
fn filter_in(query: Query) -> Result<AuditFilter, Refusal> {
    let offset = query.parsed("offset")?.and_then(|seconds| Offset::from_seconds(seconds).ok()).unwrap_or(Offset::UTC);
    let start_of = |day: Date| offset.to_timestamp(day.into()).ok();
    Ok(AuditFilter {
        actor: query.text("actor"),
        kind: query.parsed("kind")?,
        ticket: query.text("ticket"),
        project: query.text("project"),
        since: query.parsed("from")?.and_then(start_of),
        until: query.parsed::<Date>("to")?.and_then(|day| start_of(day.tomorrow().ok()?)),
        order: Some(Order::Newest),
    })
}

#[component]
fn Filters() -> impl IntoView {
    let (frame, clock) = (use_frame(), use_clock());
    let kinds: Vec<_> = EventKind::ALL.iter().map(|kind| (kind.to_string(), kind.label())).collect();
    let actors = Signal::derive(move || members::select_pairs(&[("none", "Baton itself")], &frame.read().members));
    let offset = move || Some(clock.offset(clock.now()).seconds()).filter(|&seconds| seconds != 0);
    view! {
        <FilterBar names=&["actor", "kind", "ticket", "project", "from", "to", "offset"]>
            <FilterSelect name="actor" label="Actor" among=actors />
            <FilterSelect name="kind" label="Kind" among=kinds />
            <FilterSelect
                name="project"
                label="Project"
                among=Signal::derive(move || projects::select_pairs(&frame.read()))
            />
            <FilterInput name="ticket" label="Ticket key">{Icon::Search.view()}</FilterInput>
            <FilterInput name="from" label="From" kind="date">"From"</FilterInput>
            <FilterInput name="to" label="To" kind="date">"To"</FilterInput>
            <input type="hidden" name="offset" value=offset />
        </FilterBar>
    }
}

fn entry(event: Event) -> impl IntoView {
    let (at, seq, via, phrases) = (event.at, event.seq, way_in(event.via), event.sentence());
    let title =
        event.ticket.is_some().then(|| view! { <span class="subject">{format!(" · {}", event.subject)}</span> });
    view! {
        <li class="audit-entry">
            <span class="meta seq wide-only" title=event.hash.clone()>{seq}</span>
            {actor_avatar(&event.actor)}
            <Sentence event phrases>{title}</Sentence>
            <span class="meta wide-only">{via}</span>
            <span class="meta when"><Moment at /></span>
        </li>
    }
}

fn way_in(via: Via) -> String {
    match via {
        Via::Page => "via browser".to_owned(),
        Via::Rest => "via REST".to_owned(),
        Via::Mcp => "via MCP".to_owned(),
        Via::CommandLine => "via command line".to_owned(),
        via => format!("via {via}"),
    }
}
