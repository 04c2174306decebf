//! Over a ticket's page: its ancestors, and the way to and from the trash.

use baton_domain::following::Followed;
use baton_domain::tickets::Company;
use leptos::prelude::*;

use super::TicketView;
use crate::following::follow_button;
use crate::tickets::trash;
use crate::ui::{Icon, When, counted, until_hydrated};
use crate::workspace::{Breadcrumbs, may_contribute, use_workspace};

#[component]
pub fn Header(view: Signal<TicketView>, in_trash: Memo<bool>) -> impl IntoView {
    let workspace = use_workspace();
    let (id, key) = view.with_untracked(|view| (view.ticket.id, view.ticket.key.clone()));
    let ancestors = move || {
        let crumbs = view.read().ancestors.clone().into_iter().map(|ancestor| {
            view! {
                <a href=workspace.ticket_url(&ancestor.key) title=ancestor.title>
                    {ancestor.key.clone()}
                </a>
                {Icon::ChevronRight.view()}
            }
        });
        crumbs.collect_view()
    };
    let on_click = move |_| if in_trash.get() { trash::restore(workspace, id) } else { trash::delete(workspace, id) };
    let button = may_contribute().then(|| {
        view! {
            <button
                type="button"
                class="button"
                class:quiet=move || !in_trash.get()
                hidden=move || matches!(view.read().in_trash, Some(Company::Above(_)))
                disabled=until_hydrated()
                on:click=on_click
            >
                {Icon::Trash.view()}
                {move || if in_trash.get() { "Restore" } else { "Delete" }}
            </button>
        }
    });
    let company = move || match view.read().in_trash.clone() {
        Some(Company::Above(key)) => view! {
            " It went there with "
            <a class="link" href=workspace.ticket_url(&key)>
                {key.clone()}
            </a>
            ", and comes back with it."
        }
        .into_any(),
        Some(Company::Below(count @ 1..)) => {
            format!(" Restoring it also brings back {}.", counted(count, "sub-ticket")).into_any()
        }
        _ => ().into_any(),
    };
    view! {
        <header class="page-header">
            <Breadcrumbs page="tickets" name="Tickets">
                {ancestors}
                <span aria-current="page">{key}</span>
            </Breadcrumbs>
            <div class="cluster push">
                <When is=move || {
                    !in_trash.get()
                }>
                    {follow_button(
                        "button quiet",
                        Followed::Ticket(id.into()),
                        Signal::derive(move || view.read().is_followed),
                    )}
                </When>
                {button}
            </div>
        </header>
        <When is=move || in_trash.get()>
            <p class="notice warning stale" role="status">
                {Icon::Trash.view()}
                <span>"This ticket is in the trash." {company}</span>
            </p>
        </When>
    }
}
