//! Money: how it is written and typed, and how a budget stands.

use baton_domain::delegation::{Meter, SetTicketBudget, dollars};
use baton_domain::ids::TicketId;
use leptos::prelude::*;

use crate::ui::{Field, Fields, Markup, Submit, action_button, counted, live_markup};
use crate::workspace::may_contribute;
use crate::writing::{EditDialog, Editing};

/// What the form's [`MoneyField`] holds.
pub fn cents(fields: &Fields) -> Option<i64> {
    // The browser's parser, since Rust's would add 13 KB to the client.
    fields.chosen::<String>("budget").map(|dollars| (js_sys::parse_float(&dollars) * 100.0).round() as i64)
}

/// A budget, typed in dollars. Empty is no limit.
#[component]
pub fn MoneyField(label: &'static str, #[prop(optional, into)] cents: Signal<Option<i64>>) -> impl IntoView {
    let value = move || cents.get().map(|cents| dollars(cents).replace('$', ""));
    view! {
        <Field label>
            <input class="input" type="number" name="budget" min="0" step="0.01" placeholder="No limit" value=value />
        </Field>
    }
    .into_any()
}

pub fn meter(meter: Meter) -> AnyView {
    let Meter { budget_cents, spent_cents, reserved_cents, unreported_runs } = meter;
    let amounts = [
        Some(spent_cents.map_or("Spending unknown".into(), |cents| format!("{} spent", dollars(cents)))),
        (reserved_cents > 0).then(|| format!("{} reserved", dollars(reserved_cents))),
        meter.left().zip(budget_cents).map(|(left, budget)| format!("{} left of {}", dollars(left), dollars(budget))),
    ];
    let bar = budget_cents.map(|budget| {
        let width = |cents: i64| format!("{}%", (cents.saturating_mul(100) / budget.max(1)).min(100));
        let spent = spent_cents.unwrap_or(0);
        view! {
            <svg class="meter-bar" class:spent-out=meter.left() == Some(0) aria-hidden="true">
                <rect class="reserved" height="100%" width=width(spent + reserved_cents) />
                <rect height="100%" width=width(spent) />
            </svg>
        }
    });
    let gap = (unreported_runs > 0).then(|| {
        let runs = format!("{} reported no cost", counted(unreported_runs, "run"));
        let badge = budget_cents.map(|_| view! { <span class="badge warning">"Not enforced"</span> });
        view! { <p>{badge} <span>{runs}</span></p> }
    });
    view! {
        <div class="meter" role="group" aria-label="Spending">
            {bar}
            <p>
                {amounts.into_iter().flatten().map(|amount| view! { <span>{amount}</span> }).collect_view()}
                {meter.is_overdrawn().then(|| view! { <span class="badge error">"Over budget"</span> })}
            </p>
            {gap}
        </div>
    }
    .into_any()
}

/// How the ticket's whole tree stands, for its rail.
#[component]
pub fn TicketBudget(
    ticket: TicketId,
    version: Memo<i64>,
    budget: Signal<Option<i64>>,
    standing: Memo<Option<Markup>>,
) -> impl IntoView {
    let (editable, open) = (may_contribute(), RwSignal::new(false));
    let order = move |fields: &Fields| {
        Ok(SetTicketBudget { ticket: ticket.into(), budget_cents: cents(fields), expected_version: None }.into())
    };
    let button = move || {
        let editing = Editing::new(format!("budget.{ticket}"), Signal::derive(move || Some(version.get())), order);
        view! {
            {action_button("button quiet push", "Set budget".into(), move || open.set(true))}
            <EditDialog title="Set a budget" open editing>
                <MoneyField label="Budget in dollars" cents=budget />
                <p class="meta">
                    "It covers all work on this ticket and below it, which stops when agents report more than this."
                </p>
                <div class="form-actions">
                    <Submit>"Save budget"</Submit>
                </div>
            </EditDialog>
        }
    };
    view! {
        <section aria-label="Budget" hidden=move || !editable && standing.read().is_none()>
            <div class="section-heading">
                <h2>"Budget"</h2>
                {editable.then(button)}
            </div>
            {live_markup(standing, "")}
        </section>
    }
    .into_any()
}
