//! Which tickets an action applies to: the selected ones, else the focused one, else the one whose page is open.

use std::collections::{HashMap, HashSet};

use baton_domain::tickets::TicketRow;
use futures::future::{BoxFuture, Shared};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Element;

use super::cursor::Item;
use crate::Failure;
use crate::ui::dom::{find, hit, listen};

type Matches = Shared<BoxFuture<'static, Result<Vec<TicketRow>, Failure>>>;

#[derive(Clone, Copy, Default)]
pub struct Selection {
    /// By key, the tickets that the viewer may edit, as they were last drawn.
    known: StoredValue<HashMap<String, TicketRow>>,
    /// A marked ticket counts as selected only while it shows, or is among `matches`.
    pub(super) marked: RwSignal<HashSet<String>>,
    /// The keys of all that the view matches, loaded or not, once they have all been selected.
    pub(super) matches: RwSignal<Vec<String>>,
    /// Selects those. It belongs to the view, and is gone when that is.
    pub(super) fetch_all: StoredValue<Option<Callback<()>>>,
    /// Its latest answer, which may be on its way, and what was marked when it was asked for.
    pub(super) fetched: StoredValue<Option<(Matches, HashSet<String>)>>,
    /// Where a range starts.
    anchor: StoredValue<Option<String>>,
    /// The memo belongs to the ticket's page, and is gone when that is.
    open: StoredValue<Option<Memo<TicketRow>>>,
}

pub fn use_selection() -> Selection {
    expect_context()
}

impl Selection {
    pub(super) fn register(self, ticket: &TicketRow) {
        if cfg!(feature = "hydrate") {
            self.known.write_value().insert(ticket.key.clone(), ticket.clone());
        }
    }

    pub(super) fn register_page(self, ticket: Memo<TicketRow>) {
        self.open.set_value(Some(ticket));
    }

    pub(super) fn has(self, key: &str) -> bool {
        self.marked.read().contains(key)
    }

    /// The item's ticket, if the viewer may edit it there.
    pub fn ticket_of(self, item: &Item) -> Option<TicketRow> {
        self.known.read_value().get(&item.key()?).filter(|_| item.is_selectable()).cloned()
    }

    pub fn open_ticket(self) -> Option<TicketRow> {
        self.open.get_value()?.try_get_untracked()
    }

    /// The keys of the selected tickets, in the order of the page.
    pub fn keys(self) -> Vec<String> {
        let mut left = self.marked.get();
        if left.is_empty() {
            return Vec::new();
        }
        Item::all().iter().filter_map(Item::key).chain(self.matches.get()).filter_map(|key| left.take(&key)).collect()
    }

    pub fn tickets(self) -> Vec<TicketRow> {
        self.keys().iter().filter_map(|key| self.known.read_value().get(key).cloned()).collect()
    }

    /// The tickets to act on, and the part of the page that stands for them.
    pub fn targets(self) -> Option<(Vec<TicketRow>, Element)> {
        match (self.tickets(), Item::focused()) {
            (selected, _) if !selected.is_empty() => Some((selected, find(".selection-bar")?)),
            (_, Some(item)) => Some((vec![self.ticket_of(&item)?], item.0)),
            (_, None) => Some((vec![self.open_ticket()?], find(".rail")?)),
        }
    }

    pub fn toggle(self, item: &Item) {
        let Some(key) = item.key() else { return };
        let mut keys: HashSet<_> = self.keys().into_iter().collect();
        if !keys.remove(&key) {
            keys.insert(key.clone());
        }
        self.marked.set(keys);
        self.anchor.set_value(Some(key));
    }

    /// Adds everything from the ticket that was last toggled to this one.
    pub fn extend_to(self, item: &Item) {
        let all = Item::all();
        let Some(end) = all.iter().position(|other| other == item) else { return };
        let anchor = self.anchor.get_value();
        let start = all.iter().position(|other| other.key() == anchor).unwrap_or(end);
        self.add(&all[start.min(end)..=start.max(end)]);
        self.anchor.set_value(item.key());
    }

    /// Moves on and selects what it passes. Turning back gives it up again.
    pub fn sweep(self, forward: bool) {
        let (Some(from), Some(to)) = (Item::focused(), Item::next(forward)) else { return };
        to.focus();
        let selected = |item: &Item| item.key().is_some_and(|key| self.has(&key));
        if selected(&from) && selected(&to) { self.toggle(&from) } else { self.add(&[from, to]) }
    }

    pub fn add(self, items: &[Item]) {
        self.marked.write().extend(items.iter().filter_map(Item::key));
    }

    /// Those that show, and in a view then all its other matches.
    pub fn add_all(self) {
        let mut shown = Item::all();
        shown.retain(|item| !item.0.class_list().contains("context"));
        self.add(&shown);
        self.fetch_all.get_value().and_then(|fetch| fetch.try_run(()));
    }

    /// Gives `then` the `selected` tickets, and waits for those that Select all is about to add to them.
    pub(super) fn once_whole(self, mut selected: Vec<TicketRow>, then: Box<dyn FnOnce(Vec<TicketRow>)>) {
        let is_coming =
            |(matches, marked): &(Matches, _)| matches.peek().is_none() && *self.marked.read_untracked() == *marked;
        let Some((matches, _)) = self.fetched.get_value().filter(is_coming) else { return then(selected) };
        spawn_local(async move {
            let mut keys: HashSet<_> = selected.iter().map(|ticket| ticket.key.clone()).collect();
            selected.extend(matches.await.into_iter().flatten().filter(|ticket| keys.insert(ticket.key.clone())));
            if !self.fetched.is_disposed() {
                then(selected);
            }
        });
    }

    pub(super) fn add_matches(self) {
        self.marked.write().extend(self.matches.get_untracked());
    }

    pub fn clear(self) {
        self.marked.write().clear();
        self.matches.write().clear();
        self.anchor.set_value(None);
    }

    /// One listener serves every checkbox, and Shift with a click on a title.
    pub fn follow_clicks(self) {
        listen("click", move |event: MouseEvent| {
            let checkbox = hit(&event, ".row-check");
            let title = hit(&event, ".row-title").filter(|_| event.shift_key());
            let item = checkbox.as_ref().or(title.as_ref()).and_then(Item::holding);
            let Some(item) = item.filter(Item::is_selectable) else { return };
            if title.is_some() {
                event.prevent_default();
            }
            if event.shift_key() {
                self.extend_to(&item)
            } else {
                self.toggle(&item)
            }
            item.focus();
        });
    }
}
