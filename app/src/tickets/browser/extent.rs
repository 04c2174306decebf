//! How much of a view the viewer has asked for, by scrolling, folding groups and moving cards.

use baton_domain::views::{Layout, Reach};
use leptos::prelude::*;

use super::bar::layout_in;
use crate::ui::{Query, use_query};
use crate::workspace::{OpenWorkspace, use_workspace};

const FIRST_ROWS: usize = 50;
/// The server renders every column at once, so it leaves most cards to the client.
const FIRST_CARDS: usize = if cfg!(feature = "ssr") { 6 } else { 20 };

/// A view's settings, and the cursor at which its page starts.
pub type Place = (String, Option<String>);

/// The reach of the last view to be scrolled, which is there again when the viewer comes back from a ticket.
#[derive(Clone, Copy, Default)]
pub struct Scrolled(RwSignal<Option<(Place, Reach)>>);

#[derive(Clone, Copy)]
pub struct Extent {
    settings: Memo<String>,
    query: Query,
    scrolled: Scrolled,
    workspace: OpenWorkspace,
}

impl Extent {
    pub fn new(settings: Memo<String>) -> Self {
        let scrolled = expect_context::<Scrolled>();
        // A moved card stays in sight only for the visit in which it was moved.
        if let Some((_, reach)) = scrolled.0.write_untracked().as_mut() {
            reach.moved.clear();
        }
        Self { settings, query: use_query(), scrolled, workspace: use_workspace() }
    }

    pub fn place(self) -> Place {
        (self.settings.get(), self.query.paging().cursor)
    }

    pub fn get(self) -> Reach {
        let place = self.place();
        match self.scrolled.0.get() {
            Some((scrolled, reach)) if scrolled == place => reach,
            _ => {
                let rows = if layout_in(self.query) == Layout::Board { FIRST_CARDS } else { FIRST_ROWS };
                Reach { cursor: place.1, ..Reach::rows(rows) }
            }
        }
    }

    pub fn reach(self) -> Reach {
        untrack(|| self.get())
    }

    /// Changes the reach, and reads the view again.
    pub fn change(self, change: impl FnOnce(&mut Reach)) {
        let mut reach = self.reach();
        change(&mut reach);
        self.scrolled.0.set(Some((untrack(|| self.place()), reach)));
        self.workspace.live.refresh();
    }
}
