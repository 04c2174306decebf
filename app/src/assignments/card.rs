//! An assignment in a list: wide in the panel, and stacked in a rail.

use baton_domain::assignments::{AssignmentStatus, Escalation, FollowUpState};
use baton_domain::channels::ChannelTag;
use baton_domain::ids::AssignmentId;
use baton_domain::members::PrincipalKind;
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::actions::actions;
use crate::coding::{Asked, question};
use crate::members::named_avatar;
use crate::ui::{Countdown, Icon, Time, live_list};
use crate::workspace::use_workspace;

/// As much of an assignment as a card shows, so that most pages need no code for the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: AssignmentId,
    pub status: AssignmentStatus,
    pub agent: String,
    /// A person who claims a ticket has an assignment too.
    agent_kind: PrincipalKind,
    pub headline: String,
    channel: ChannelTag,
    pub is_handoff: bool,
    pub rejected: bool,
    pub created_at: Timestamp,
    finished_at: Option<Timestamp>,
    deadline: Option<Timestamp>,
    /// The start of its result, or else its latest update.
    pub latest: Option<String>,
    updated_at: Option<Timestamp>,
    /// Oldest first.
    pub escalations: Vec<Escalation>,
    follow_ups: Vec<Said>,
    /// What it waits for in words, and whether that is a matter for a person.
    pub wait: Option<(String, bool)>,
    permission: Option<Asked>,
    pub(super) may_answer: bool,
}

/// A follow-up, in short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Said {
    heading: String,
    text: String,
    state: FollowUpState,
}

#[cfg(feature = "ssr")]
impl Card {
    /// `asking_others` are the runs whose questions the viewer may not answer.
    pub fn of(it: &baton_domain::assignments::Assignment, asking_others: &[AssignmentId]) -> Self {
        let excerpt = |text: &str| crate::markdown::excerpt(text, 200);
        let result = it.result.as_deref().map(excerpt);
        // One that was passed on shows with the run that has it now.
        let follow_ups = it.follow_ups.iter().filter(|said| said.state != FollowUpState::PassedOn);
        let update = it.last_update.as_ref().filter(|_| result.is_none());
        Self {
            id: it.id,
            status: it.status,
            agent: it.agent.clone(),
            agent_kind: it.chain.agents.last().map_or(PrincipalKind::Agent, |worker| worker.kind),
            headline: it.headline(),
            channel: it.channel.clone(),
            is_handoff: it.handoff.is_some(),
            rejected: it.rejected,
            created_at: it.created_at,
            finished_at: it.finished_at,
            deadline: it.deadline.filter(|_| it.status != AssignmentStatus::Queued),
            latest: result.or_else(|| update.map(|update| update.message.clone())),
            updated_at: update.map(|update| update.at),
            wait: it.wait().map(|wait| (wait.in_words(), wait.is_stalled())),
            escalations: it.escalations().cloned().collect(),
            permission: Asked::of(it),
            may_answer: !asking_others.contains(&it.id),
            follow_ups: follow_ups
                .map(|it| Said { heading: it.heading(), text: excerpt(&it.text), state: it.state })
                .collect(),
        }
    }
}

pub fn cards(all: Memo<Vec<Card>>) -> AnyView {
    view! { <ul class="runs">{live_list(all, |card| card.id, card)}</ul> }.into_any()
}

fn card(card: Memo<Card>) -> AnyView {
    let (workspace, first) = (use_workspace(), card.get_untracked());
    let latest = move || {
        let Card { latest, updated_at, .. } = card.get();
        let (text, at) = (latest?, updated_at.map(|at| view! { <Time at /> }));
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
                {first.headline.clone()}
            </a>
            <div class="run-facts">
                {move || card.with(|it| run_badge(it.status, it.rejected))}
                <span class="cluster">{move || agent(&card.read())}</span>
                <a class="run-place truncate" href=workspace.channel_url(&first.channel)>
                    {move || card.read().channel.to_string()}
                </a> {timing(card)}
            </div>
            {latest}
            {permission(card)}
            {move || escalations(&card.read())}
            {move || follow_ups(&card.read())}
            {actions(card)}
        </li>
    }
    .into_any()
}

/// Its avatar and name.
pub fn agent(card: &Card) -> AnyView {
    view! {
        {named_avatar(&card.agent, card.agent_kind)}
        <span class="truncate">{card.agent.clone()}</span>
    }
    .into_any()
}

/// How long it has left, or when it was queued or ended.
pub fn timing(card: Memo<Card>) -> AnyView {
    let deadline = Memo::new(move |_| card.read().deadline);
    let text = move || match deadline.get() {
        Some(until) => view! { <Countdown until /> }.into_any(),
        None => view! { <Time at=card.with(|it| it.finished_at.unwrap_or(it.created_at)) /> }.into_any(),
    };
    text.into_any()
}

/// Work that was finished and then rejected is no success.
pub fn run_badge(status: AssignmentStatus, rejected: bool) -> AnyView {
    if rejected { view! { <span class="badge warning">"Rejected"</span> }.into_any() } else { status_badge(status) }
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

/// It is drawn again only for another request, so that no update takes a button from under a pointer.
pub fn permission(card: Memo<Card>) -> AnyView {
    let asked = Memo::new(move |_| card.with(|it| Some((it.permission.clone()?, it.may_answer))));
    (move || asked.get().map(|(asked, may_answer)| question(asked, may_answer))).into_any()
}

/// Whatever keeps it from going on.
pub fn escalations(card: &Card) -> Vec<AnyView> {
    let wait = |(words, is_stalled): (String, bool)| {
        view! { <p class=if is_stalled { "notice warning" } else { "meta" }>{words}</p> }.into_any()
    };
    card.wait.clone().map(wait).into_iter().chain(card.escalations.iter().cloned().map(escalation)).collect()
}

pub fn follow_ups(card: &Card) -> Vec<AnyView> {
    let line = |Said { heading, text, state }: Said| {
        let (class, state) = match state {
            FollowUpState::Delivered => ("badge success", "Delivered"),
            FollowUpState::Undelivered => ("badge error", "Not delivered"),
            _ => ("badge warning", "Waiting"),
        };
        view! {
            <p class="follow-up">
                <span class="meta">{heading}</span>
                <span class=class>{state}</span>
                <span class="as-typed">{text}</span>
            </p>
        }
        .into_any()
    };
    card.follow_ups.iter().cloned().map(line).collect()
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
