//! A receipt beside the criteria that it answers, and the verdict on it.

use baton_domain::handoffs::{Handoff, Receipt, Rejection, VerifyReceipt};
use leptos::prelude::*;

use crate::markdown::{Html, Prose};
use crate::ui::{Fields, FormDialog, Icon, ReasonField, until_hydrated};
use crate::workspace::use_workspace;

/// Each criterion and, once a receipt gives any evidence, the evidence for it.
pub fn criteria(Handoff { contract, .. }: &Handoff, evidence: &[Html]) -> AnyView {
    let evidence = Some(evidence).filter(|evidence| !evidence.is_empty());
    let row = |(index, criterion): (usize, &String)| {
        let cell = evidence.map(|all| match all.get(index).filter(|html| !html.as_str().is_empty()).cloned() {
            Some(html) => view! {
                <td>
                    <Prose html />
                </td>
            }
            .into_any(),
            None => view! { <td class="muted">"None given"</td> }.into_any(),
        });
        view! {
            <tr>
                <th scope="row">{criterion.clone()}</th>
                {cell}
            </tr>
        }
    };
    view! {
        <table class="criteria">
            <thead>
                <tr>
                    <th>"Acceptance criteria"</th>
                    {evidence.map(|_| view! { <th>"Evidence"</th> })}
                </tr>
            </thead>
            <tbody>{contract.acceptance_criteria.items().iter().enumerate().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

pub fn receipt(Receipt { completed_by, time_taken_seconds, on_time, .. }: Receipt, html: Html) -> AnyView {
    let (class, timing) = if on_time { ("badge success", "On time") } else { ("badge error", "Late") };
    let took = match time_taken_seconds / 60 {
        ..1 => "under a minute".to_owned(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes => format!("{}h {:02}m", minutes / 60, minutes % 60),
    };
    view! {
        <section class="receipt" aria-label="Receipt">
            <header>
                <h3>{format!("Receipt from {completed_by}")}</h3>
                <span class=class>{timing}</span>
                <span class="meta">{format!("Took {took}")}</span>
            </header>
            <Prose html />
        </section>
    }
    .into_any()
}

pub fn rejection((Rejection { receipt, reason, by }, html): (Rejection, Html)) -> AnyView {
    view! {
        <details class="more rejection">
            <summary>
                {Icon::ChevronRight.view()} <span>
                    <b>{format!("{by} rejected an earlier receipt: ")}</b>
                    {reason}
                </span>
            </summary>
            <p>{format!("{} had written:", receipt.completed_by)}</p>
            <Prose html />
        </details>
    }
    .into_any()
}

#[component]
pub fn Verdict(task_id: String) -> impl IntoView {
    let (workspace, id) = (use_workspace(), StoredValue::new(task_id));
    let verdict = move |accept, reason| VerifyReceipt { task_id: id.get_value(), accept, reason };
    let submit = move |fields: Fields| workspace.perform(verdict(false, fields.chosen("reason")));
    let verify = move |_| workspace.send(verdict(true, None));
    view! {
        <div class="form-actions verdict">
            <span class="meta">"The ticket is done only when you verify this."</span>
            <FormDialog button="Reject" title="Reject the receipt" verb="Reject receipt" submit>
                <ReasonField
                    required=true
                    hint="The next attempt is given this. A handoff has three attempts in all."
                />
            </FormDialog>
            <button type="button" class="button primary" disabled=until_hydrated() on:click=verify>
                {Icon::Check.view()}
                "Verify"
            </button>
        </div>
    }
    .into_any()
}
