//! What a person can do to an assignment.

use baton_domain::assignments::{
    AcceptLateResult, AssignmentStatus, CancelAssignment, Escalate, ExtendAssignment, ResolveEscalation, StartNow,
};
use baton_domain::ids::AssignmentId;
use baton_domain::limits::span;
use leptos::prelude::*;

use super::Card;
use crate::ui::{Choice, Choices, Each, Field, Fields, FormDialog, Picker, ReasonField, When, action_button};
use crate::workspace::{may_contribute, use_workspace};

const EXTENSIONS: [u32; 4] = [5 * 60, 30 * 60, 60 * 60, 4 * 60 * 60];

/// As context, says that the page has the controls of its attempts' handoff.
#[derive(Clone, Copy)]
pub struct BesideItsHandoff;

/// The controls that apply in the assignment's present state.
pub fn actions(assignment: Memo<Card>) -> Option<AnyView> {
    let (id, status) = (assignment.read_untracked().id, move || assignment.read().status);
    // An attempt at a handoff runs to the handoff's deadline, which is extended there.
    let has_own_limits = !assignment.read_untracked().is_handoff;
    let has_own_cancel = has_own_limits || use_context::<BesideItsHandoff>().is_none();
    let is_timed = move || has_own_limits && status().is_active() && status() != AssignmentStatus::Queued;
    let oldest = move || assignment.read().escalations.first().map(|it| it.reason.clone());
    may_contribute().then(|| {
        view! {
            <div class="run-actions">
                <Each each=oldest key=Clone::clone let:reason>
                    <AnswerButtons id reason only_resolves=!assignment.read_untracked().may_answer />
                </Each>
                <When is=move || assignment.read().wait.is_some()>{start_button(id, "button quiet", "Start now")}</When>
                <When is=is_timed>
                    <ExtendButton id />
                </When>
                <When is=move || has_own_cancel && status().is_active()>
                    <CancelButton id />
                </When>
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn AnswerButtons(id: AssignmentId, reason: String, #[prop(optional)] only_resolves: bool) -> impl IntoView {
    let (workspace, reason) = (use_workspace(), StoredValue::new(reason));
    let resolution = move |note| ResolveEscalation { assignment: id, note, reason: Some(reason.get_value()) };
    let submit = move |fields: Fields| workspace.perform(resolution(fields.chosen("note")));
    let answer = (!only_resolves).then(|| {
        view! {
            <FormDialog button="Answer" title="Answer the agent" verb="Send answer" submit>
                <p class="muted as-typed">{reason.get_value()}</p>
                <Field label="Answer" hint="The agent gets it in this run, or else in a new one.">
                    <textarea class="input" name="note" required autofocus></textarea>
                </Field>
            </FormDialog>
        }
    });
    (answer, action_button("button quiet", "Resolve".into(), move || workspace.send(resolution(None))))
}

#[component]
pub fn CancelButton(id: AssignmentId) -> impl IntoView {
    let workspace = use_workspace();
    let submit =
        move |fields: Fields| workspace.perform(CancelAssignment { assignment: id, reason: fields.chosen("reason") });
    view! {
        <FormDialog button="Cancel" class="button quiet" title="Cancel the assignment" verb="Cancel assignment" submit>
            <ReasonField hint="Optional. The agent is told to stop, and no fallback takes over." />
        </FormDialog>
    }
}

#[component]
pub fn EscalateButton(id: AssignmentId) -> impl IntoView {
    let workspace = use_workspace();
    let submit = move |fields: Fields| workspace.perform(Escalate { assignment: id, reason: fields.text("reason") });
    view! {
        <FormDialog button="Escalate" class="button quiet" title="Escalate the assignment" verb="Escalate" submit>
            <ReasonField required=true hint="It keeps running, and the person responsible is asked to look." />
        </FormDialog>
    }
}

#[component]
fn ExtendButton(id: AssignmentId) -> impl IntoView {
    let workspace = use_workspace();
    let choice =
        move |seconds| Choice::new(span(seconds), move || workspace.send(ExtendAssignment { assignment: id, seconds }));
    let choices = Choices::among("Add time", move || EXTENSIONS.map(choice).into());
    view! {
        <Picker class="button quiet" label="Extend" choices>
            "Extend"
        </Picker>
    }
}

#[component]
pub fn AcceptButton(id: AssignmentId) -> impl IntoView {
    let workspace = use_workspace();
    action_button("button", "Accept result".into(), move || workspace.send(AcceptLateResult { assignment: id }))
}

pub fn start_button(assignment: AssignmentId, class: &'static str, text: &'static str) -> AnyView {
    let (dispatch, question) = super::dispatcher();
    let start = move || dispatch.run([false, true].map(|over_budget| StartNow { assignment, over_budget }.into()));
    (action_button(class, text.into(), start), question).into_any()
}
