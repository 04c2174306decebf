//! The workspace's agents, each with its presence and its controls.

use baton_domain::agents::{Agent, Delivery, SetPaused};
use baton_domain::delegation::{Autonomy, Meter};
use baton_domain::ids::PrincipalId;
use baton_domain::members::{PrincipalKind, RemoveMember};
use leptos::prelude::*;

use super::profile::EditButton;
use crate::delegation::meter;
use crate::members::named_avatar;
use crate::ui::{Confirm, Moment, Time, action_button, live_list, until_hydrated};
use crate::workspace::{may_contribute, use_workspace};

type Meters = Memo<Vec<(PrincipalId, Meter)>>;

#[component]
pub fn Roster(agents: Memo<Vec<Agent>>, meters: Meters, all_paused: Memo<bool>, manages: bool) -> impl IntoView {
    view! {
        <div class="card">
            <p hidden=move || !agents.read().is_empty()>"No agents yet."</p>
            <ul>{live_list(agents, |agent| agent.id, move |agent| row(agent, meters, all_paused, manages))}</ul>
        </div>
    }
}

fn row(agent: Memo<Agent>, meters: Meters, all_paused: Memo<bool>, manages: bool) -> AnyView {
    let (workspace, id) = (use_workspace(), agent.read_untracked().id);
    let (name, paused) = (Memo::new(move |_| agent.read().name.clone()), move || agent.read().profile.paused);
    let month =
        move || meters.read().iter().find(|(of, it)| *of == id && *it != Meter::default()).map(|it| meter(it.1));
    let restraint = move || {
        let level = agent.read().profile.autonomy;
        (level != Autonomy::ActFreely).then(|| view! { <span class="badge">{level.label()}</span> })
    };
    let verb = move || if paused() { "Resume" } else { "Pause" };
    let pause = may_contribute().then(|| {
        view! {
            <button
                type="button"
                class="button quiet"
                aria-label=move || format!("{} {}", verb(), name.read())
                disabled=until_hydrated()
                on:click=move |_| {
                    workspace
                        .send(SetPaused {
                            agent: Some(id.into()),
                            paused: !paused(),
                        })
                }
            >
                {verb}
            </button>
        }
    });
    let (rests_until, may_wake) =
        (Memo::new(move |_| agent.read().rests_until.filter(|_| !paused())), may_contribute());
    let rest = move || {
        let (at, wake) =
            (rests_until.get()?, move || workspace.send(SetPaused { agent: Some(id.into()), paused: false }));
        Some(view! {
            <div class="notice warning offer">
                <span>"After failures in a row its fallback goes first, until " <Moment at /> "."</span>
                {may_wake.then(|| action_button("button push", "End its rest".into(), wake))}
            </div>
        })
    };
    let revoke = move || {
        let consequence =
            format!("{} will be disconnected and removed, and its active assignments will end.", name.read());
        let confirmed = move || workspace.send(RemoveMember { member: id.into() });
        view! { <Confirm verb="Revoke" object=name.get() consequence confirmed /> }
    };
    view! {
        <li class="agent-row">
            <div>
                <div class="cluster">
                    {move || named_avatar(&name.read(), PrincipalKind::Agent)} <b class="truncate">{name}</b>
                    {move || presence(&agent.read())} {restraint}
                    <span class="badge warning" hidden=move || !paused() && !all_paused.get()>
                        "Paused"
                    </span>
                </div>
                <p class="meta">{move || summary(&agent.read())}</p>
                {month}
                {rest}
            </div>
            <div class="run-actions">
                {pause}
                {manages
                    .then(|| {
                        view! {
                            <EditButton agent />
                            {revoke}
                        }
                    })}
            </div>
        </li>
    }
    .into_any()
}

fn presence(agent: &Agent) -> AnyView {
    let text = match agent.last_seen_at {
        _ if agent.online => "Online".into_any(),
        _ if agent.profile.delivery == Delivery::Pull => "Pulls its work".into_any(),
        Some(at) => view! {
            "Offline, seen "
            <Time at />
        }
        .into_any(),
        None => "Never connected".into_any(),
    };
    view! {
        <span class="presence" class:online=agent.online>
            {text}
        </span>
    }
    .into_any()
}

fn summary(Agent { profile, .. }: &Agent) -> String {
    let parts = [
        Some(profile.description.clone()),
        Some(profile.capabilities.join(", ")),
        Some(profile.takes_work_from.iter().map(|person| person.name.as_str()).collect::<Vec<_>>().join(", "))
            .filter(|names| !names.is_empty())
            .map(|names| format!("takes work only from {names}")),
        profile.max_parallel.map(|most| format!("{most} at once")),
        profile.fallback_agent.as_ref().map(|fallback| format!("falls back to {}", fallback.name)),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
