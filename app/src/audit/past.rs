//! The page of a ticket as it stood at a past event, with steps to the events before and after.

use baton_domain::audit::Event;
use baton_domain::live::Topic;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::looking_back::{changes, past_url};
use super::{Sentence, Told};
use crate::Failure;
use crate::ui::Markup;
use crate::ui::{Icon, Moment, live_title, on_change, use_path_part};
use crate::workspace::{Breadcrumbs, Loaded, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastView {
    key: String,
    event: Event,
    previous: Option<i64>,
    next: Option<i64>,
    ticket: Markup,
}

#[server(prefix = "/fn", endpoint = "past_ticket", input = Json)]
async fn read_past(slug: String, ticket: String, seq: String) -> Result<PastView, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let seq = seq.parse().map_err(|_| baton_domain::Refusal::not_found("event", &seq))?;
    let snapshot = baton.ticket_at(&actor, &ticket.into(), seq).await?;
    crate::host::aside(move || PastView {
        ticket: Markup::of(super::past_ticket::view(&snapshot, &actor.workspace)),
        key: snapshot.ticket.key,
        event: snapshot.event.outlined(),
        previous: snapshot.previous,
        next: snapshot.next,
    })
    .await
}

#[component]
pub fn PastTicketPage() -> impl IntoView {
    let (key, seq) = (use_path_part("key"), use_path_part("seq"));
    // The event is no part of the key, so that a step changes the page in place and its link keeps the focus.
    let read = move |slug, key| read_past(slug, key, seq.get_untracked());
    let live = use_workspace().live;
    on_change(move || seq.track(), move || live.refresh());
    view! {
        <Loaded
            follows=|past: &PastView| vec![Topic::Ticket(past.key.clone())]
            key=move || key.get()
            read
            children=content
        />
    }
}

fn content(view: Signal<PastView>) -> AnyView {
    let (workspace, key) = (use_workspace(), view.read_untracked().key.clone());
    let step = move |label: &'static str, to: fn(&PastView) -> Option<i64>| {
        // At either end it leads to where it is: a link without an address would lose the focus.
        let url = move || view.with(|view| past_url(workspace, &view.key, to(view).unwrap_or(view.event.seq)));
        let at_end = move || view.with(to).is_none().then_some("true");
        view! {
            <a class="button" href=url aria-disabled=at_end>
                {label}
            </a>
        }
        .into_any()
    };
    let happening = move || {
        let event = view.read().event.clone();
        let told = Told::new(&event, event.sentence_in_place());
        let (at, avatar, (button, diff)) = (told.at, told.avatar(), changes(&told));
        view! {
            {avatar}
            <Sentence told>" · " <Moment at /> {button}</Sentence>
            {diff}
        }
        .into_any()
    };
    let name = move || format!("As it stood at event {}", view.read().event.seq);
    view! {
        {live_title(move || format!("{} at event {}", view.read().key, view.read().event.seq))}
        <header class="page-header">
            <Breadcrumbs page=format!("tickets/{key}") name=key.clone()>
                <span aria-current="page">"History"</span>
            </Breadcrumbs>
            <a class="button push" href=workspace.ticket_url(&key)>
                "Back to the present"
            </a>
        </header>
        <section class="past" aria-label="The past">
            <div class="cluster">
                {Icon::History.view()} <b role="status">{name}</b> <span class="muted wide-only">"Read-only"</span>
                <span class="cluster push">
                    {step("Previous", |view| view.previous)} {step("Next", |view| view.next)}
                </span>
            </div>
            <div class="change">{happening}</div>
        </section>
        {move || view.read().ticket.clone().view("ticket")}
    }
    .into_any()
}
