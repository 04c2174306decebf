//! A shortcut, drawn as the keys to press.

use leptos::prelude::*;

/// `shortcut` joins keys that are held together with `+`, and keys that follow each other with a space. It depends on
/// the viewer's machine, so it is only for what the client alone draws.
pub fn keycaps(shortcut: &'static str) -> AnyView {
    let apple = window().navigator().platform().is_ok_and(|name| name.starts_with("Mac") || name.starts_with("iP"));
    let mut parts = Vec::new();
    for chord in shortcut.split(' ') {
        if !parts.is_empty() {
            parts.push(" then ".into_any());
        }
        let keys = chord.split('+').map(|key| if apple && key == "Ctrl" { "⌘" } else { key });
        parts.extend(keys.map(|key| view! { <kbd>{key}</kbd> }.into_any()));
    }
    view! { <span class="keycaps">{parts}</span> }.into_any()
}
