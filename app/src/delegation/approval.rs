//! A change that an agent has asked for: all that it would do, and the decision on it.

use baton_domain::delegation::{Approval, ApprovalStatus, DecideApproval};
use baton_domain::ids::ApprovalId;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::audit::{Sentence, Told};
use crate::ui::{Fields, FormDialog, Markup, ReasonField, action_button};
use crate::workspace::use_workspace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub fingerprint: String,
    pub(super) obstacle: Option<String>,
    /// Each event as a sentence, and the values that the sentence leaves out.
    pub(super) steps: Vec<(Told, Markup)>,
}

pub fn preview(Preview { obstacle, steps, .. }: Preview) -> AnyView {
    let lead = match obstacle {
        Some(why) => view! { <p class="notice warning">"What was asked for cannot be done now. " {why}</p> }.into_any(),
        None => {
            view! { <p class="meta">"Nothing has changed yet. If you approve, this is what happens:"</p> }.into_any()
        }
    };
    let step = |(told, values): (Told, Markup)| {
        view! {
            <li>
                <Sentence told />
                {values.view("")}
            </li>
        }
    };
    view! { <div class="preview">{lead} <ol>{steps.into_iter().map(step).collect_view()}</ol></div> }.into_any()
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
