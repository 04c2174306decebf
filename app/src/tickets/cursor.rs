//! The row or card that has focus, and the moves from it.
//!
//! The document is the one record of which tickets show and in what order, so every layout moves in the same way.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::ui::dom::{self, around, find, find_all, find_in};

const ITEM: &str = ":is(.row, .card[data-key], .inbox-item)";

/// A row or a card.
#[derive(Clone, PartialEq)]
pub struct Item(pub Element);

impl Item {
    /// In the order of the page.
    pub fn all() -> Vec<Self> {
        let shown = format!("main {ITEM}:has(.row-title):not([hidden] *, details:not([open]) *)");
        find_all(&shown).into_iter().map(Self).collect()
    }

    pub fn holding(element: &Element) -> Option<Self> {
        around(element, ITEM).map(Self)
    }

    pub fn focused() -> Option<Self> {
        Self::holding(&document().active_element()?)
    }

    pub fn with_key(key: &str) -> Option<Self> {
        find(&format!("main {ITEM}[data-key='{key}']")).map(Self)
    }

    /// Rows of other things than tickets have none.
    pub fn key(&self) -> Option<String> {
        self.0.get_attribute("data-key")
    }

    /// How many are above it in its list or column.
    pub fn depth(&self) -> usize {
        let column = |item: &Self| around(&item.0, ".column");
        Self::all().iter().take_while(|item| *item != self).filter(|item| column(item) == column(self)).count()
    }

    /// Whether it shows only because something below it matches.
    pub fn is_context(&self) -> bool {
        self.0.class_list().contains("context")
    }

    pub fn is_card(&self) -> bool {
        self.0.class_list().contains("card")
    }

    /// The list, branch or column that it is in.
    pub fn list(&self) -> Option<Element> {
        around(&self.0, "ul")
    }

    pub fn is_selectable(&self) -> bool {
        find_in(&self.0, ".row-check").is_some()
    }

    /// The button of the focused item that has this class.
    pub fn button(class: &str) -> Option<HtmlElement> {
        find_in(&Self::focused()?.0, &format!("button.{class}")).map(JsCast::unchecked_into)
    }

    pub fn title(&self) -> Option<Element> {
        find_in(&self.0, ".row-title")
    }

    pub fn focus(&self) {
        if let Some(title) = self.title() {
            dom::focus(&title);
            dom::reveal(&self.0);
        }
    }

    /// The item after or before the focused one. With none focused, the first that is not scrolled past.
    pub fn next(forward: bool) -> Option<Self> {
        let (mut all, focused) = (Self::all(), Self::focused());
        let index = match all.iter().position(|item| Some(item) == focused.as_ref()) {
            Some(index) => index.checked_add_signed(if forward { 1 } else { -1 })?,
            None => all.iter().position(|item| item.0.get_bounding_client_rect().top() >= 0.0)?,
        };
        (index < all.len()).then(|| all.swap_remove(index))
    }

    /// Opens or closes a branch, or else goes into it or out of it. A card gives way to the one beside it.
    pub fn go_sideways(&self, right: bool) {
        let arrow = find_in(&self.0, if right { "[aria-expanded=false]" } else { "[aria-expanded=true]" });
        if let Some(arrow) = arrow {
            return arrow.unchecked_ref::<HtmlElement>().click();
        }
        let next = if self.is_card() { self.beside(right) } else { self.relative(right) };
        if let Some(next) = next {
            next.focus();
        }
    }

    /// The first child, or the parent.
    fn relative(&self, child: bool) -> Option<Self> {
        let branch = self.0.parent_element()?;
        match child {
            true => find_in(&branch, ":scope > ul .row"),
            false => find_in(&around(&branch.parent_element()?, "li")?, ":scope > .row"),
        }
        .map(Self)
    }

    /// The nearest card of the next column that has any.
    fn beside(&self, right: bool) -> Option<Self> {
        let corner = |item: &Self| {
            let edges = item.0.get_bounding_client_rect();
            (edges.left() as i32, edges.top() as i32)
        };
        let (x, y) = corner(self);
        let placed = Self::all().into_iter().map(|item| (corner(&item), item));
        let beyond = placed.filter(|((left, _), _)| if right { *left > x } else { *left < x });
        beyond.min_by_key(|((left, top), _)| (left.abs_diff(x), top.abs_diff(y))).map(|(_, item)| item)
    }
}
