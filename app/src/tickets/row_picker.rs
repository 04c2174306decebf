//! The one picker that all rows share, so that a row costs no state of its own.

use baton_domain::tickets::TicketRow;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use web_sys::Element;

use super::editor::Editor;
use super::use_selection;
use crate::ui::{Choices, Panel};

/// What a picker offers for the tickets of an editor: one of the functions in [`super::pickers`].
pub type Offer = fn(Editor) -> Choices;

#[derive(Clone, Copy, Default)]
pub struct RowPicker(RwSignal<Option<Opened>>);

#[derive(Clone)]
struct Opened {
    beside: SendWrapper<Element>,
    tickets: Vec<TicketRow>,
    offer: Offer,
}

impl RowPicker {
    pub fn open(self, beside: Element, tickets: Vec<TicketRow>, offer: Offer) {
        self.0.set(Some(Opened { beside: SendWrapper::new(beside), tickets, offer }));
    }
}

#[component]
pub fn OpenRowPicker() -> impl IntoView {
    let (RowPicker(opened), selection) = (expect_context(), use_selection());
    move || {
        let Opened { beside, tickets, offer } = opened.get()?;
        // Select all may still be fetching the matches that are not loaded.
        let is_for_selection = beside.closest(".selection-bar").is_ok_and(|bar| bar.is_some());
        let tickets = Memo::new(move |before: Option<&Vec<_>>| {
            let (before, selected) = (before.unwrap_or(&tickets), selection.tickets());
            if is_for_selection && selected.len() > before.len() { selected } else { before.clone() }
        });
        let choices = offer(Editor::new(tickets.into()).for_selection(is_for_selection.then_some(selection)));
        Some(view! { <Panel beside=beside.take() closed=Callback::new(move |()| opened.set(None)) choices /> })
    }
}
