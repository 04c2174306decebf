//! Agents: who is there, who asks to join, how to connect one, and the rules that they work under.

mod approvals;
mod connecting;
mod page;
mod policy;
mod profile;
mod protocol;
mod roster;

use baton_domain::members::Principal;
use leptos::prelude::*;
pub use page::AgentsPage;
pub use policy::{PolicyPage, read_policy};
pub use protocol::ProtocolPage;

use crate::members;
use crate::ui::{Choice, Choices, Icon};
use crate::workspace::{use_frame, use_workspace};

/// A picker's choice of an agent or, while there is none, the way to add one.
pub fn choices(pick: impl Fn(Principal) + Copy + Send + Sync + 'static) -> Choices {
    let (workspace, frame) = (use_workspace(), use_frame());
    Choices::among("Choose an agent", move || {
        let mut agents: Vec<_> = frame.read().agents().map(|agent| members::choice(agent, pick)).collect();
        if agents.is_empty() {
            let connect = Choice::new("Connect an agent…", move || workspace.go_to("agents"));
            agents.push(connect.lead(|| Icon::Plus.view()));
        }
        agents
    })
}
