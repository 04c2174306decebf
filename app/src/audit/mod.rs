//! The Audit page: the workspace's events as sentences, newest first.

mod actions;
mod chain;
#[cfg(feature = "ssr")]
mod diff;
#[cfg(feature = "ssr")]
mod edits;
#[cfg(feature = "ssr")]
mod findings;
mod looking_back;
mod past;
#[cfg(feature = "ssr")]
mod past_ticket;
mod redaction;
mod sentence;

use crate::workspace::sees_beyond_projects;
use baton_domain::Refusal;
use baton_domain::audit::{AuditFilter, ChainHead, Event, EventKind, Field, Order};
use baton_domain::members::Via;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::AnyOf;
#[cfg(feature = "ssr")]
pub use diff::compare;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
pub use looking_back::{changes, past_link};
pub use past::PastTicketPage;
pub use redaction::RedactionPage;
pub use sentence::{Sentence, Told, actor_avatar};

use crate::ui::{
    Each, Empty, FilterBar, FilterInput, FilterSelect, Icon, Moment, Pager, Picker, Query, When, pairs, time_zone,
    use_filters, use_hydrated, use_query,
};
use crate::workspace::{Framed, Loaded, PageHeader, use_frame};
use crate::{Failure, members, projects};

const FILTERS: &[&str] = &["actor", "kind", "ticket", "project", "from", "to", "progress"];

#[server(prefix = "/fn", endpoint = "audit", input = Json)]
async fn read_audit(slug: String, filter: AuditFilter, paging: Paging) -> Result<Page<Event>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    match baton.audit(&actor, &filter, &paging).await.map_err(Failure::from) {
        // A key that is half typed names no ticket yet.
        Err(failure) if failure.code() == baton_domain::Code::NotFound => Ok(Page::default()),
        page => Ok(page?.map(Event::outlined)),
    }
}

#[server(prefix = "/fn", endpoint = "chain_head", input = Json)]
async fn read_chain_head(slug: String) -> Result<ChainHead, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.chain_head(&actor).await?)
}

#[component]
pub fn AuditPage() -> impl IntoView {
    let (query, hydrated) = (use_query(), use_hydrated());
    let key = move || filter_in(query, viewers_zone(query, hydrated)).map(|filter| (filter, query.paging()));
    let read = |slug, key: Result<_, Refusal>| async move {
        let (filter, paging) = key?;
        read_audit(slug, filter, paging).await
    };
    let empty =
        || view! { <Empty icon=Icon::Search title="No events match" text="Try a longer time, or clear a filter." /> };
    let content = move |page: Signal<Page<Event>>| {
        view! {
            <When is=move || !page.read().items.is_empty() otherwise=empty>
                <ol aria-label="Events">
                    <Each each=move || page.get().items key=wording children=entry />
                </ol>
            </When>
            <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
        }
    };
    view! {
        <PageHeader title="Audit">
            <actions::Actions />
        </PageHeader>
        <Loaded
            key=|| ()
            read=|slug, ()| read_chain_head(slug)
            children=|head| sees_beyond_projects().then(|| view! { <chain::Chain head /> })
        />
        <Framed>
            <Filters />
        </Framed>
        <Loaded key read children=content />
    }
}

/// The zone that the filter's days are in, once the browser can tell. Until then they are the workspace's days.
fn viewers_zone(query: Query, hydrated: ReadSignal<bool>) -> Option<String> {
    query.text::<String>("from").or(query.text("to")).filter(|_| hydrated.get()).and_then(|_| time_zone())
}

/// A change of status is one to Done, Failed or Cancelled too, though those have kinds of their own.
fn kinds_in(query: Query) -> Result<Option<AnyOf<EventKind>>, Refusal> {
    let widened = |kind| if kind == EventKind::TicketStatusChanged { EventKind::MOVES.into() } else { vec![kind] };
    Ok(query.parsed("kind")?.map(|AnyOf(kinds)| AnyOf(kinds.into_iter().flat_map(widened).collect())))
}

fn filter_in(query: Query, zone: Option<String>) -> Result<AuditFilter, Refusal> {
    let kind = kinds_in(query)?;
    Ok(AuditFilter {
        actor: query.text("actor"),
        progress: Some(query.parsed("progress")?.unwrap_or(kind.is_some())),
        kind,
        ticket: query.text("ticket"),
        project: query.text("project"),
        from: query.day("from")?,
        to: query.day("to")?,
        zone,
        order: Some(Order::Newest),
        ..AuditFilter::default()
    })
}

#[component]
fn Filters() -> impl IntoView {
    let frame = use_frame();
    let kinds: Vec<_> = EventKind::ALL.iter().map(|kind| (kind.to_string(), kind.label())).collect();
    let actors = Signal::derive(move || {
        let mut actors = members::select_pairs(
            &[("people", "All people"), ("agents", "All agents"), ("none", "Baton itself")],
            &frame.read().members,
        );
        actors.extend(members::former_pairs(frame.read().former.iter()));
        actors
    });
    let several = use_filters().several("actor", move || actors.get());
    view! {
        <FilterBar names=FILTERS>
            <FilterSelect name="actor" label="Actor" among=actors />
            <Picker class="filter" label="Choose several" choices=several>
                {Icon::People.view()}
                "Several actors"
            </Picker>
            <FilterSelect name="kind" label="Kind" among=kinds />
            <FilterSelect
                name="project"
                label="Project"
                among=Signal::derive(move || projects::select_pairs(&frame.read()))
            />
            <FilterInput name="ticket" label="Ticket key">
                {Icon::Search.view()}
            </FilterInput>
            <FilterInput name="from" label="From" kind="date">
                "From"
            </FilterInput>
            <FilterInput name="to" label="To" kind="date">
                "To"
            </FilterInput>
            <FilterSelect name="progress" label="Without progress" among=pairs([("true", "With progress")]) />
        </FilterBar>
    }
}

/// An event's row is drawn again when this changes, as it does by a redaction.
fn wording(event: &Event) -> (i64, String) {
    (event.seq, event.plain_text() + &event.subject)
}

fn entry(event: Event) -> impl IntoView {
    let (at, seq, via, mut told) = (event.at, event.seq, way_in(event.via), Told::new(&event, event.sentence()));
    told.has_changes = event.kind.is_edit() && event.changes.iter().any(|it| it.field != Field::Rank);
    let title =
        event.ticket.is_some().then(|| view! { <span class="subject">{format!(" · {}", event.subject)}</span> });
    let (avatar, past, (button, diff)) = (told.avatar(), past_link(&told), changes(&told));
    view! {
        <li class="audit-entry">
            <span class="meta seq wide-only" title=event.hash.clone()>
                {seq}
            </span>
            {avatar}
            <Sentence told>{title} {past} {button}</Sentence>
            <span class="meta wide-only">{via}</span>
            <span class="meta when">
                <Moment at />
            </span>
            {diff}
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
