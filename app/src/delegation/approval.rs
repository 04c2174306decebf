//! A change that an agent has asked for: all that it would do, and the decision on it.

use baton_domain::audit::{Change, Event, EventKind, Phrase};
use baton_domain::delegation::{Approval, ApprovalStatus, DecideApproval};
use baton_domain::ids::ApprovalId;
use leptos::prelude::*;

use crate::audit::{Sentence, Told};
use crate::ui::{Fields, FormDialog, ReasonField, action_button};
use crate::workspace::use_workspace;

pub fn preview(Approval { preview, obstacle, .. }: Approval) -> AnyView {
    let created = preview.iter().filter(|event| event.kind == EventKind::TicketCreated);
    let unborn: Vec<_> = created.filter_map(|event| event.ticket.clone()).collect();
    view! {
        <div class="preview">
            {match obstacle {
                Some(why) => {
                    view! { <p class="notice warning">"What was asked for cannot be done now. " {why}</p> }.into_any()
                }
                None => {
                    view! { <p class="meta">"Nothing has changed yet. If you approve, this is what happens:"</p> }
                        .into_any()
                }
            }} <ol>{preview.into_iter().map(|event| step(event, &unborn)).collect_view()}</ol>
        </div>
    }
    .into_any()
}

/// An event as a sentence, followed by each value that the sentence leaves out. `unborn` tickets have no page to link.
fn step(event: Event, unborn: &[String]) -> AnyView {
    let unlink = |phrase| match phrase {
        Phrase::Ticket(key) if unborn.contains(&key) => Phrase::Value(key),
        phrase => phrase,
    };
    let phrases: Vec<_> = event.sentence().into_iter().map(unlink).collect();
    let unsaid = |change: &Change| {
        let value = change.shown_after();
        let said = change.after.is_null() || phrases.iter().any(|phrase| phrase.text() == value.text());
        (!said).then(|| {
            view! {
                <dt>{change.field.label()}</dt>
                <dd>{value.text().to_owned()}</dd>
            }
        })
    };
    let values: Vec<_> = event.changes.iter().filter_map(unsaid).collect();
    let values = (!values.is_empty()).then(|| view! { <dl>{values}</dl> });
    view! {
        <li>
            <Sentence told=Told::new(&event, phrases) />
            {values}
        </li>
    }
    .into_any()
}

#[component]
pub fn DecisionButtons(
    approval: ApprovalId,
    /// The fingerprint of the preview that is shown.
    shown: Signal<Option<String>>,
) -> impl IntoView {
    let workspace = use_workspace();
    let tell = move |decided: Approval| match decided.status {
        ApprovalStatus::Refused => workspace.toasts.failed(decided.outcome.unwrap_or_default()),
        _ => workspace.toasts.done("Approved. The change has been made."),
    };
    let approve = move || {
        workspace
            .send_then(DecideApproval { approval, approve: true, reason: None, preview: shown.get_untracked() }, tell)
    };
    let submit = move |fields: Fields| {
        workspace.perform(DecideApproval { approval, approve: false, reason: fields.chosen("reason"), preview: None })
    };
    view! {
        {action_button("button", "Approve".into(), approve)}
        <FormDialog button="Reject" class="button quiet" title="Reject the change" verb="Reject change" submit>
            <ReasonField hint="Optional. The agent is told." />
        </FormDialog>
    }
    .into_any()
}
