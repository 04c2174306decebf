//! Working without a mouse. One table of actions feeds the keys, the selection bar, the palette and the list of keys.

mod actions;
mod focus;
mod help;
mod keys;
mod palette;
mod results;
mod scope;
mod selection_bar;

use leptos::prelude::*;
pub use palette::PaletteButton;

use self::scope::Scope;
use crate::tickets::{QuickCreate, QuickCreateDialog, RowDragging, Selection};

pub fn provide_keyboard() {
    provide_context(Selection::default());
    provide_context(QuickCreate::default());
    provide_context(scope::Palette::default());
}

/// Listens to the whole page, and draws what the keys open. It needs the frame.
#[component]
pub fn Keyboard() -> impl IntoView {
    let scope = Scope::new();
    keys::follow(scope);
    focus::keep();
    scope.selection.follow_clicks();
    view! {
        <selection_bar::SelectionBar scope />
        <palette::OpenPalette scope />
        <help::Help scope />
        <QuickCreateDialog />
        <RowDragging ordering=scope.ordering />
    }
}
