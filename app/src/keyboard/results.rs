//! The way from the search field to its first match. It waits for the answer to what the field holds.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, HtmlInputElement};

use super::scope::{SEARCH_FIELD, step};
use crate::tickets::cursor::Item;
use crate::ui::dom::{self, find, listen};

/// A list of tickets says by this attribute which search it answers.
const ANSWERS: &str = "data-answers";

#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Focus,
    Open,
}

#[derive(Clone, Copy)]
pub struct Results(StoredValue<Option<Wish>>);

impl Results {
    pub fn new() -> Self {
        let results = Self(StoredValue::default());
        for name in ["input", "focusin"] {
            listen(name, move |_: Event| results.0.set_value(None));
        }
        dom::after_redraws(move || results.fulfil());
        results
    }

    pub fn go_to_first(self) {
        self.0.set_value(Some(Wish::Focus));
        self.fulfil();
    }

    /// For an Enter that was meant for the match, and came before it.
    pub fn open_when_there(self) {
        self.0.update_value(|wish| *wish = wish.and(Some(Wish::Open)));
    }

    fn fulfil(self) {
        let Some(wish) = self.0.try_get_value().flatten() else { return };
        let typed = find(SEARCH_FIELD).map(|field| field.unchecked_into::<HtmlInputElement>().value());
        let answered = find(&format!("[{ANSWERS}]")).and_then(|list| list.get_attribute(ANSWERS));
        if answered.zip(typed.as_ref()).is_some_and(|(answered, typed)| answered.trim() != typed.trim()) {
            return;
        }
        self.0.set_value(None);
        let Some(first) = Item::all().into_iter().find(|item| !item.is_context()) else { return };
        match first.title().filter(|_| wish == Wish::Open) {
            Some(title) => {
                first.focus();
                title.unchecked_ref::<HtmlElement>().click();
            }
            None if typed.is_some_and(|typed| typed.trim().is_empty()) => step(true),
            None => first.focus(),
        }
    }
}
