//! The rail of a run log: state, usage, what started the work, and who had it before.

use baton_domain::assignments::{Assignment, Attempt, Trigger};
use baton_domain::delegation::dollars;
use leptos::prelude::*;

use super::card::{Card, agent, status_badge, timing};
use crate::members::name_tag;
use crate::ui::Moment;
use crate::workspace::use_workspace;

#[component]
pub fn RunFacts(assignment: Memo<Assignment>, card: Memo<Card>) -> impl IntoView {
    let (workspace, first) = (use_workspace(), assignment.get_untracked());
    let cost = move || reported(assignment.read().cost_cents.map(dollars));
    let tokens = move || reported(assignment.read().tokens.map(|tokens| tokens.to_string()));
    let place = view! {
        <a class="link truncate" href=workspace.channel_url(&first.channel)>
            {first.channel.to_string()}
        </a>
    };
    let pipeline = first.pipeline.clone().map(|run| {
        fact(
            "Pipeline",
            view! {
                <a class="link truncate" href=workspace.pipeline_run_url(run.run_id)>
                    {run.name}
                </a>
            },
        )
    });
    let earlier = first.continues.map(|run| {
        fact(
            "Continues",
            view! {
                <a class="link truncate" href=workspace.run_log_url(run)>
                    "The run before"
                </a>
            },
        )
    });
    let chain = first.chain.started_by.iter().chain(&first.chain.agents);
    let chain = chain.map(|link| view! { <li class="rail-item">{name_tag(link)}</li> }).collect_view();
    let attempts = (!first.earlier_attempts.is_empty()).then(|| {
        view! {
            <section aria-label="Earlier attempts">
                <div class="section-heading">
                    <h2>"Earlier attempts"</h2>
                </div>
                <ol>{first.earlier_attempts.iter().cloned().map(attempt).collect_view()}</ol>
            </section>
        }
    });
    view! {
        <aside class="rail" aria-label="Properties">
            <dl>
                {fact("State", move || assignment.with(|it| super::run_badge(it.status, it.rejected)))}
                {fact("Agent", agent(&card.read_untracked()))} {fact("Where", place)} {pipeline} {earlier}
                {fact("Created", view! { <Moment at=first.created_at /> })}
                <dt>{move || if assignment.read().status.is_active() { "Time" } else { "Ended" }}</dt>
                <dd class="property">{timing(card)}</dd> {fact("Cost", cost)} {fact("Tokens", tokens)}
            </dl>
            <section aria-label="Chain">
                <div class="section-heading">
                    <h2>"Chain"</h2>
                </div>
                <p class="meta">{origin(&first)}</p>
                <ol class="run-chain">{chain}</ol>
            </section>
            {attempts}
        </aside>
    }
    .into_any()
}

fn fact(name: &'static str, value: impl IntoView + 'static) -> AnyView {
    view! {
        <dt>{name}</dt>
        <dd class="property">{value}</dd>
    }
    .into_any()
}

/// Usage that the agent never reported is unknown, which is not zero.
fn reported(value: Option<String>) -> AnyView {
    value.map_or_else(|| view! { <span class="muted">"Not reported"</span> }.into_any(), IntoAny::into_any)
}

fn origin(assignment: &Assignment) -> String {
    let by = assignment.assigned_by.as_ref().map_or("Baton", |by| &by.name);
    match assignment.trigger {
        Trigger::Command => format!("Started by {by} with /assign."),
        Trigger::Dispatch => format!("Dispatched by {by}."),
        Trigger::Claim => format!("Claimed by {}.", assignment.agent),
        Trigger::Fallback => format!("A fallback for work that {by} asked for."),
        Trigger::Delegation => format!("Delegated by {by}."),
        Trigger::Handoff => format!("Handed off by {by}."),
        Trigger::Team => format!("Assigned to its team by {by}."),
        Trigger::Pipeline => "A step of a pipeline.".to_owned(),
        Trigger::Plan => format!("A step of a plan that {by} started."),
        Trigger::Mention => format!("Started by a mention from {by}."),
        Trigger::FollowUp => format!("A further run of work that {by} asked for."),
        Trigger::Rejection => "Another attempt, after a receipt was rejected.".to_owned(),
    }
}

fn attempt(Attempt { assignment_id, agent, status, notes, .. }: Attempt) -> AnyView {
    view! {
        <li class="attempt">
            <div class="rail-item">
                <a class="link truncate" href=use_workspace().run_log_url(assignment_id)>
                    {agent}
                </a>
                {status_badge(status)}
            </div>
            <p class="meta">{notes}</p>
        </li>
    }
    .into_any()
}
