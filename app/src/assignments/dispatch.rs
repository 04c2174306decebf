//! Dispatching a ticket, and the list of its assignments.

use crate::ui::{ClientForm, Fields, Submit};
use baton_domain::Code;
use baton_domain::assignments::{Assign, Assignment};
use baton_domain::ids::TicketId;
use baton_domain::members::PrincipalKind;
use baton_domain::tickets::Ticket;
use futures::future::OptionFuture;
use leptos::prelude::*;

use super::cards;
use crate::agents;
use crate::ui::{Dialog, Icon, Picker, action_button};
use crate::workspace::{may_contribute, use_workspace};

/// Sends an assignment, and the dialog in which it asks first if that is past a budget.
pub fn dispatcher() -> (Callback<Assign>, AnyView) {
    let (workspace, open, held) = (use_workspace(), RwSignal::new(false), RwSignal::new(None::<(Assign, String)>));
    let dispatch = Callback::new(move |assign: Assign| {
        let sent = workspace.perform(assign.clone());
        leptos::task::spawn_local(async move {
            match sent.await {
                Ok(()) => {}
                Err(failure) if failure.code() == Code::OverBudget && !held.is_disposed() => {
                    // The rest of the refusal is advice for programs.
                    let standing = failure.0.detail.split(" Raise").next().unwrap_or_default().to_owned();
                    held.set(Some((Assign { over_budget: true, ..assign }, standing)));
                    open.set(true);
                }
                Err(failure) => workspace.toasts.failed(failure),
            }
        });
    });
    let submit = move |_: Fields| {
        let sent = OptionFuture::from(held.get_untracked().map(|(assign, _)| workspace.perform(assign)));
        async move { sent.await.transpose().map(|_| _ = open.try_set(false)) }
    };
    let question = view! {
        <Dialog title="Dispatch past the budget?" open>
            <ClientForm label="Dispatch past the budget" submit>
                <p>{move || held.get().map(|(_, standing)| standing)}</p>
                <div class="form-actions">
                    {action_button("button", "Cancel".into(), move || open.set(false))}
                    <Submit class="button danger">"Dispatch anyway"</Submit>
                </div>
            </ClientForm>
        </Dialog>
    };
    (dispatch, question.into_any())
}

#[component]
pub fn DispatchButton(
    ticket: TicketId,
    class: &'static str,
    #[prop(optional)] verb: Option<&'static str>,
) -> impl IntoView {
    let (dispatch, question) = dispatcher();
    let choices = agents::choices(move |agent| dispatch.run(Assign::ticket(agent.id.into(), ticket.into())));
    view! {
        <Picker class label=verb.unwrap_or("Dispatch to an agent") choices>
            {Icon::Assignment.view()}
            {verb.unwrap_or("Dispatch")}
        </Picker>
        {question}
    }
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
