//! Keeps focus from being lost. When the focused element goes, a browser drops focus to the start of the document;
//! this puts it on the nearest thing that is left.

use std::cell::RefCell;
use std::collections::HashMap;
use std::iter::successors;
use std::rc::Rc;

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use web_sys::{Element, Event};

use crate::tickets::cursor::Item;
use crate::ui::dom::{self, around, find, hit, listen};

/// What focus only visits, and comes back from.
const PASSING: &str = "dialog, .toasts, .selection-bar";
const OUT_OF_SIGHT: &str = "dialog:not([open]), [hidden]";

#[derive(Default)]
struct Keeper {
    /// The element that last had focus, and then its ancestors.
    lineage: Vec<Element>,
    /// If that was in a row: the row, those after it, and then those before it from the nearest.
    rows: Vec<Item>,
    /// For each path, the key of the row that it was left from.
    left_from: HashMap<String, String>,
    /// The row to return to, once the page has drawn it.
    awaited: Option<String>,
}

pub fn keep() {
    // Moving focus fires `focusin` at once, so the keeper is never borrowed while that happens.
    let (keeper, path) = (Rc::new(RefCell::new(Keeper::default())), use_location().pathname);
    // Safari gives no focus to a clicked link, and a click on nothing gives focus up on purpose.
    for name in ["focusin", "pointerup"] {
        let keeper = keeper.clone();
        listen(name, move |event: Event| {
            let element = hit(&event, ".row-title").or_else(focused);
            if element.as_ref().is_none_or(|element| around(element, PASSING).is_none()) {
                keeper.borrow_mut().note(element);
            }
        });
    }

    let redrawn = keeper.clone();
    dom::after_redraws(move || {
        let awaited = redrawn.borrow().awaited.as_deref().and_then(Item::with_key);
        if let Some(row) = awaited {
            return row.focus();
        }
        let refuge = is_lost().then(|| redrawn.borrow().refuge()).flatten();
        refuge.iter().for_each(dom::focus);
    });

    let navigated = move |to: &String, from: Option<&String>, _: Option<()>| {
        let row = keeper.borrow().rows.first().and_then(Item::key);
        // A tab, or any other link that is also on the next page, keeps the focus.
        if row.is_some() || focused().is_none_or(|element| around(&element, "main").is_none()) {
            find("main").iter().for_each(dom::focus);
        }
        let mut keeper = keeper.borrow_mut();
        keeper.left_from.extend(from.cloned().zip(row));
        keeper.awaited = keeper.left_from.remove(to);
    };
    Effect::watch(move || path.get(), navigated, false);
}

fn focused() -> Option<Element> {
    document().active_element().filter(|element| element.tag_name() != "BODY")
}

fn is_lost() -> bool {
    focused().is_none_or(|element| around(&element, OUT_OF_SIGHT).is_some()) && find("dialog[open]").is_none()
}

impl Keeper {
    fn note(&mut self, element: Option<Element>) {
        self.awaited = None;
        self.rows = element.as_ref().and_then(Item::holding).map(outwards_from).unwrap_or_default();
        self.lineage = successors(element, |element| element.parent_element()).collect();
    }

    fn refuge(&self) -> Option<Element> {
        let shows = |element: &Element| element.is_connected() && around(element, OUT_OF_SIGHT).is_none();
        let last = self.lineage.first()?;
        if shows(last) {
            // It was moved, or it is disabled for a moment. But a field is also left by closing a phone's keyboard.
            return Some(last.clone()).filter(|last| !dom::is_field(last) && !last.has_attribute("disabled"));
        }
        let redrawn = |row: &Item| if shows(&row.0) { Some(row.clone()) } else { Item::with_key(&row.key()?) };
        let row = self.rows.iter().find_map(|row| redrawn(row)?.title());
        row.or_else(|| self.lineage.iter().find(|element| shows(element)).cloned())
    }
}

fn outwards_from(row: Item) -> Vec<Item> {
    let mut before = Item::all();
    let mut rows = before.split_off(before.iter().position(|other| *other == row).unwrap_or(0));
    rows.extend(before.into_iter().rev());
    rows
}
