//! One item of the inbox, with the actions that settle it.

use baton_domain::assignments::{Assign, Assignment};
use baton_domain::delegation::Approval;
use baton_domain::ids::InboxItemId;
use baton_domain::inbox::{Dismiss, InboxItem, InboxKind, MarkRead};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::assignments::{AcceptButton, CancelButton, DispatchButton, ResolveButton};
use crate::delegation::{DecisionButtons, preview};
use crate::handoffs::Controls;
use crate::ui::{Picker, Time, action_button};
use crate::workspace::use_workspace;
use crate::{agents, automation};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub item: InboxItem,
    /// The work that came back, so that it can be given out again.
    pub returned: Option<Assignment>,
    /// The change that waits for a decision.
    pub approval: Option<Approval>,
}

pub fn row(letter: Memo<Letter>) -> AnyView {
    let (workspace, Letter { item, returned, approval }) = (use_workspace(), letter.get_untracked());
    let elsewhere = || workspace.url(if item.kind == InboxKind::WebhookGone { "automation/webhooks" } else { "inbox" });
    let (id, place) = (item.id, item.channel.as_ref().map_or_else(elsewhere, |it| workspace.channel_url(it)));
    let unread = move || letter.with(|it| !it.item.read && !it.item.decision);
    let mark_read = move || {
        if unread() {
            workspace.send(MarkRead { item: Some(id) });
        }
    };
    // A handoff is best seen on its ticket.
    let run = item.assignment_id.filter(|_| item.task_id.is_none());
    let url = run.map(|id| workspace.run_log_url(id)).or(item.run_id.map(|id| workspace.pipeline_run_url(id)));
    let url = url.unwrap_or_else(|| place.clone());
    let text = approval.map_or_else(|| view! { <p class="letter-text">{item.text.clone()}</p> }.into_any(), preview);
    let (settling, badge) = (settling(&item, returned, &place), if item.decision { "badge warning" } else { "badge" });
    view! {
        <li class="run letter" class:unread=unread>
            <a class="run-title truncate" href=url on:click=move |_| mark_read()>{item.subject}</a>
            <div class="run-facts">
                <span class=badge>{item.kind.label()}</span>
                <span class="truncate">{item.from}</span>
                <a class="run-place truncate" href=place hidden=item.channel.is_none() on:click=move |_| mark_read()>
                    {item.channel.as_ref().map(ToString::to_string)}
                </a>
                <Time at=item.created_at />
            </div>
            {text}
            <div class="run-actions"><Show when=unread>{quiet_button("Mark read", mark_read)}</Show> {settling}</div>
        </li>
    }
    .into_any()
}

fn settling(item: &InboxItem, returned: Option<Assignment>, place: &str) -> [Option<AnyView>; 2] {
    let (workspace, id, assignment) = (use_workspace(), item.id, item.assignment_id);
    let link = |text: &'static str| Some(view! { <a class="button" href=place.to_owned()>{text}</a> }.into_any());
    let decide = match item.kind {
        InboxKind::Escalation => assignment.map(|id| view! { <ResolveButton id /> }.into_any()),
        InboxKind::Waiting => assignment.map(|id| view! { <CancelButton id /> }.into_any()),
        InboxKind::LateResult => assignment.map(|id| view! { <AcceptButton id /> }.into_any()),
        InboxKind::Returned => returned.map(|work| reassign(id, work)),
        InboxKind::Unattended => item
            .channel
            .as_ref()
            .and_then(|it| it.ticket_id)
            .map(|ticket| view! { <DispatchButton ticket class="button" /> }.into_any()),
        InboxKind::Approval => item.approval_id.map(|approval| view! { <DecisionButtons approval /> }.into_any()),
        InboxKind::PipelineApproval => item.run_id.map(|run| automation::approval_buttons(run, item.step)),
        InboxKind::PipelineFailed => item.run_id.map(automation::retry_button),
        InboxKind::Receipt => link("Review receipt"),
        InboxKind::Deadline => item.task_id.clone().map(|task_id| view! { <Controls task_id /> }.into_any()),
        InboxKind::BudgetStop => link("See the work"),
        InboxKind::HandoffFailed => link("See attempts"),
        _ => None,
    };
    let dismissal = match item.kind {
        InboxKind::Waiting | InboxKind::Deadline => "Keep waiting",
        InboxKind::LoopBreaker => "Let them resume",
        _ => "Dismiss",
    };
    let dismiss = move || workspace.send(Dismiss { item: id });
    [decide, item.kind.check_dismissal().ok().map(|()| quiet_button(dismissal, dismiss))]
}

fn reassign(item: InboxItemId, work: Assignment) -> AnyView {
    let (workspace, work) = (use_workspace(), StoredValue::new(work));
    let choices = agents::choices(move |agent| {
        let Assignment { ticket_id, channel_id, description, .. } = work.get_value();
        match ticket_id {
            // Dispatching a ticket settles its decisions.
            Some(ticket) => workspace
                .send(Assign { description: Some(description), ..Assign::ticket(agent.id.into(), ticket.into()) }),
            None => {
                let assign = Assign::in_channel(agent.id.into(), channel_id.into(), description);
                workspace.send_then(assign, move |_| workspace.send(Dismiss { item }));
            }
        }
    });
    view! { <Picker class="button" label="Assign again" choices>"Assign again"</Picker> }.into_any()
}

fn quiet_button(text: &'static str, act: impl Fn() + Send + 'static) -> AnyView {
    action_button("button quiet", text.into(), act)
}
