//! An assignment in a list: wide in the panel, and stacked in a rail.

use baton_domain::assignments::{Assignment, AssignmentStatus, Escalation};
use baton_domain::members::PrincipalKind;
use leptos::prelude::*;

use super::actions::actions;
use crate::members::named_avatar;
use crate::ui::{Countdown, Icon, Time, live_list};
use crate::workspace::use_workspace;

/// Without the long texts, which a card does not show.
#[cfg(feature = "ssr")]
pub fn abridged(assignment: Assignment) -> Assignment {
    let result = assignment.result.as_deref().map(|result| crate::markdown::excerpt(result, 200));
    Assignment { description: assignment.headline(), result, earlier_attempts: vec![], late_result: None, ..assignment }
}

pub fn cards(assignments: Memo<Vec<Assignment>>) -> AnyView {
    view! { <ul class="runs">{live_list(assignments, |assignment| assignment.id, card)}</ul> }.into_any()
}

fn card(assignment: Memo<Assignment>) -> AnyView {
    let (workspace, first) = (use_workspace(), assignment.get_untracked());
    let latest = move || {
        let Assignment { result, last_update, .. } = assignment.get();
        let (text, at) = match result {
            Some(result) => (result, None),
            None => last_update.map(|update| (update.message, Some(update.at)))?,
        };
        let at = at.map(|at| view! { <Time at /> });
        Some(view! {
            <p class="run-update">
                <span class="truncate" title=text.clone()>
                    {text.clone()}
                </span>
                {at}
            </p>
        })
    };
    view! {
        <li class="run">
            <a class="run-title truncate" href=workspace.run_log_url(first.id)>
                {first.headline()}
            </a>
            <div class="run-facts">
                {move || status_badge(assignment.read().status)} <span class="cluster">{agent(&first)}</span>
                <a class="run-place truncate" href=workspace.channel_url(&first.channel)>
                    {first.channel.to_string()}
                </a> {timing(assignment)}
            </div>
            {latest}
            {move || escalations(&assignment.read())}
            {actions(assignment)}
        </li>
    }
    .into_any()
}

/// Its avatar and name. A person who claims a ticket has an assignment too.
pub fn agent(assignment: &Assignment) -> AnyView {
    let kind = assignment.chain.agents.last().map_or(PrincipalKind::Agent, |worker| worker.kind);
    view! {
        {named_avatar(&assignment.agent, kind)}
        <span class="truncate">{assignment.agent.clone()}</span>
    }
    .into_any()
}

/// How long it has left, or when it was queued or ended.
pub fn timing(assignment: Memo<Assignment>) -> AnyView {
    let deadline =
        Memo::new(move |_| assignment.with(|it| it.deadline.filter(|_| it.status != AssignmentStatus::Queued)));
    let text = move || match deadline.get() {
        Some(until) => view! { <Countdown until /> }.into_any(),
        None => view! { <Time at=assignment.with(|it| it.finished_at.unwrap_or(it.created_at)) /> }.into_any(),
    };
    text.into_any()
}

pub fn status_badge(status: AssignmentStatus) -> AnyView {
    use AssignmentStatus::*;
    let class = match status {
        Queued | Dispatched | Cancelled => "badge",
        Accepted | Running => "badge accent",
        Completed => "badge success",
        Failed | TimedOut => "badge error",
    };
    view! { <span class=class>{status.label()}</span> }.into_any()
}

pub fn escalations(assignment: &Assignment) -> Vec<AnyView> {
    assignment.escalations().cloned().map(escalation).collect()
}

fn escalation(Escalation { reason, by, at }: Escalation) -> AnyView {
    let by = by.map_or("Escalated".to_owned(), |by| format!("Escalated by {}", by.name));
    view! {
        <p class="notice warning">
            {Icon::Flag.view()} <span>{reason} <span class="meta byline">{by} " · " <Time at /></span></span>
        </p>
    }
    .into_any()
}
