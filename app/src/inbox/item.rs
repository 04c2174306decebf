//! One item of the inbox, with the actions that settle it.

use baton_domain::assignments::{Assign, Assignment, GiveUp};
use baton_domain::inbox::{Dismiss, InboxItem, InboxKind, MarkRead, Snooze};
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::assignments::{
    AcceptButton, AnswerButtons, CancelButton, DispatchButton, ReviewButtons, both_ways, dispatcher, start_button,
};
use crate::coding::{Asked, question};
use crate::delegation::{DecisionButtons, Preview, preview};
use crate::handoffs::Controls;
use crate::markdown::{Html, Prose};
use crate::ui::{Choice, Choices, Markup, Moment, Picker, Time, When, action_button, use_clock};
use crate::workspace::use_workspace;
use crate::{agents, automation};

const SNOOZES: [(&str, i64); 4] =
    [("For an hour", 1), ("For four hours", 4), ("For a day", 24), ("For a week", 24 * 7)];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub item: InboxItem,
    /// Its text, rendered.
    pub html: Html,
    /// Whether the entry above is about the same ticket, and has its heading.
    pub continues: bool,
    /// The work that came back, so that it can be given out again.
    pub returned: Option<Assignment>,
    /// The change that waits for a decision.
    pub approval: Option<Preview>,
    pub permission: Option<Asked>,
    /// The code of the work that is to be judged.
    pub change: Option<Markup>,
}

pub fn row(entry: Memo<Entry>) -> AnyView {
    let (workspace, Entry { item, returned, .. }) = (use_workspace(), entry.get_untracked());
    let (id, url) = (item.id, workspace.url(&item.page()));
    let place = item
        .channel
        .as_ref()
        .filter(|_| item.plan_id.is_none())
        .map_or_else(|| url.clone(), |it| workspace.channel_url(it));
    let unread = move || entry.with(|it| !it.item.read && !it.item.decision);
    let mark_read = move || {
        if unread() {
            workspace.send(MarkRead { item: Some(id) });
        }
    };
    let (approval, html) =
        (Memo::new(move |_| entry.read().approval.clone()), Memo::new(move |_| entry.read().html.clone()));
    let (permission, change) =
        (Memo::new(move |_| entry.read().permission.clone()), Memo::new(move |_| entry.read().change.clone()));
    let text = move || {
        if let Some(asked) = permission.get() {
            return question(asked, true);
        }
        approval.get().map_or_else(
            || {
                view! {
                    <div class="inbox-text">
                        <Prose html />
                    </div>
                }
                .into_any()
            },
            preview,
        )
    };
    let shown = Signal::derive(move || approval.get().map(|it| it.fingerprint).filter(|it| !it.is_empty()));
    let (settling, badge) =
        (settling(&item, returned, shown, &place), if item.decision { "badge warning" } else { "badge" });
    let remark = move || match entry.with(|it| (it.item.snoozed_until, it.item.reminders)) {
        (Some(at), _) => Some(view! { <span>"Snoozed until " <Moment at /></span> }.into_any()),
        (None, reminders) => reminders.map(|_| view! { <span class="badge">"Reminder"</span> }.into_any()),
    };
    view! {
        <li class="run inbox-item" class:unread=unread class:continues=move || entry.read().continues>
            <div class="inbox-heading">
                <a
                    class="run-place key"
                    href=place
                    hidden=item.channel.is_none()
                    tabindex="-1"
                    on:click=move |_| mark_read()
                >
                    {item.channel.as_ref().map(ToString::to_string)}
                </a>
                <span class="truncate">{move || entry.read().item.title().to_owned()}</span>
            </div>
            <div class="run-facts">
                <a
                    class="row-title"
                    href=url
                    aria-label=move || entry.with(|it| format!("{}: {}", it.item.kind.label(), it.item.title()))
                    on:click=move |_| mark_read()
                >
                    <span class=badge>{item.kind.label()}</span>
                </a>
                <span class="truncate">{item.from.clone()}</span>
                <Time at=item.created_at />
                {remark}
            </div>
            {text}
            {move || change.get().map(|change| change.view("change-summary"))}
            <div class="run-actions">
                <When is=unread>{action_button("button quiet mark-read", "Mark read".into(), mark_read)}</When>
                {settling}
                {snoozing(&item)}
            </div>
        </li>
    }
    .into_any()
}

fn snoozing(&InboxItem { id: item, snoozed_until, .. }: &InboxItem) -> AnyView {
    let (workspace, clock) = (use_workspace(), use_clock());
    if snoozed_until.is_some() {
        return action_button("button quiet snooze", "Bring back".into(), move || {
            workspace.send(Snooze { item, until: None })
        });
    }
    let choice = move |(label, hours): (&'static str, i64)| {
        let until = move || Timestamp::from_second(untrack(|| clock.now()).as_second() + hours * 3600).ok();
        Choice::new(label, move || workspace.send(Snooze { item, until: until() }))
    };
    let choices = Choices::among("Snooze", move || SNOOZES.map(choice).into());
    view! {
        <Picker class="button quiet snooze" label="Snooze" choices>
            "Snooze"
        </Picker>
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
    let ticket = item.channel.as_ref().and_then(|it| it.ticket_id);
    let decide = match item.kind {
        InboxKind::Review => {
            ticket.zip(assignment).map(|(ticket, run)| view! { <ReviewButtons ticket run /> }.into_any())
        }
        InboxKind::Escalation => {
            assignment.map(|id| view! { <AnswerButtons id reason=item.text.clone() /> }.into_any())
        }
        InboxKind::Waiting => assignment.map(|id| view! { <CancelButton id /> }.into_any()),
        InboxKind::BudgetStop | InboxKind::Stalled if item.plan_id.is_some() => link("See the plan"),
        InboxKind::Stalled => assignment.map(|id| {
            view! {
                {start_button(id, "button", "Start anyway")}
                <CancelButton id />
            }
            .into_any()
        }),
        InboxKind::LateResult => assignment.map(|id| view! { <AcceptButton id /> }.into_any()),
        InboxKind::Returned => returned.map(reassign),
        InboxKind::Unattended => ticket.map(|ticket| view! { <DispatchButton ticket class="button" /> }.into_any()),
        InboxKind::Approval => item.approval_id.map(|approval| view! { <DecisionButtons approval shown /> }.into_any()),
        InboxKind::PipelineApproval => item.run_id.map(|run| automation::approval_buttons(run, item.step)),
        InboxKind::PipelineFailed => item.run_id.map(automation::retry_button),
        InboxKind::Unmerged => link("See the ticket"),
        InboxKind::Receipt => link("Review receipt"),
        InboxKind::Deadline => item.task_id.clone().map(|task_id| view! { <Controls task_id /> }.into_any()),
        InboxKind::BudgetStop => link("See the work"),
        InboxKind::HandoffFailed => {
            let again = ticket.map(|ticket| view! { <DispatchButton ticket class="button" verb="Assign again" /> });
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
        InboxKind::Waiting | InboxKind::Stalled | InboxKind::Deadline => "Keep waiting",
        InboxKind::LoopBreaker => "Let them resume",
        _ => "Dismiss",
    };
    let dismiss = move || workspace.send(Dismiss { item: id });
    [
        decide,
        item.kind.check_dismissal().ok().map(|()| action_button("button quiet dismiss", dismissal.into(), dismiss)),
    ]
}

/// Giving the work out again settles its decision.
fn reassign(work: Assignment) -> AnyView {
    let (workspace, (dispatch, question), assignment) = (use_workspace(), dispatcher(), work.id);
    let give_up = work
        .ticket_id
        .is_none()
        .then(|| action_button("button quiet", "Give up".into(), move || workspace.send(GiveUp { assignment })));
    let work = StoredValue::new(work);
    let choices = agents::choices(move |agent| {
        let Assignment { ticket_id, channel_id, description, .. } = work.get_value();
        dispatch.run(both_ways(match ticket_id {
            Some(ticket) => Assign { description: Some(description), ..Assign::ticket(agent.id.into(), ticket.into()) },
            None => Assign::in_channel(agent.id.into(), channel_id.into(), description),
        }));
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
