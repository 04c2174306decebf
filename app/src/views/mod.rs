//! Views with a name: the two that everyone has, and the saved ones.
//!
//! A link to a view spells out all of its settings, so the URL alone decides what a page shows. Its `view` parameter
//! only says which view they came from.

mod controls;
mod sidebar;

use baton_domain::views::{SavedView, ViewSettings};
pub use controls::{SaveViewButton, ViewControls};
use leptos_router::location::Url;
pub use sidebar::{SavedViewLinks, TicketLinks};

use crate::ui::{Icon, Query};
use crate::workspace::Frame;

pub const MINE: &str =
    "status=backlog,open,inProgress,blocked,inReview&assignee=me&group=status&sort=priority&layout=list";
pub const READY: &str = "ready=true&sort=priority&layout=list";

#[derive(Clone, PartialEq)]
pub struct NamedView {
    id: String,
    pub name: String,
    settings: String,
    /// Whether it is a saved view that the whole workspace sees.
    shared: Option<bool>,
}

impl NamedView {
    fn built_in() -> [Self; 2] {
        [("mine", "My tickets", MINE), ("ready", "Ready", READY)].map(|(id, name, settings)| Self {
            id: id.to_owned(),
            name: name.to_owned(),
            settings: settings.to_owned(),
            shared: None,
        })
    }

    fn saved(view: &SavedView) -> Self {
        Self {
            id: view.id.to_string(),
            name: view.name.clone(),
            settings: view.query.clone(),
            shared: Some(view.shared),
        }
    }

    pub fn all(frame: &Frame) -> impl Iterator<Item = Self> {
        Self::built_in().into_iter().chain(frame.views.iter().map(Self::saved))
    }

    /// The one that the URL names, if the viewer can see it.
    fn open(frame: &Frame, query: Query) -> Option<Self> {
        let id: String = query.text("view")?;
        Self::all(frame).find(|view| view.id == id)
    }

    pub fn page(&self) -> String {
        format!("tickets?{}{}view={}", self.settings, if self.settings.is_empty() { "" } else { "&" }, self.id)
    }

    pub fn icon(&self) -> Icon {
        match self.shared {
            Some(true) => Icon::People,
            Some(false) => Icon::View,
            None if self.settings == MINE => Icon::Person,
            None => Icon::Ready,
        }
    }
}

/// The filter that a project's or an iteration's page stands for: its parameter, and its value.
pub type Within = Option<(&'static str, String)>;

/// The settings in the page's URL, confined to what the page is of.
pub fn settings_in(query: Query, within: Within) -> String {
    let settings = query.only(ViewSettings::NAMES);
    match within {
        Some((name, value)) => format!("{settings}&{name}={}", Url::escape(&value)),
        None => settings,
    }
}
