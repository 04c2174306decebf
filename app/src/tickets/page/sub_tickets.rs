//! A ticket's children, and the quick way to add one.

use baton_domain::limits::TITLE_CHARS;
use baton_domain::page::Page;
use baton_domain::tickets::{CreateTicket, Ticket, TicketRow};

use leptos::html;
use leptos::prelude::*;

use crate::plans::plan_link;
use crate::tickets::marks::progress_chip;
use crate::tickets::tree::sub_tickets;
use crate::ui::{ClientForm, Fields, Icon, Submit, When, effect, until_hydrated};
use crate::workspace::{may_edit, use_workspace};

#[component]
pub fn SubTickets(ticket: Memo<Ticket>, page: Memo<Page<TicketRow>>, has_plan: Memo<bool>) -> impl IntoView {
    let (workspace, editable, id) = (use_workspace(), may_edit(), ticket.read_untracked().id);
    let has_steps = Memo::new(move |_| has_plan.get() || ticket.with(|it| it.children.total > it.children.done));
    let adding = RwSignal::new(false);
    let input = NodeRef::<html::Input>::new();
    effect(move || {
        if let Some(input) = input.get() {
            _ = input.focus();
        }
    });

    // The field is free for the next title at once, and the tickets are made in their order.
    let create = move |fields: Fields| {
        let (title, project) =
            (fields.text("title"), ticket.read_untracked().project.as_ref().map(|project| project.id.into()));
        let new = CreateTicket { parent: Some(id.into()), project, ..CreateTicket::titled(&title) };
        input.get_untracked().inspect(|input| input.set_value(""));
        let made = workspace.run_in_turn(|| new.into());
        leptos::task::spawn_local(async move {
            let Err(failure) = made.await else { return };
            workspace.toasts.failed(format!("“{title}” was not added. {failure}"));
            input
                .try_get_untracked()
                .flatten()
                .filter(|input| input.value().is_empty())
                .inspect(|input| input.set_value(&title));
        });
        std::future::ready(Ok(()))
    };
    let add = editable.then(|| {
        view! {
            <button
                type="button"
                class="button quiet push"
                disabled=until_hydrated()
                on:click=move |_| adding.set(!adding.get())
            >
                {Icon::Plus.view()}
                "Add sub-ticket"
            </button>
        }
    });
    view! {
        <section class="sub-tickets" aria-label="Sub-tickets" hidden=move || !editable && page.read().items.is_empty()>
            <div class="section-heading">
                <h2>"Sub-tickets"</h2>
                {move || progress_chip(ticket.read().children)}
                {add}
                {move || {
                    has_steps
                        .get()
                        .then(|| plan_link(
                            "button quiet",
                            format!("tickets/{}", ticket.read_untracked().key),
                            has_plan.get(),
                        ))
                }}
            </div>
            <ul class="tree" data-order="rank">
                {sub_tickets(id, page.into())}
            </ul>
            <When is=move || adding.get()>
                <ClientForm class="inline-form" label="New sub-ticket" keep=true submit=create>
                    <div class="field">
                        <input
                            class="input"
                            name="title"
                            aria-label="Sub-ticket title"
                            placeholder="Sub-ticket title"
                            autocomplete="off"
                            maxlength=TITLE_CHARS
                            required
                            node_ref=input
                            on:keydown=move |event| {
                                if event.key() == "Escape" {
                                    adding.set(false)
                                }
                            }
                        />
                    </div>
                    <Submit>"Add"</Submit>
                </ClientForm>
            </When>
        </section>
    }
}
