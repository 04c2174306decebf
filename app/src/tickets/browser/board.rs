//! The board: a column for each status, each of which scrolls and grows by itself.

use std::collections::HashSet;

use baton_domain::tickets::{Status, TicketRow};
use baton_domain::views::Reach;
use leptos::ev::DragEvent;
use leptos::prelude::*;

use super::Browsing;
use super::card::card;
use super::counts::{figure, in_points};
use super::moving::Moving;
use crate::tickets::marks::status_icon;
use crate::tickets::row::use_rows;
use crate::ui::storage::local_storage;
use crate::ui::{Icon, effect, live_list, load_more, until_hydrated, use_hydrated, use_query};
use crate::workspace::use_workspace;

const MORE_CARDS: usize = 20;

pub fn board(browsing: Browsing) -> AnyView {
    let (Browsing { listing, extent, order, .. }, rows) = (browsing, use_rows());
    // A card is in the column of the status that it shows, which may be ahead of the server's.
    let cards = Memo::new(move |_| {
        let (listing, moved) = (listing.read(), extent.get().moved);
        let saved = listing.groups.iter().flat_map(|group| &group.page.matches.items);
        let mut seen = HashSet::new();
        let on_top =
            moved.iter().filter(|_| order.is_none()).filter_map(|&id| saved.clone().find(|ticket| ticket.id == id));
        on_top.chain(saved.clone()).filter(|it| seen.insert(it.id)).map(|it| rows.shown(it)).collect::<Vec<_>>()
    });
    let statuses: Vec<Status> = listing.read_untracked().groups.iter().filter_map(|it| it.value.parse().ok()).collect();
    let moving = Moving::new(cards, statuses.clone(), extent);
    view! {
        <div
            class="board"
            data-order=order
            class:dragging=move || moving.is_dragging()
            class:estimated=move || listing.read().has_estimates
            on:dragstart=move |event| moving.pick_up(&event)
            on:dragend=move |_| moving.let_go()
            on:keydown=move |event| moving.step(&event)
            on:focusin=move |event| moving.follow(&event)
            on:pointerdown=move |_| moving.stop_following()
        >
            {statuses.into_iter().map(|status| column(browsing, cards, moving, status)).collect_view()}
        </div>
    }
    .into_any()
}

fn column(browsing: Browsing, cards: Memo<Vec<TicketRow>>, moving: Moving, status: Status) -> AnyView {
    let (Browsing { listing, counts, points, extent, .. }, hydrated, query) = (browsing, use_hydrated(), use_query());
    let cards = Memo::new(move |_| cards.read().iter().filter(|it| it.status == status).cloned().collect::<Vec<_>>());
    // How many cards have been read, unless they are all there are.
    let saved = Memo::new(move |_| {
        let listing = listing.read();
        let page = &listing.groups.iter().find(|group| group.value == status.as_str())?.page.matches;
        page.next_cursor.is_some().then_some(page.items.len())
    });
    let whole = Memo::new(move |_| saved.get().is_none());
    let loaded = Memo::new(move |_| saved.get().unwrap_or(0));
    let count = move || {
        let unloaded = if whole.get() { 0 } else { counts.read().as_ref()?.of(status.as_str()) - loaded.get() as i64 };
        Some(figure(cards.read().len() as i64 + unloaded))
    };
    let growing = Memo::new(move |_| hydrated.get() && loaded.get() < Reach::MOST_ROWS);
    let more = move |shown: usize| {
        extent.change(|reach| {
            reach.columns.retain(|&(column, _)| column != status);
            reach.columns.push((status, (shown + MORE_CARDS).min(Reach::MOST_ROWS)));
        });
    };
    let end = move || {
        let as_list = move || query.with(&[("status", Some(status.as_str())), ("layout", Some("list"))]);
        (!whole.get()).then(|| match growing.get() {
            true => load_more(loaded, more),
            false => view! {
                <a class="button quiet" href=as_list>
                    "Show all as a list"
                </a>
            }
            .into_any(),
        })
    };
    let (folded, name) = (RwSignal::new(false), format!("baton.folded.{}.{status}", use_workspace().slug()));
    let name = StoredValue::new(name);
    effect(move || folded.set(local_storage().is_some_and(|storage| storage.get_item(&name.read_value()).is_some())));
    let fold = move |_| {
        folded.update(|folded| *folded = !*folded);
        match local_storage() {
            Some(storage) if folded.get() => storage.set_item(&name.read_value(), ""),
            Some(storage) => storage.remove_item(&name.read_value()),
            None => {}
        }
    };
    let hover = move |event: DragEvent| moving.hover(&event, status);
    view! {
        <section
            class="column"
            class:closed=!Status::PICKABLE.contains(&status)
            class:folded=folded
            class:target=move || moving.is_over(status)
            aria-label=status.label()
            on:dragenter=hover
            on:dragover=hover
            on:drop=move |event| moving.drop_on(&event, status)
        >
            <h2>
                <button
                    type="button"
                    aria-expanded=move || if folded.get() { "false" } else { "true" }
                    title=move || if folded.get() { "Unfold this column" } else { "Fold this column" }
                    disabled=until_hydrated()
                    on:click=fold
                >
                    {status_icon(status)}
                    {status.label()}
                    <span class="count">{count}</span>
                    <span class="points truncate">{move || in_points(points, |sums| sums.of(status.as_str()))}</span>
                    {Icon::Minus.view()}
                </button>
            </h2>
            <div class="column-cards" hidden=folded>
                <ul>{live_list(cards, |ticket| ticket.id, move |ticket| card(ticket, listing, moving))}</ul>
                {end}
            </div>
        </section>
    }
    .into_any()
}
