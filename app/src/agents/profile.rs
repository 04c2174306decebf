//! The form that changes one agent's settings.

use crate::ui::Ticks;
use baton_domain::agents::{Agent, AgentPatch, Delivery, EditAgent};
use baton_domain::delegation::Autonomy;
use baton_domain::ids::PrincipalId;
use leptos::prelude::*;

use crate::delegation::{MoneyField, cents};
use crate::members::select_pairs;
use crate::ui::{Field, Fields, NumberField, Submit, action_button, options};
use crate::workspace::use_frame;
use crate::writing::{EditDialog, Editing};

#[component]
pub fn EditButton(agent: Memo<Agent>) -> impl IntoView {
    let (open, id) = (RwSignal::new(false), agent.read_untracked().id);
    let edit = move |fields: &Fields| Ok(EditAgent { agent: id.into(), patch: patch(fields) }.into());
    let editing = Editing::new(format!("agent.{id}"), Signal::derive(move || Some(agent.read().version)), edit);
    view! {
        {action_button("button quiet", "Edit".into(), move || open.set(true))}
        <EditDialog title="Edit agent" open editing>
            {fields(agent.get())}
            <div class="form-actions">
                <Submit>"Save"</Submit>
            </div>
        </EditDialog>
    }
}

fn patch(fields: &Fields) -> AgentPatch {
    let capabilities = fields.text("capabilities");
    let capabilities = capabilities.split(',').map(str::trim).filter(|name| !name.is_empty());
    AgentPatch {
        expected_version: None,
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
        takes_work_from: Some(fields.ticked("from")),
    }
}

fn fields(Agent { id, name, profile, .. }: Agent) -> AnyView {
    let deliveries = [(Delivery::Push, "Push, over the bridge"), (Delivery::Pull, "Pull, when it asks")];
    let deliveries = options(deliveries, profile.delivery);
    let levels = options(Autonomy::ALL.iter().map(|it| (it, it.label())), profile.autonomy);
    let others: Vec<_> = use_frame().read().agents().filter(|other| other.id != id).cloned().collect();
    let fallback = profile.fallback_agent.map(|fallback| fallback.id.to_string());
    let fallbacks = options(select_pairs(&[("", "None")], &others), fallback.unwrap_or_default());
    let givers: Vec<_> = profile.takes_work_from.iter().map(|person| person.id.to_string()).collect();
    let mut people = use_frame().read().members.clone();
    people.retain(|member| member.can_decide() || givers.contains(&member.id.to_string()));
    let mut people = select_pairs(&[], &people);
    // One who has left stays listed, or saving the form would open the agent to everyone.
    let left: Vec<_> =
        profile.takes_work_from.iter().filter(|it| people.iter().all(|(id, _)| *id != it.id.to_string())).collect();
    people.extend(crate::members::former_pairs(left.into_iter()));
    let renews = profile.renew_on_progress.map(|renews| renews.to_string());
    let renewals = options([("", "Only if it pulls"), ("true", "Yes"), ("false", "No")], renews.unwrap_or_default());
    let number =
        |label, name, blank, value: Option<u32>| view! { <NumberField label name blank value=move || value /> };
    view! {
        <Field label="Name">
            <input class="input" name="name" autocomplete="off" required autofocus value=name />
        </Field>
        <Field label="Description">
            <input class="input" name="description" autocomplete="off" value=profile.description />
        </Field>
        <Field label="Capabilities" hint="With commas between.">
            <input class="input" name="capabilities" value=profile.capabilities.join(", ") />
        </Field>
        <div class="form-row">
            <Field label="Autonomy">
                <select class="input" name="autonomy">
                    {levels}
                </select>
            </Field>
            <MoneyField label="Monthly budget in dollars" cents=profile.budget_cents />
        </div>
        <div class="form-row">
            <Field label="Delivery">
                <select class="input" name="delivery">
                    {deliveries}
                </select>
            </Field>
            <Field label="Fallback agent">
                <select class="input" name="fallback">
                    {fallbacks}
                </select>
            </Field>
        </div>
        <div class="form-row">
            {number("Seconds to acknowledge", "ack", "As the workspace", profile.ack_timeout_seconds)}
            {number("Seconds to finish", "run", "As the workspace", profile.run_timeout_seconds)}
        </div>
        <div class="form-row">
            {number("Assignments at once", "parallel", "No limit", profile.max_parallel)}
            <Field label="An update restarts the time">
                <select class="input" name="renew">
                    {renewals}
                </select>
            </Field>
        </div>
        <Ticks
            legend="Takes work only from"
            name="from"
            among=people
            ticked=givers
            hint="With nobody ticked, from anyone."
        />
    }
    .into_any()
}
