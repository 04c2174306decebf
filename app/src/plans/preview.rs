//! What a plan would run, and the form that runs it.

use baton_domain::plans::{LeftOut, PlanPreview, PlanSubject, PlannedStep, RunPlan, USUAL_PARALLEL};
use baton_domain::tickets::TicketTag;
use leptos::prelude::*;

use crate::delegation::{MoneyField, cents};
use crate::members::name_tag;
use crate::tickets::ticket_link;
use crate::ui::{ClientForm, Fields, NumberField, Submit, When, counted};
use crate::workspace::{may_contribute, use_workspace};

pub(super) fn step(ticket: &TicketTag, rest: impl IntoView + 'static) -> AnyView {
    let link = ticket_link(use_workspace().ticket_url(&ticket.key), &ticket.key, &ticket.title, ticket.status);
    view! { <li class="plan-step">{link} {rest}</li> }.into_any()
}

#[component]
pub fn Preview(subject: PlanSubject, preview: Memo<Option<PlanPreview>>) -> impl IntoView {
    let (workspace, editable, subject) = (use_workspace(), may_contribute(), StoredValue::new(subject));
    let steps = move || preview.get().map(|it| it.steps).unwrap_or_default();
    let left_out = move || preview.get().map(|it| it.left_out).unwrap_or_default();
    let submit = move |fields: Fields| {
        let (PlanSubject { ticket, project }, preview) =
            (subject.get_value(), preview.get_untracked().map(|it| it.fingerprint));
        workspace.perform(RunPlan {
            ticket,
            project,
            max_parallel: fields.chosen("parallel"),
            budget_cents: cents(&fields),
            preview,
        })
    };
    let summary = move || {
        match steps().len() {
        0 => "There is nothing to run. A plan takes each unfinished ticket that has no sub-tickets and an agent as its assignee.".into(),
        count => format!("It queues {} for their agents. Each starts when its blockers are done, and gets their results.", counted(count as i64, "ticket")),
    }
    };
    let planned = |PlannedStep { ticket, agent }| step(&ticket, name_tag(&agent));
    let unplanned = |LeftOut { ticket, reason }| step(&ticket, view! { <span class="muted">{reason}</span> });
    view! {
        <section aria-label="Preview">
            <h1 class="title">"Run plan"</h1>
            <p class="muted">{summary}</p>
            <When is=move || editable && !steps().is_empty()>
                <ClientForm class="inline-form" label="Run plan" keep=true submit>
                    <NumberField label="Runs at once" name="parallel" value=|| Some(USUAL_PARALLEL) />
                    <MoneyField label="Budget in dollars" />
                    <Submit>"Run plan"</Submit>
                </ClientForm>
            </When>
            <ul class="plan-steps" aria-label="Tickets to run">
                {move || steps().into_iter().map(planned).collect_view()}
            </ul>
            <When is=move || !left_out().is_empty()>
                <h2>"Left out"</h2>
                <ul class="plan-steps" aria-label="Left out">
                    {move || left_out().into_iter().map(unplanned).collect_view()}
                </ul>
                <p class="meta" hidden=move || preview.read().as_ref().is_none_or(|it| !it.more_left_out)>
                    "More are left out than show here."
                </p>
            </When>
        </section>
    }
    .into_any()
}
