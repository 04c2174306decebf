//! The button by which the viewer follows a ticket or a project, or leaves it.

use baton_domain::following::{Follow, Followed};
use leptos::prelude::*;

use crate::ui::action_button;
use crate::workspace::use_workspace;

pub fn follow_button(class: &'static str, subject: Followed, is_followed: Signal<bool>) -> AnyView {
    let (workspace, verb) =
        (use_workspace(), Signal::derive(move || if is_followed.get() { "Unfollow" } else { "Follow" }));
    action_button(class, verb, move || {
        workspace.send(Follow { subject: subject.clone(), following: !is_followed.get_untracked() })
    })
}
