//! An agent's request for permission, with its three answers.

use baton_domain::coding::{AnswerPermission, Consent};
use baton_domain::ids::{AssignmentId, PermissionId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ui::{Markup, action_button};
use crate::workspace::{may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked(AssignmentId, PermissionId, Markup);

#[cfg(feature = "ssr")]
impl Asked {
    pub fn of(run: &baton_domain::assignments::Assignment) -> Option<Self> {
        let open = run.open_permission()?;
        let words = view! {
            <p>{format!("{} asks {}:", run.agent, open.purpose())}</p>
            <pre>{open.command.clone()}</pre>
        };
        Some(Self(run.id, open.id, Markup::of(words.into_any())))
    }
}

pub fn question(Asked(assignment, permission, words): Asked, may_answer: bool) -> AnyView {
    let workspace = use_workspace();
    let button = |(class, answer): (_, Consent)| {
        action_button(class, answer.label().into(), move || {
            workspace.send(AnswerPermission { assignment, permission, answer })
        })
    };
    let answers =
        [("button primary", Consent::AllowOnce), ("button", Consent::AllowForRun), ("button", Consent::Refuse)];
    let buttons: Vec<_> = answers.into_iter().filter(|_| may_answer && may_contribute()).map(button).collect();
    view! { <div class="notice warning stacked permission">{words.view("")} <div class="run-actions">{buttons}</div></div> }.into_any()
}
