//! Why a view has no tickets, and what to do about it.

use baton_domain::views::ViewSettings;
use leptos::prelude::*;

use crate::ui::{Empty, Icon, Query};
use crate::views::{MINE, READY};
use crate::workspace::{may_edit, may_manage, use_workspace};

#[derive(Clone, Copy)]
pub enum Nothing {
    Mine,
    Ready,
    Matches,
    InProject,
    InIteration,
    AtAll,
}

impl Nothing {
    pub fn under(query: Query, confined_by: Option<&str>) -> Self {
        const FILTERS: &[&str] = ViewSettings::FILTERS;
        match () {
            () if query.paging().cursor.is_some() => Self::Matches,
            () if query.agrees_with(MINE, FILTERS) => Self::Mine,
            () if query.agrees_with(READY, FILTERS) => Self::Ready,
            () if !query.agrees_with("", FILTERS) => Self::Matches,
            () if confined_by == Some("project") => Self::InProject,
            () if confined_by.is_some() => Self::InIteration,
            () => Self::AtAll,
        }
    }

    pub fn view(self) -> AnyView {
        let first_use = |text: &str| (Icon::Tickets, "No tickets yet", text.to_owned());
        let (icon, title, text) = match self {
            Self::Mine => (Icon::Check, "All caught up", "No unfinished ticket is assigned to you.".to_owned()),
            Self::Ready => {
                let text = "A ticket is ready when it is open, nothing blocks it, and nobody is at work on it.";
                (Icon::Ready, "Nothing is ready", text.to_owned())
            }
            Self::Matches => (Icon::Search, "No tickets match", "Try other words, or clear a filter.".to_owned()),
            _ if !may_edit() => first_use("They will show here as the team adds them."),
            Self::InProject => first_use("Create one here, or set this project on a ticket that exists."),
            Self::InIteration => first_use("Select tickets in any list and press I, or create one here."),
            Self::AtAll if may_manage() => return first_steps(),
            Self::AtAll => first_use("Create the first one with New ticket, or press C."),
        };
        view! { <Empty icon title text /> }.into_any()
    }
}

/// Those of the manual's "First ten minutes": each one's page, name and purpose.
const FIRST_STEPS: [[&str; 3]; 5] = [
    ["settings/members", "Invite your team", "Each person joins by a link."],
    [
        "settings/import",
        "Import your tickets",
        "From Jira, Linear, GitHub, a spreadsheet and more. Or press C to write one.",
    ],
    ["projects", "Plan a project", "Give it a target date, and see what is in the way."],
    ["agents", "Connect an agent", "Then open a ticket and press Dispatch."],
    ["inbox", "Review its work", "Results and questions wait in your Inbox."],
];

fn first_steps() -> AnyView {
    let workspace = use_workspace();
    let step = |[page, name, purpose]: [&'static str; 3]| {
        view! {
            <li>
                <a class="link" href=workspace.url(page)>
                    {name}
                </a>
                <p>{purpose}</p>
            </li>
        }
    };
    let steps = FIRST_STEPS.map(step);
    view! {
        <Empty icon=Icon::Tickets title="No tickets yet" text="These steps take about ten minutes.">
            <ol class="first-steps" aria-label="First steps">
                {steps}
            </ol>
        </Empty>
    }
    .into_any()
}
