//! The levels of autonomy that a channel sets in place of agents' own.

use baton_domain::delegation::{Autonomy, ChannelAutonomy, SetChannelAutonomy};
use baton_domain::ids::{ChannelId, PrincipalId};
use baton_domain::members::Member;
use leptos::context::Provider;
use leptos::prelude::*;

use crate::members::avatar;
use crate::rail;
use crate::ui::{Choice, Choices};
use crate::workspace::{Locked, may_manage, use_frame, use_workspace};

#[component]
pub fn ChannelLevels(channel: ChannelId, all: Memo<Vec<ChannelAutonomy>>) -> impl IntoView {
    let (workspace, frame) = (use_workspace(), use_frame());
    let set = move |agent: PrincipalId, autonomy| {
        workspace.send(SetChannelAutonomy { channel: channel.into(), agent: agent.into(), autonomy });
    };
    let levels = move |agent: &Member| {
        let (id, shown) = (agent.id, agent.principal());
        let level = move |&level: &Autonomy| Choice::new(level.label(), move || set(id, Some(level)));
        let levels = Choices::among("Choose its level here", move || Autonomy::ALL.iter().map(level).collect());
        Choice::leading_to(&agent.name, levels).lead(move || avatar(Some(&shown)))
    };
    let choices = Choices::among("Choose an agent", move || frame.read().agents().map(levels).collect());
    let row = move |ChannelAutonomy { agent, autonomy }| {
        let content = view! {
            <span class="cluster">
                {avatar(Some(&agent))} <span class="truncate">{agent.name.clone()}</span>
                <span class="badge">{autonomy.label()}</span>
            </span>
        };
        rail::item(content.into_any(), &format!("the level of {}", agent.name), move || set(agent.id, None))
    };
    let (locked, empty) = (!may_manage(), Signal::derive(move || all.read().is_empty()));
    view! {
        <Provider value=Locked(locked)>
            <rail::Section title="Autonomy here" add=("Set an agent’s level", choices) empty>
                <p class="meta" hidden=move || !empty.get()>
                    "Each agent acts at its own level."
                </p>
                <ul>{move || all.get().into_iter().map(row).collect_view()}</ul>
            </rail::Section>
        </Provider>
    }
    .into_any()
}
