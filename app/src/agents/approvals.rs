//! Agents that arrived with the join token, and wait for an admin.

use baton_domain::agents::{Admission, ApproveJoin, JoinRequest, RejectJoin};
use baton_domain::members::PrincipalKind;
use leptos::prelude::*;

use crate::members::named_avatar;
use crate::ui::{Confirm, Field, Fields, FormDialog, Section, Time, When, action_button, live_list};
use crate::workspace::use_workspace;

#[component]
pub fn Approvals(requests: Memo<Vec<JoinRequest>>) -> impl IntoView {
    view! {
        <When is=move || !requests.read().is_empty()>
            <Section title="Waiting for approval" text="Approve only the agents that you expect.">
                <ul class="card">{live_list(requests, |request| request.id, row)}</ul>
            </Section>
        </When>
    }
    .into_any()
}

fn row(request: Memo<JoinRequest>) -> AnyView {
    let JoinRequest { id, name, description, capabilities, runtime, created_at, .. } = request.get_untracked();
    let (workspace, taken) = (use_workspace(), Memo::new(move |_| request.read().name_taken));
    let approval = move |name, replace| ApproveJoin { request: id, admission: Admission { name, replace } };
    let submit = move |fields: Fields| workspace.perform(approval(Some(fields.text("name")), false));
    let approve = move || {
        if taken.get() {
            let object = request.get_untracked().name;
            let consequence =
                format!("The newcomer takes over {object} and its work. The old tokens stop working at once.");
            let confirmed = move || workspace.send(approval(None, true));
            return view! { <Confirm verb="Replace" object consequence confirmed /> }.into_any();
        }
        action_button("button", "Approve".into(), move || workspace.send(approval(None, false)))
    };
    let reject = move || workspace.send(RejectJoin { request: id });
    let details = [description, capabilities.join(", "), runtime].into_iter().filter(|part| !part.is_empty());
    view! {
        <li class="agent-row">
            <div>
                <div class="cluster">
                    {named_avatar(&name, PrincipalKind::Agent)} <b class="truncate">{name}</b>
                    <span class="badge warning" hidden=move || !taken.get()>
                        "Name taken"
                    </span> <span class="meta">
                        <Time at=created_at />
                    </span>
                </div>
                <p class="meta">{details.collect::<Vec<_>>().join(" · ")}</p>
            </div>
            <div class="run-actions">
                {approve}
                <FormDialog button="Rename" class="button quiet" title="Rename and approve" verb="Approve" submit>
                    <Field label="New name">
                        <input class="input" name="name" autocomplete="off" required autofocus />
                    </Field>
                </FormDialog> {action_button("button quiet", "Reject".into(), reject)}
            </div>
        </li>
    }
    .into_any()
}
