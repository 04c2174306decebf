//! The form that changes one agent's settings.

use baton_domain::agents::{Agent, AgentPatch, Delivery, EditAgent, Profile};
use baton_domain::delegation::Autonomy;
use baton_domain::ids::PrincipalId;
use leptos::prelude::*;

use crate::delegation::{MoneyField, cents};
use crate::members::select_pairs;
use crate::ui::{Field, Fields, FormDialog, NumberField, options};
use crate::workspace::{use_frame, use_workspace};

#[component]
pub fn EditButton(agent: Memo<Agent>) -> impl IntoView {
    let (workspace, id) = (use_workspace(), agent.read_untracked().id);
    let submit = move |fields: Fields| workspace.perform(EditAgent { agent: id.into(), patch: patch(&fields) });
    view! {
        <FormDialog button="Edit" class="button quiet" title="Edit agent" verb="Save" submit>
            {fields(agent)}
        </FormDialog>
    }
}

fn patch(fields: &Fields) -> AgentPatch {
    let capabilities = fields.text("capabilities");
    let capabilities = capabilities.split(',').map(str::trim).filter(|name| !name.is_empty());
    AgentPatch {
        name: Some(fields.text("name")),
        description: Some(fields.text("description")),
        capabilities: Some(capabilities.map(str::to_owned).collect()),
        delivery: fields.chosen("delivery"),
        fallback_agent: Some(fields.chosen::<PrincipalId>("fallback").map(Into::into)),
        max_parallel: Some(fields.chosen("parallel")),
        ack_timeout_seconds: Some(fields.chosen("ack")),
        run_timeout_seconds: Some(fields.chosen("run")),
        renew_on_progress: Some(fields.chosen("renew")),
        autonomy: fields.chosen("autonomy"),
        budget_cents: Some(cents(fields)),
    }
}

/// The values are the fields' defaults, which follow the agent without touching what has been typed.
fn fields(agent: Memo<Agent>) -> AnyView {
    let (frame, id) = (use_frame(), agent.read_untracked().id);
    let profile = Memo::new(move |_| agent.read().profile.clone());
    let deliveries = move || {
        let pairs = [(Delivery::Push, "Push, over the bridge"), (Delivery::Pull, "Pull, when it asks")];
        options(pairs, profile.read().delivery)
    };
    let levels = move || options(Autonomy::ALL.iter().map(|it| (it, it.label())), profile.read().autonomy);
    let fallbacks = move || {
        let others: Vec<_> = frame.read().agents().filter(|other| other.id != id).cloned().collect();
        let current = profile.read().fallback_agent.as_ref().map(|fallback| fallback.id.to_string());
        options(select_pairs(&[("", "None")], &others), current.unwrap_or_default())
    };
    let renewals = move || {
        let current = profile.read().renew_on_progress.map(|renews| renews.to_string());
        options([("", "Only if it pulls"), ("true", "Yes"), ("false", "No")], current.unwrap_or_default())
    };
    let number = move |label, name, blank, value: fn(&Profile) -> Option<u32>| {
        view! { <NumberField label name blank value=move || value(&profile.read()) /> }
    };
    view! {
        <Field label="Name">
            <input class="input" name="name" autocomplete="off" required autofocus value=move || agent.get().name />
        </Field>
        <Field label="Description">
            <input class="input" name="description" autocomplete="off" value=move || profile.get().description />
        </Field>
        <Field label="Capabilities" hint="With commas between.">
            <input class="input" name="capabilities" value=move || profile.read().capabilities.join(", ") />
        </Field>
        <div class="form-row">
            <Field label="Autonomy"><select class="input" name="autonomy">{levels}</select></Field>
            <MoneyField label="Monthly budget in dollars" cents=Signal::derive(move || profile.read().budget_cents) />
        </div>
        <div class="form-row">
            <Field label="Delivery"><select class="input" name="delivery">{deliveries}</select></Field>
            <Field label="Fallback agent"><select class="input" name="fallback">{fallbacks}</select></Field>
        </div>
        <div class="form-row">
            {number("Seconds to acknowledge", "ack", "As the workspace", |it| it.ack_timeout_seconds)}
            {number("Seconds to finish", "run", "As the workspace", |it| it.run_timeout_seconds)}
        </div>
        <div class="form-row">
            {number("Assignments at once", "parallel", "No limit", |it| it.max_parallel)}
            <Field label="An update restarts the time"><select class="input" name="renew">{renewals}</select></Field>
        </div>
    }
    .into_any()
}
