//! Moves a card to another column, by dragging it or with Shift and an arrow key.

use baton_domain::tickets::{Status, TicketRow};
use baton_domain::views::Reach;
use leptos::ev::{DragEvent, KeyboardEvent};
use leptos::prelude::*;
use leptos::task::{spawn_local, tick};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

use super::extent::Extent;
use crate::tickets::editor::{Edit, Editor};
use crate::tickets::{Selection, use_selection};
use crate::ui::effect;
use crate::workspace::may_edit;

#[derive(Clone, Copy)]
pub struct Moving {
    /// False for those who may only look.
    pub allowed: bool,
    cards: Memo<Vec<TicketRow>>,
    columns: StoredValue<Vec<Status>>,
    extent: Extent,
    selection: Selection,
    /// The cards that `editor` edits.
    held: RwSignal<Vec<TicketRow>>,
    editor: Editor,
    /// The key of the card that is being dragged, and the column under it.
    dragged: RwSignal<Option<String>>,
    over: RwSignal<Option<Status>>,
    /// The key of the card that last had focus.
    followed: RwSignal<Option<String>>,
}

impl Moving {
    pub fn new(cards: Memo<Vec<TicketRow>>, columns: Vec<Status>, extent: Extent) -> Self {
        let held = RwSignal::default();
        let moving = Self {
            allowed: may_edit(),
            cards,
            columns: StoredValue::new(columns),
            extent,
            selection: use_selection(),
            held,
            editor: Editor::new(held.into()),
            dragged: RwSignal::default(),
            over: RwSignal::default(),
            followed: RwSignal::default(),
        };
        // In another column a card is another element, be it moved, moved back or refused.
        let place = Memo::new(move |_| moving.find(&moving.followed.get()?).map(|card| (card.key, card.status)));
        effect(move || place.get().into_iter().for_each(|(key, _)| spawn_local(refocus(key))));
        moving
    }

    pub fn is_dragging(self) -> bool {
        self.dragged.read().is_some()
    }

    pub fn is_over(self, status: Status) -> bool {
        self.over.get() == Some(status)
    }

    pub fn pick_up(self, event: &DragEvent) {
        self.dragged.set(key_at(event).filter(|_| self.allowed));
    }

    pub fn let_go(self) {
        self.dragged.set(None);
        self.over.set(None);
    }

    /// The browser lets a card drop only where this event is cancelled.
    pub fn hover(self, event: &DragEvent, status: Status) {
        let target = (self.is_dragging() && Status::PICKABLE.contains(&status)).then_some(status);
        if target.is_some() {
            event.prevent_default();
        }
        if self.over.get() != target {
            self.over.set(target);
        }
    }

    pub fn drop_on(self, event: &DragEvent, status: Status) {
        if let Some(card) = self.dragged.get().and_then(|key| self.find(&key)).filter(|_| self.is_over(status)) {
            event.prevent_default();
            self.put(if self.selection.has(&card.key) { self.selection.tickets() } else { vec![card] }, status);
        }
        self.let_go();
    }

    pub fn step(self, event: &KeyboardEvent) {
        let columns = self.columns.read_value();
        let onward: Vec<_> = match event.key().as_str() {
            _ if !self.allowed || !event.shift_key() || event.ctrl_key() || event.meta_key() || event.alt_key() => {
                return;
            }
            "ArrowRight" => columns.iter().copied().collect(),
            "ArrowLeft" => columns.iter().copied().rev().collect(),
            _ => return,
        };
        let Some(card) = key_at(event).and_then(|key| self.find(&key)) else { return };
        event.prevent_default();
        let mut beyond = onward.into_iter().skip_while(|&status| status != card.status).skip(1);
        if let Some(status) = beyond.find(|status| Status::PICKABLE.contains(status)) {
            self.follow(event);
            self.put(vec![card], status);
        }
    }

    pub fn follow(self, event: &Event) {
        self.followed.set(key_at(event));
    }

    pub fn stop_following(self) {
        self.followed.set(None);
    }

    fn find(self, key: &str) -> Option<TicketRow> {
        self.cards.read().iter().find(|card| card.key == key).cloned()
    }

    fn put(self, mut cards: Vec<TicketRow>, status: Status) {
        cards.retain(|card| self.find(&card.key).is_none_or(|shown| shown.status != status));
        if cards.is_empty() {
            return;
        }
        let ids: Vec<_> = cards.iter().map(|card| card.id).collect();
        self.held.set(cards);
        self.editor.apply(Edit::Status(status));
        self.extent.change(|reach| {
            reach.moved.retain(|other| !ids.contains(other));
            reach.moved.splice(..0, ids);
            reach.moved.truncate(Reach::MOST_MOVED);
        });
    }
}

fn key_at(event: &Event) -> Option<String> {
    event.target()?.dyn_ref::<Element>()?.closest(".card").ok()??.get_attribute("data-key")
}

/// Gives a card the focus that went with its last element, once the new one is drawn.
async fn refocus(key: String) {
    tick().await;
    let lost = document().active_element().is_none_or(|active| active.tag_name() == "BODY");
    if let (true, Ok(Some(link))) = (lost, document().query_selector(&format!(".card[data-key='{key}'] .row-title"))) {
        _ = link.unchecked_into::<HtmlElement>().focus();
    }
}
