//! A ticket on the board, with what an agent is doing on it.

use baton_domain::tickets::TicketRow;
use baton_domain::views::{Listing, Work};
use leptos::prelude::*;

use super::moving::Moving;
use crate::assignments::status_badge;
use crate::members::{assignee_of, avatar};
use crate::tickets::marks::{blocked_sign, priority_icon, progress_chip};
use crate::tickets::row::use_rows;
use crate::workspace::use_workspace;

pub fn card(ticket: Memo<TicketRow>, listing: Signal<Listing>, moving: Moving) -> AnyView {
    let (workspace, rows, id) = (use_workspace(), use_rows(), ticket.read_untracked().id);
    let work = Memo::new(move |_| listing.read().work.iter().filter(|it| it.ticket == id).cloned().collect::<Vec<_>>());
    let content = move || {
        let ticket = ticket.get();
        let assignee = ticket.assignee.as_ref();
        let (priority, assigned) = (ticket.priority.label(), assignee_of(&ticket));
        view! {
            <div
                class=if ticket.status.is_terminal() { "card finished" } else { "card" }
                data-key=ticket.key.clone()
                draggable=(moving.allowed && !rows.asleep()).then_some("true")
            >
                <div class="card-top">
                    {rows.checkbox(&ticket.key)} <span role="img" title=format!("Priority: {priority}")>
                        {priority_icon(ticket.priority)}
                    </span> <span class="key">{ticket.key.clone()}</span> {blocked_sign(&ticket)}
                    <span class="push" role="img" title=format!("Assignee: {assigned}")>
                        {avatar(assignee)}
                    </span>
                </div>
                <a class="row-title" href=workspace.ticket_url(&ticket.key) draggable="false">
                    {ticket.title.clone()}
                </a>
                <div class="chips">{progress_chip(ticket.children)} {rows.chips(&ticket)}</div>
                {work.get().into_iter().map(at_work).collect_view()}
            </div>
        }
        .into_any()
    };
    view! { <li>{content}</li> }.into_any()
}

fn at_work(Work { agent, status, update, .. }: Work) -> AnyView {
    view! {
        <div class="card-work">
            {status_badge(status)} <b class="truncate">{agent}</b>
            {update.map(|update| view! { <p class="truncate">{update}</p> })}
        </div>
    }
    .into_any()
}
