//! Dragging rows onto another to put them under it, or out to the top level.
//!
//! A row's link covers it and browsers drag links, so a row needs nothing of its own for this.

use baton_domain::tickets::TicketRow;
use leptos::ev::DragEvent;
use leptos::prelude::*;

use super::branches::move_under;
use super::cursor::Item;
use super::editor::{Edit, Editor};
use super::selection::use_selection;
use crate::ui::dom::{find_all, hit, listen};

const ROW: &str = ".row[data-key]";
const TARGET: &str = ".row[data-key], .top-level";
const MARK: &str = "data-drop-here";

#[component]
pub fn RowDragging() -> impl IntoView {
    let (selection, branches) = (use_selection(), expect_context());
    let dragged = RwSignal::new(Vec::<TicketRow>::new());
    let editor = Editor::new(dragged.into());
    let unmark = || find_all(&format!("[{MARK}]")).iter().for_each(|marked| _ = marked.remove_attribute(MARK));
    // Where the pointer is, and the ticket there. A cycle is left for the server to refuse, which names it.
    let target = move |event: &DragEvent| {
        let element = hit(event, TARGET).filter(|_| !dragged.read().is_empty())?;
        let parent = match Item::holding(&element) {
            Some(row) => Some(selection.ticket_of(&row).filter(|row| editor.all(|ticket| ticket.id != row.id))?),
            None => None,
        };
        Some((element, parent))
    };
    let end = move || {
        unmark();
        dragged.set(Vec::new());
    };

    listen("dragstart", move |event: DragEvent| {
        let Some(ticket) = hit(&event, ROW).and_then(|row| selection.ticket_of(&Item(row))) else { return };
        dragged.set(if selection.has(&ticket.key) { selection.tickets() } else { vec![ticket] });
    });
    listen("dragover", move |event: DragEvent| {
        unmark();
        if let Some((element, _)) = target(&event) {
            event.prevent_default();
            _ = element.set_attribute(MARK, "");
        }
    });
    listen("drop", move |event: DragEvent| {
        if let Some((_, parent)) = target(&event) {
            event.prevent_default();
            match parent {
                Some(parent) => move_under(editor, branches, &parent),
                None => editor.apply(Edit::Parent(None)),
            }
        }
        end();
    });
    listen("dragend", move |_: DragEvent| end());

    move || {
        let nested = dragged.read().iter().any(|ticket| ticket.parent.is_some());
        nested.then(|| view! { <div class="top-level">"Drop here to move to the top level"</div> })
    }
}
