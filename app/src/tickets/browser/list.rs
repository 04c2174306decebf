//! The tree and the list: groups that fold, one after another, which grow as they are scrolled.

use baton_domain::tickets::TicketRow;
use baton_domain::views::{Group, Grouping, Layout, Reach};
use leptos::prelude::*;

use super::Browsing;
use super::counts::{figure, in_points};
use crate::members::avatar;
use crate::projects::project_icon;
use crate::tickets::marks::{label_dot, priority_icon, status_icon};
use crate::tickets::row::{Place, use_rows};
use crate::tickets::tree::Tree;
use crate::ui::{Icon, Pager, live_list, load_more, until_hydrated, use_hydrated};

const MORE_ROWS: usize = 100;

pub fn list(browsing: Browsing) -> AnyView {
    let (Browsing { listing, counts, points, extent, .. }, hydrated) = (browsing, use_hydrated());
    let total = move || match counts.read().as_ref().map(|counts| counts.total) {
        Some(1) => "1 ticket".to_owned(),
        Some(total) => format!("{} tickets", figure(total)),
        None => String::new(),
    };
    let groups = Memo::new(move |_| listing.read().groups.clone());
    let next = Memo::new(move |_| listing.read().next_cursor.clone());
    let rows = Memo::new(move |_| {
        let (folded, groups) = (extent.get().folded, groups.read());
        groups.iter().filter(|it| !folded.contains(&it.value)).map(|it| it.page.matches.items.len()).sum::<usize>()
    });
    let growing = Memo::new(move |_| hydrated.get() && next.read().is_some() && rows.get() < Reach::MOST_ROWS);
    let more = move |shown: usize| {
        extent.change(|reach| reach.rows = (shown + MORE_ROWS).clamp(reach.rows, Reach::MOST_ROWS));
    };
    view! {
        <p class="ticket-total" role="status">
            {total}
            <span class="points">{move || in_points(points, |sums| sums.total)}</span>
        </p>
        {live_list(groups, |group| group.value.clone(), move |it| group(browsing, it))}
        {move || growing.get().then(|| load_more(rows, more))}
        <Pager next=Signal::derive(move || next.get().filter(|_| !growing.get())) />
    }
    .into_any()
}

fn group(Browsing { listing, counts, points, extent, order }: Browsing, group: Memo<Group>) -> AnyView {
    let (layout, grouping) = listing.with_untracked(|listing| (listing.layout, listing.grouping));
    let tickets = move || match layout {
        Layout::Tree => view! { <Tree page=Signal::derive(move || group.read().page.clone()) order /> }.into_any(),
        Layout::List | Layout::Board => flat(Memo::new(move |_| group.read().page.matches.items.clone()), order),
    };
    if grouping == Grouping::None {
        return tickets();
    }
    let (value, name) = (move || group.read().value.clone(), move || group.read().name.clone());
    let open = Memo::new(move |_| !extent.get().folded.contains(&value()));
    let toggle = move |_| {
        let (value, was_open) = (value(), open.get());
        extent.change(|reach| match was_open {
            true => reach.folded.push(value),
            false => reach.folded.retain(|folded| *folded != value),
        });
    };
    view! {
        <section class="ticket-group" aria-label=name>
            <h2>
                <button
                    type="button"
                    class="disclosure"
                    aria-expanded=move || if open.get() { "true" } else { "false" }
                    disabled=until_hydrated()
                    on:click=toggle
                >
                    {Icon::ChevronRight.view()}
                    <span class="row-slot">{move || mark(grouping, &group.read())}</span>
                    <span class="truncate">{name}</span>
                    <span class="count">
                        {move || counts.read().as_ref().map(|counts| figure(counts.of(&value())))}
                    </span>
                    <span class="points">{move || in_points(points, |sums| sums.of(&value()))}</span>
                </button>
            </h2>
            {move || open.get().then(|| untrack(tickets))}
        </section>
    }
    .into_any()
}

fn flat(tickets: Memo<Vec<TicketRow>>, order: Option<&'static str>) -> AnyView {
    let rows = use_rows();
    let item = move |saved: Memo<TicketRow>| {
        let shown = Memo::new(move |_| rows.shown(&saved.read()));
        view! { <li>{move || rows.row(shown.get(), Place::Flat, Box::new(|| ()))}</li> }.into_any()
    };
    view! {
        <ul class="tree" aria-label="Tickets" data-order=order>
            {live_list(tickets, |ticket| ticket.id, item)}
        </ul>
    }
    .into_any()
}

/// The sign of what a group's tickets have in common.
fn mark(grouping: Grouping, group: &Group) -> Option<AnyView> {
    let ticket = group.page.matches.items.first()?;
    Some(match grouping {
        Grouping::Status => status_icon(ticket.status),
        Grouping::Priority => priority_icon(ticket.priority),
        Grouping::Assignee => avatar(ticket.assignee.as_ref()),
        Grouping::Project => ticket.project.as_ref().map_or_else(|| Icon::Project.view(), |it| project_icon(it.color)),
        Grouping::Label | Grouping::None if group.value.is_empty() => Icon::Label.view(),
        Grouping::Label | Grouping::None => label_dot(&group.value),
    })
}
