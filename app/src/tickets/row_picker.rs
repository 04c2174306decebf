//! The one picker that all rows share, so that a row costs no state of its own.

use baton_domain::tickets::TicketRow;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use web_sys::Element;

use super::editor::Editor;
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
    let RowPicker(opened) = expect_context();
    move || {
        let Opened { beside, tickets, offer } = opened.get()?;
        let choices = offer(Editor::new(Signal::stored(tickets)));
        Some(view! { <Panel beside=beside.take() closed=Callback::new(move |()| opened.set(None)) choices /> })
    }
}
