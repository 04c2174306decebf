//! One item of the inbox, with the actions that settle it.

use baton_domain::assignments::{Assign, Assignment, GiveUp};
use baton_domain::delegation::Approval;

use baton_domain::inbox::{Dismiss, InboxItem, InboxKind, MarkRead};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::assignments::{AcceptButton, CancelButton, DispatchButton, ResolveButton, dispatcher};
use crate::delegation::{DecisionButtons, preview};
use crate::handoffs::Controls;
use crate::ui::{Picker, Time, action_button};
use crate::workspace::use_workspace;
use crate::{agents, automation};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub item: InboxItem,
    /// The work that came back, so that it can be given out again.
    pub returned: Option<Assignment>,
    /// The change that waits for a decision.
    pub approval: Option<Approval>,
}

pub fn row(entry: Memo<Entry>) -> AnyView {
    let (workspace, Entry { item, returned, .. }) = (use_workspace(), entry.get_untracked());
    let elsewhere = || workspace.url(if item.kind == InboxKind::WebhookGone { "automation/webhooks" } else { "inbox" });
    let (id, place) = (item.id, item.channel.as_ref().map_or_else(elsewhere, |it| workspace.channel_url(it)));
    let unread = move || entry.with(|it| !it.item.read && !it.item.decision);
    let mark_read = move || {
        if unread() {
            workspace.send(MarkRead { item: Some(id) });
        }
    };
    // A handoff is best seen on its ticket.
    let run = item.assignment_id.filter(|_| item.task_id.is_none());
    let url = run.map(|id| workspace.run_log_url(id)).or(item.run_id.map(|id| workspace.pipeline_run_url(id)));
    let url = url.unwrap_or_else(|| place.clone());
    let (approval, said) = (Memo::new(move |_| entry.read().approval.clone()), item.text.clone());
    let text =
        move || approval.get().map_or_else(|| view! { <p class="inbox-text">{said.clone()}</p> }.into_any(), preview);
    let shown = Signal::derive(move || approval.get().map(|it| it.fingerprint).filter(|it| !it.is_empty()));
    let (settling, badge) =
        (settling(&item, returned, shown, &place), if item.decision { "badge warning" } else { "badge" });
    view! {
        <li class="run inbox-item" class:unread=unread>
            <a class="run-title truncate" href=url on:click=move |_| mark_read()>
                {item.subject}
            </a>
            <div class="run-facts">
                <span class=badge>{item.kind.label()}</span>
                <span class="truncate">{item.from}</span>
                <a class="run-place truncate" href=place hidden=item.channel.is_none() on:click=move |_| mark_read()>
                    {item.channel.as_ref().map(ToString::to_string)}
                </a>
                <Time at=item.created_at />
            </div>
            {text}
            <div class="run-actions">
                <Show when=unread>{quiet_button("Mark read", mark_read)}</Show>
                {settling}
            </div>
        </li>
    }
    .into_any()
}

fn settling(
    item: &InboxItem,
    returned: Option<Assignment>,
    shown: Signal<Option<String>>,
    place: &str,
) -> [Option<AnyView>; 2] {
    let (workspace, id, assignment) = (use_workspace(), item.id, item.assignment_id);
    let link = |text: &'static str| {
        Some(
            view! {
                <a class="button" href=place.to_owned()>
                    {text}
                </a>
            }
            .into_any(),
        )
    };
    let decide = match item.kind {
        InboxKind::Escalation => {
            assignment.map(|id| view! { <ResolveButton id reason=item.text.clone() /> }.into_any())
        }
        InboxKind::Waiting => assignment.map(|id| view! { <CancelButton id /> }.into_any()),
        InboxKind::LateResult => assignment.map(|id| view! { <AcceptButton id /> }.into_any()),
        InboxKind::Returned => returned.map(reassign),
        InboxKind::Unattended => item
            .channel
            .as_ref()
            .and_then(|it| it.ticket_id)
            .map(|ticket| view! { <DispatchButton ticket class="button" /> }.into_any()),
        InboxKind::Approval => item.approval_id.map(|approval| view! { <DecisionButtons approval shown /> }.into_any()),
        InboxKind::PipelineApproval => item.run_id.map(|run| automation::approval_buttons(run, item.step)),
        InboxKind::PipelineFailed => item.run_id.map(automation::retry_button),
        InboxKind::Receipt => link("Review receipt"),
        InboxKind::Deadline => item.task_id.clone().map(|task_id| view! { <Controls task_id /> }.into_any()),
        InboxKind::BudgetStop => link("See the work"),
        InboxKind::HandoffFailed => {
            let again = item.channel.as_ref().and_then(|it| it.ticket_id);
            let again = again.map(|ticket| view! { <DispatchButton ticket class="button" verb="Assign again" /> });
            Some(
                view! {
                    {again}
                    {link("See attempts")}
                }
                .into_any(),
            )
        }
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

/// Giving the work out again settles its decision.
fn reassign(work: Assignment) -> AnyView {
    let (workspace, (dispatch, question), assignment) = (use_workspace(), dispatcher(), work.id);
    let give_up =
        work.ticket_id.is_none().then(|| quiet_button("Give up", move || workspace.send(GiveUp { assignment })));
    let work = StoredValue::new(work);
    let choices = agents::choices(move |agent| {
        let Assignment { ticket_id, channel_id, description, .. } = work.get_value();
        dispatch.run(match ticket_id {
            Some(ticket) => Assign { description: Some(description), ..Assign::ticket(agent.id.into(), ticket.into()) },
            None => Assign::in_channel(agent.id.into(), channel_id.into(), description),
        });
    });
    view! {
        <Picker class="button" label="Assign again" choices>
            "Assign again"
        </Picker>
        {give_up}
        {question}
    }
    .into_any()
}

fn quiet_button(text: &'static str, act: impl Fn() + Send + 'static) -> AnyView {
    action_button("button quiet", text.into(), act)
}
