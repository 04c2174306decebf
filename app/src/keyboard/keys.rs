//! Turns key presses into actions, except where they mean something else: in a field, a dialog or an input method.

use std::cell::Cell;

use leptos::ev::KeyboardEvent;
use web_sys::Element;

use super::actions::actions;
use super::results::Results;
use super::scope::{SEARCH_FIELD, Scope, on_ticket_page};
use crate::tickets::cursor::Item;
use crate::ui::dom::{self, around, find, listen};
use crate::ui::submit_on_ctrl_enter;

/// The first key of the shortcuts that take two.
const LEADER: &str = "G";
const LEADER_LASTS_MS: f64 = 2000.0;
const PALETTE: &str = "Ctrl+K";

pub fn follow(scope: Scope) {
    let (leader_at, results) = (Cell::new(None), Results::new());
    listen("keydown", move |event: KeyboardEvent| {
        let (Some(chord), Some(target)) = (chord(&event), dom::hit(&event, "*")) else { return };
        let led = leader_at.take().is_some_and(|at| event.time_stamp() - at < LEADER_LASTS_MS);
        match chord.as_str() {
            "Ctrl+Enter" => submit_on_ctrl_enter(event),
            _ if find("dialog[open]").is_some() => {}
            PALETTE => press(scope, &event, PALETTE),
            // A dialog that has just closed keeps the focus until the next frame.
            _ if around(&target, "dialog").is_some() => press(scope, &event, &chord),
            _ if dom::is_field(&target) => leave_field(&event, &chord, &target, results),
            // A menu closes itself, and a form that is being filled in is not to be left by accident.
            "Esc" if around(&target, "details.menu, form").is_some() => {}
            // A ticket's page is for reading, so these scroll it and select its text.
            "↓" | "↑" | "Ctrl+A" if on_ticket_page() && Item::focused().is_none() => {}
            _ if led => press(scope, &event, &format!("{LEADER} {chord}")),
            LEADER => leader_at.set(Some(event.time_stamp())),
            _ => press(scope, &event, &chord),
        }
    });
}

fn press(scope: Scope, event: &KeyboardEvent, shortcut: &str) {
    if let Some(action) = actions(scope).find(|action| action.shortcuts.contains(&shortcut) && action.applies(scope)) {
        event.prevent_default();
        if !event.repeat() || action.repeats() {
            action.run(scope);
        }
    }
}

/// Esc steps out of a field and keeps its text. From the search field, the down arrow goes on to the results.
fn leave_field(event: &KeyboardEvent, chord: &str, field: &Element, results: Results) {
    match (chord, around(field, "form").and_then(|form| form.parent_element())) {
        ("Esc", Some(outside)) => dom::focus(&outside),
        ("↓", _) if around(field, SEARCH_FIELD).is_some() => results.go_to_first(),
        ("Enter", _) => return results.open_when_there(),
        _ => return,
    }
    event.prevent_default();
}

/// The press as the table writes it, unless it is spoken for.
fn chord(event: &KeyboardEvent) -> Option<String> {
    // Autofill sends a `keydown` that is no key.
    wasm_bindgen::JsCast::dyn_ref::<KeyboardEvent>(event)?;
    // On some layouts AltGr, which Windows reports as Ctrl and Alt, is how `/` and `?` are typed.
    let alt_graph = event.get_modifier_state("AltGraph");
    if event.default_prevented() || dom::composing(event) || event.alt_key() && !alt_graph {
        return None;
    }
    let control = (event.ctrl_key() || event.meta_key()) && !alt_graph;
    Some(spell(&event.key(), &event.code(), control, event.shift_key()))
}

fn spell(key: &str, code: &str, control: bool, shift: bool) -> String {
    let name = match key {
        "ArrowDown" => "↓",
        "ArrowUp" => "↑",
        "ArrowLeft" => "←",
        "ArrowRight" => "→",
        "Escape" => "Esc",
        // A layout without Latin letters goes by where the key is.
        _ if !key.is_ascii() => code.strip_prefix("Key").unwrap_or(key),
        _ => key,
    };
    // Shift is part of typing a sign such as `?`.
    let shift = shift && !name.starts_with(|first: char| first.is_ascii_punctuation());
    let name = if name.len() == 1 { name.to_ascii_uppercase() } else { name.to_owned() };
    format!("{}{}{name}", if control { "Ctrl+" } else { "" }, if shift { "Shift+" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::spell;

    #[test]
    fn a_press_is_spelled_alike_on_any_layout() {
        let table = [
            (("j", "KeyJ", false, false), "J"),
            (("J", "KeyJ", false, false), "J"),
            (("о", "KeyJ", false, false), "J"),
            (("j", "KeyC", false, false), "J"),
            (("X", "KeyX", false, true), "Shift+X"),
            (("/", "Digit7", false, true), "/"),
            (("k", "KeyK", true, false), "Ctrl+K"),
            (("ArrowDown", "ArrowDown", false, true), "Shift+↓"),
        ];
        for ((key, code, control, shift), expected) in table {
            assert_eq!(spell(key, code, control, shift), expected);
        }
    }
}
