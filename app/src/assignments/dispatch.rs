//! Dispatching a ticket, and the list of its assignments.

use baton_domain::Code;
use baton_domain::assignments::Assign;
use baton_domain::ids::TicketId;
use baton_domain::members::PrincipalKind;
use baton_domain::tickets::Ticket;
use futures::future::OptionFuture;
use leptos::prelude::*;

use super::door::DispatchDialog;
use super::{Card, cards};
use crate::agents;
use crate::ui::{ClientForm, Dialog, Fields, Icon, Picker, Submit, action_button};
use crate::workspace::{Order, may_contribute, use_workspace};

/// An assignment as it is asked for, and as it is confirmed past a budget.
pub fn both_ways(assign: Assign) -> [Order; 2] {
    [assign.clone().into(), Assign { over_budget: true, ..assign }.into()]
}

/// Sends the first of two orders, and the dialog in which it offers the second if that was past a budget.
pub fn dispatcher() -> (Callback<[Order; 2]>, AnyView) {
    let (workspace, open, held) = (use_workspace(), RwSignal::new(false), RwSignal::new(None::<(Order, String)>));
    let dispatch = Callback::new(move |[plain, confirmed]: [Order; 2]| {
        let sent = workspace.perform(plain);
        leptos::task::spawn_local(async move {
            match sent.await {
                Ok(()) => {}
                Err(failure) if failure.code() == Code::OverBudget && !held.is_disposed() => {
                    held.set(Some((confirmed, failure.to_string())));
                    open.set(true);
                }
                Err(failure) => workspace.toasts.failed(failure),
            }
        });
    });
    let submit = move |_: Fields| {
        let sent = OptionFuture::from(held.get_untracked().map(|(order, _)| workspace.perform(order)));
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
    let choices = agents::choices(move |agent| dispatch.run(both_ways(Assign::ticket(agent.id.into(), ticket.into()))));
    view! {
        <Picker class label=verb.unwrap_or("Dispatch to an agent") choices>
            {Icon::Assignment.view()}
            {verb.unwrap_or("Dispatch")}
        </Picker>
        {question}
    }
}

#[component]
pub fn TicketAssignments(ticket: Memo<Ticket>, all: Memo<Vec<Card>>) -> impl IntoView {
    let (editable, id) = (may_contribute(), ticket.read_untracked().id);
    let open = RwSignal::new(false);
    let idle_assignee = Memo::new(move |_| {
        let ticket = ticket.read();
        let agent = ticket
            .assignee
            .as_ref()
            .filter(|it| editable && it.kind == PrincipalKind::Agent && !ticket.status.is_terminal())?;
        all.read().iter().all(|run| run.agent != agent.name).then(|| agent.name.clone())
    });
    let offer = move |name| {
        view! {
            <div class="notice offer">
                <span>{format!("{name} has not started.")}</span>
                {action_button("button primary push", "Start".into(), move || open.set(true))}
            </div>
        }
    };
    let button = editable.then(|| {
        view! {
            {action_button("button push", "Dispatch".into(), move || open.set(true))}
            <DispatchDialog ticket=id open />
        }
    });
    view! {
        <section aria-label="Assignments" hidden=move || !editable && all.read().is_empty()>
            <div class="section-heading">
                <h2>"Assignments"</h2>
                {button}
            </div>
            {move || idle_assignee.get().map(offer)}
            {cards(all)}
        </section>
    }
}
