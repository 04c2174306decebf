//! The form that sends a handoff.

use baton_domain::handoffs::{ACK_MINUTES, SendHandoff, Texts, Urgency};
use baton_domain::ids::PrincipalId;
use baton_domain::tickets::Priority;
use futures::TryFutureExt;
use leptos::prelude::*;

use crate::delegation::{MoneyField, cents};
use crate::members::select_pairs;
use crate::ui::{Field, Fields, FormDialog, Icon, NumberField, options, time_zone};
use crate::workspace::{may_contribute, use_frame, use_workspace};

#[component]
pub fn HandoffButton() -> impl IntoView {
    let workspace = use_workspace();
    let submit = move |fields: Fields| {
        let sent = workspace.run(request(&fields));
        sent.map_ok(move |handoff| workspace.go_to(&format!("tickets/{}", handoff.ticket)))
    };
    may_contribute().then(|| {
        view! {
            <FormDialog button="New handoff" class="button primary push" title="New handoff" verb="Send handoff" submit>
                {fields()}
            </FormDialog>
        }
        .into_any()
    })
}

fn request(fields: &Fields) -> SendHandoff {
    let agent = |name| fields.chosen::<PrincipalId>(name).map(Into::into);
    let criteria = fields.text("criteria");
    let criteria = criteria.lines().map(str::trim).filter(|line| !line.is_empty());
    SendHandoff {
        agent: agent("agent"),
        task_id: fields.chosen("task_id"),
        task: fields.chosen("task"),
        acceptance_criteria: Some(Texts::Several(criteria.map(str::to_owned).collect())),
        deadline: fields.chosen("deadline"),
        priority: fields.chosen("priority"),
        context: fields.chosen("context"),
        output_format: fields.chosen("format"),
        fallback_agent: agent("fallback"),
        ack_timeout_minutes: fields.chosen("ack"),
        time_zone: time_zone(),
        budget_cents: cents(fields),
        ..SendHandoff::default()
    }
}

fn fields() -> AnyView {
    let frame = use_frame();
    let all = Memo::new(move |_| frame.read().agents().cloned().collect::<Vec<_>>());
    let agents = move |blank| move || options(select_pairs(&[("", blank)], &all.read()), "");
    let priorities = options(Urgency::ALL.iter().map(|&it| (it, Priority::from(it).label())), Urgency::Normal);
    view! {
        <p class="notice" hidden=move || !all.read().is_empty()>
            <a class="link" href=use_workspace().url("agents")>
                "Connect an agent first: there is none to receive it."
            </a>
        </p>
        <Field label="Receiver">
            <select class="input" name="agent" required autofocus>
                {agents("Choose an agent")}
            </select>
        </Field>
        <Field label="Task">
            <textarea
                class="input short"
                name="task"
                placeholder="Its first line names the ticket."
                required
            ></textarea>
        </Field>
        <Field label="Acceptance criteria" hint="One to a line. You will check the receipt against each.">
            <textarea class="input short" name="criteria" required></textarea>
        </Field>
        <div class="form-row">
            <DeadlineField />
            <Field label="Priority">
                <select class="input" name="priority">
                    {priorities}
                </select>
            </Field>
        </div>
        <details class="more">
            <summary>{Icon::ChevronRight.view()} "More options"</summary>
            <div class="form">
                <Field label="Context">
                    <textarea class="input short" name="context"></textarea>
                </Field>
                <Field label="Output format">
                    <input class="input" name="format" autocomplete="off" />
                </Field>
                <div class="form-row">
                    <Field label="Fallback agent">
                        <select class="input" name="fallback">
                            {agents("The receiver’s own")}
                        </select>
                    </Field>
                    <NumberField label="Minutes to acknowledge" name="ack" value=|| Some(ACK_MINUTES) />
                </div>
                <div class="form-row">
                    <MoneyField label="Budget in dollars" />
                    <Field label="Reference">
                        <input class="input" name="task_id" placeholder="Made for you" autocomplete="off" />
                    </Field>
                </div>
            </div>
        </details>
    }
    .into_any()
}

#[component]
pub fn DeadlineField(#[prop(optional)] autofocus: bool) -> impl IntoView {
    view! {
        <Field label="Deadline" hint="Like 2h or tomorrow 9am, in your time zone.">
            <input class="input" name="deadline" autocomplete="off" required autofocus=autofocus />
        </Field>
    }
    .into_any()
}
