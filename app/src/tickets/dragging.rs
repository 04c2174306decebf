//! Dragging rows onto another to put them under it, out to the top level, or between two to put them in that order.
//!
//! A row's link covers it and browsers drag links, so a row needs nothing of its own for this.

use baton_domain::tickets::{Side, TicketRow};
use leptos::ev::DragEvent;
use leptos::prelude::*;

use super::branches::move_under;
use super::cursor::Item;
use super::editor::{Edit, Editor};
use super::ordering::Ordering;
use super::selection::use_selection;
use crate::ui::dom::{find_all, find_in, hit, listen};
use crate::ui::use_toasts;

const ITEM: &str = ":is(.row, .card)[data-key]";
const TARGET: &str = ":is(.row, .card)[data-key], .top-level";
const MARK: &str = "data-drop-here";
/// Of a row's height, at its top and at its bottom.
const EDGE: f64 = 0.28;

enum Landing {
    TopLevel,
    Under(TicketRow),
    Beside(Side, TicketRow),
}

#[component]
pub fn RowDragging(ordering: Ordering) -> impl IntoView {
    let (selection, branches) = (use_selection(), expect_context());
    let dragged = RwSignal::new(Vec::<TicketRow>::new());
    let editor = Editor::new(dragged.into());
    let (toasts, undo_before) = (use_toasts(), StoredValue::new(None));
    let unmark = || find_all(&format!("[{MARK}]")).iter().for_each(|marked| _ = marked.remove_attribute(MARK));
    // Where the pointer is, and what a drop there does. A cycle is left for the server to refuse, which names it.
    let target = move |event: &DragEvent| {
        let (element, first) = (hit(event, TARGET)?, dragged.read().first()?.clone());
        let Some(item) = Item::holding(&element) else { return Some((element, Landing::TopLevel)) };
        let other = selection.ticket_of(&item).filter(|row| editor.all(|ticket| ticket.id != row.id))?;
        let landing = match side_at(&item, event).filter(|_| Ordering::shows_at(&item)) {
            // Between the rows of another list there is no place for it, and it was not meant to go under one.
            Some(side) => Landing::Beside(side, ordering.peer(&item, &first)?),
            None if item.is_card() => return None,
            None => Landing::Under(other),
        };
        Some((element, landing))
    };
    let end = move || {
        unmark();
        dragged.set(Vec::new());
    };

    listen("dragstart", move |event: DragEvent| {
        let Some(ticket) = hit(&event, ITEM).and_then(|row| selection.ticket_of(&Item(row))) else { return };
        undo_before.set_value(toasts.latest_undo());
        dragged.set(if selection.has(&ticket.key) { selection.tickets() } else { vec![ticket] });
    });
    listen("dragover", move |event: DragEvent| {
        unmark();
        if let Some((element, landing)) = target(&event) {
            event.prevent_default();
            let mark = match landing {
                Landing::Beside(Side::Before, _) => "before",
                Landing::Beside(Side::After, _) => "after",
                Landing::TopLevel | Landing::Under(_) => "",
            };
            _ = element.set_attribute(MARK, mark);
        }
    });
    listen("drop", move |event: DragEvent| {
        if let Some((_, landing)) = target(&event) {
            event.prevent_default();
            match landing {
                Landing::TopLevel => editor.apply(Edit::Parent(None)),
                Landing::Under(parent) => move_under(editor, branches, &parent),
                Landing::Beside(side, other) => {
                    // The column that a card is dropped in has heard of it first.
                    let of_column = toasts.latest_undo().filter(|&undo| Some(undo) != undo_before.get_value());
                    ordering.put(&dragged.read(), side, &other);
                    of_column.into_iter().for_each(|undo| toasts.join_undos(undo));
                }
            }
        }
        end();
    });
    listen("dragend", move |_: DragEvent| end());

    move || {
        let nested = dragged.read().iter().any(|ticket| ticket.parent.is_some()) && find_all(".board").is_empty();
        nested.then(|| view! { <div class="top-level">"Drop here to move to the top level"</div> })
    }
}

/// The edge that the pointer is at. Below an open branch's row are its sub-tickets, and no place beside it.
fn side_at(item: &Item, event: &DragEvent) -> Option<Side> {
    let bounds = item.0.get_bounding_client_rect();
    let (down, edge) =
        ((f64::from(event.client_y()) - bounds.top()) / bounds.height(), if item.is_card() { 0.5 } else { EDGE });
    match down < edge {
        true => Some(Side::Before),
        false => (down >= 1.0 - edge && find_in(&item.0, "[aria-expanded=true]").is_none()).then_some(Side::After),
    }
}
