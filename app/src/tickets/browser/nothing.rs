//! Why a view has no tickets, and what to do about it.

use baton_domain::views::ViewSettings;
use leptos::prelude::*;

use crate::ui::{Empty, Icon, Query};
use crate::views::{MINE, READY};
use crate::workspace::may_edit;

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
            Self::AtAll => first_use("Create the first one, or bring another tracker's under Settings, Import."),
        };
        view! { <Empty icon title text /> }.into_any()
    }
}
