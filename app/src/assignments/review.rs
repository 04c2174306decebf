//! The result of a ticket in review, and the verdict on it.

use baton_domain::assignments::{Review, ReviewTicket};
use baton_domain::ids::{AssignmentId, TicketId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::markdown::{Html, Prose};
use crate::ui::{Each, Fields, FormDialog, ReasonField, action_button};
use crate::workspace::{may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct UnderReview {
    run: AssignmentId,
    agent: String,
    result: Html,
}

#[cfg(feature = "ssr")]
impl UnderReview {
    pub fn of(
        detail: &baton_domain::tickets::TicketDetail,
        workspace: &baton_domain::members::Workspace,
    ) -> Option<Self> {
        let (ticket, runs, handoff) = (&detail.ticket, &detail.assignments, detail.handoff.as_ref());
        let run = baton_domain::assignments::WorkOnTicket { ticket, runs, handoff }.awaiting_review()?;
        Some(Self { run: run.id, agent: run.agent.clone(), result: Html::from_markdown(run.achievement()?, workspace) })
    }
}

#[component]
pub fn ReviewPanel(ticket: TicketId, work: Memo<Option<UnderReview>>) -> impl IntoView {
    let editable = may_contribute();
    view! {
        <Each each=move || work.get() key=Clone::clone let:work>
            <section class="review" aria-label="Review">
                <h2>{format!("Result from {}", work.agent)}</h2>
                <Prose html=work.result />
                <div class="form-actions">{editable.then(|| view! { <ReviewButtons ticket run=work.run /> })}</div>
            </section>
        </Each>
    }
}

/// `run` is the one whose result is shown.
#[component]
pub fn ReviewButtons(ticket: TicketId, run: AssignmentId) -> impl IntoView {
    let workspace = use_workspace();
    let verdict = move |accept, reason| ReviewTicket {
        ticket: ticket.into(),
        review: Review { accept, reason, assignment_id: Some(run), ..Review::default() },
    };
    let submit = move |fields: Fields| workspace.perform(verdict(false, fields.chosen("reason")));
    view! {
        <FormDialog button="Request changes" title="Request changes" verb="Send back" submit>
            <ReasonField required=true hint="The agent starts a new run with this." />
        </FormDialog>
        {action_button("button primary", "Approve".into(), move || workspace.send(verdict(true, None)))}
    }
}
