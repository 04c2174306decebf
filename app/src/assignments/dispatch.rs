//! Dispatching a ticket, and the list of its assignments.

use baton_domain::assignments::{Assign, Assignment};
use baton_domain::ids::TicketId;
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
pub fn TicketAssignments(ticket: TicketId, all: Memo<Vec<Assignment>>) -> impl IntoView {
    let editable = may_contribute();
    view! {
        <section aria-label="Assignments" hidden=move || !editable && all.read().is_empty()>
            <div class="section-heading">
                <h2>"Assignments"</h2>
                {editable.then(|| view! { <DispatchButton ticket class="button push" /> })}
            </div>
            {cards(all)}
        </section>
    }
}
