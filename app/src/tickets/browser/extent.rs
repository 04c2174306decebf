//! How much of a view the viewer has asked for, by scrolling, folding groups and moving cards.

use baton_domain::views::{Layout, Reach};
use leptos::prelude::*;
use web_sys::Event;

use super::bar::layout_in;
use crate::tickets::cursor::Item;
use crate::ui::dom::{hit, listen};
use crate::ui::{Query, use_hydrated};
use crate::workspace::{OpenWorkspace, use_workspace};

/// A page from the server must do without the client.
const SERVED_ROWS: usize = 50;
/// The client draws about a screenful, and adds to it once that shows.
const FIRST_ROWS: usize = 24;
const FIRST_CARDS: usize = 6;

/// A view's settings, and the cursor at which its page starts.
pub type Place = (String, Option<String>);

/// The reach of the last view to be scrolled, which is there again when the viewer comes back from a ticket.
#[derive(Clone, Copy, Default)]
pub struct Scrolled {
    reach: RwSignal<Option<(Place, Reach)>>,
    /// Of the lowest row or card that the viewer went to.
    depth: StoredValue<usize>,
}

impl Scrolled {
    /// Every row delays the page, so a visit starts with a screenful past the row that it may return to.
    fn begin_visit(self) {
        let depth = std::mem::take(&mut *self.depth.write_value());
        if let Some((_, reach)) = self.reach.write_untracked().as_mut() {
            reach.rows = reach.rows.min(depth + FIRST_ROWS);
            reach.columns.iter_mut().for_each(|(_, cards)| *cards = (depth + FIRST_CARDS).min(*cards));
            // A moved card stays in sight only for the visit in which it was moved.
            reach.moved.clear();
        }
        // Safari gives no focus to a clicked link.
        for name in ["focusin", "pointerup"] {
            listen(name, move |event: Event| {
                if let Some(item) = hit(&event, "*").as_ref().and_then(Item::holding) {
                    self.depth.update_value(|depth| *depth = item.depth().max(*depth));
                }
            });
        }
    }
}

#[derive(Clone, Copy)]
pub struct Extent {
    settings: Memo<String>,
    query: Query,
    scrolled: Scrolled,
    workspace: OpenWorkspace,
    /// The place that the server rendered, if it did.
    served: StoredValue<Option<Place>>,
}

impl Extent {
    pub fn new(settings: Memo<String>, query: Query) -> Self {
        let scrolled = expect_context::<Scrolled>();
        scrolled.begin_visit();
        let served = untrack(|| (!use_hydrated().get()).then(|| (settings.get(), query.paging().cursor)));
        Self { settings, query, scrolled, workspace: use_workspace(), served: StoredValue::new(served) }
    }

    pub fn place(self) -> Place {
        (self.settings.get(), self.query.paging().cursor)
    }

    pub fn get(self) -> Reach {
        let place = self.place();
        match self.scrolled.reach.get() {
            Some((scrolled, reach)) if scrolled == place => reach,
            _ => {
                let rows = match layout_in(self.query) {
                    Layout::Board => FIRST_CARDS,
                    _ if self.served.read_value().as_ref() == Some(&place) => SERVED_ROWS,
                    _ => FIRST_ROWS,
                };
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
        self.scrolled.reach.set(Some((untrack(|| self.place()), reach)));
        self.workspace.live.refresh();
    }
}
