//! Dispatching a ticket, and the list of its assignments.

use baton_domain::assignments::{Assign, Assignment};
use baton_domain::ids::TicketId;
use baton_domain::members::PrincipalKind;
use baton_domain::tickets::Ticket;
use leptos::prelude::*;

use super::cards;
use crate::agents;
use crate::ui::{Icon, Picker};
use crate::workspace::{may_contribute, use_workspace};

#[component]
pub fn DispatchButton(ticket: TicketId, class: &'static str) -> impl IntoView {
    let workspace = use_workspace();
    let choices = agents::choices(move |agent| workspace.send(Assign::ticket(agent.id.into(), ticket.into())));
    view! { <Picker class label="Dispatch to an agent" choices>{Icon::Assignment.view()} "Dispatch"</Picker> }
}

#[component]
pub fn TicketAssignments(ticket: Memo<Ticket>, all: Memo<Vec<Assignment>>) -> impl IntoView {
    let (editable, id) = (may_contribute(), ticket.read_untracked().id);
    let not_started = move || {
        let ticket = ticket.read();
        let idle = editable && all.read().is_empty() && !ticket.status.is_terminal();
        let agent = ticket.assignee.as_ref().filter(|assignee| idle && assignee.kind == PrincipalKind::Agent)?;
        let text = format!("{} has not started. Dispatch sends it the work.", agent.name);
        Some(view! { <p class="meta sentence">{text}</p> })
    };
    view! {
        <section aria-label="Assignments" hidden=move || !editable && all.read().is_empty()>
            <div class="section-heading">
                <h2>"Assignments"</h2>
                {editable.then(|| view! { <DispatchButton ticket=id class="button push" /> })}
            </div>
            {not_started}
            {cards(all)}
        </section>
    }
}
