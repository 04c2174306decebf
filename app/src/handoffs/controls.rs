//! Extending, reassigning and cancelling a handoff that is under way.

use baton_domain::handoffs::{CancelHandoff, ExtendHandoff, ReassignHandoff};
use jiff::Timestamp;
use leptos::prelude::*;

use super::form::DeadlineField;
use crate::agents;
use crate::ui::{Fields, FormDialog, Moment, Picker, ReasonField, When, time_zone};
use crate::workspace::use_workspace;

#[component]
pub fn Controls(
    task_id: String,
    /// Whether the work is over, which leaves nothing to extend or reassign.
    #[prop(optional, into)]
    finished: Signal<bool>,
    #[prop(optional, into)] deadline: Signal<Option<Timestamp>>,
) -> impl IntoView {
    let (workspace, id) = (use_workspace(), StoredValue::new(task_id));
    let extend = move |fields: Fields| {
        let (task_id, deadline) = (id.get_value(), fields.text("deadline"));
        workspace.perform(ExtendHandoff { task_id, deadline, time_zone: time_zone() })
    };
    let reassign = move || {
        agents::choices(move |agent| {
            workspace.send(ReassignHandoff { task_id: id.get_value(), agent: agent.id.into() })
        })
    };
    let cancel = move |fields: Fields| {
        workspace.perform(CancelHandoff { task_id: id.get_value(), reason: fields.chosen("reason") })
    };
    view! {
        <When is=move || !finished.get()>
            <FormDialog
                button="Extend"
                class="button quiet"
                title="Extend the handoff"
                verb="Set deadline"
                submit=extend
            >
                {move || deadline.get().map(|at| view! { <p>"It is due " <Moment at /> "."</p> })}
                <DeadlineField autofocus=true />
            </FormDialog>
            <Picker class="button quiet" label="Reassign" choices=reassign()>
                "Reassign"
            </Picker>
        </When>
        <FormDialog button="Cancel" class="button quiet" title="Cancel the handoff" verb="Cancel handoff" submit=cancel>
            <ReasonField hint="Optional. The agent is told to stop, and the ticket is cancelled." />
        </FormDialog>
    }
    .into_any()
}
