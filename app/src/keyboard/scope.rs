//! What actions act on, and the few that are more than a line of the table.

use baton_domain::members::Role;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use crate::tickets::cursor::Item;
use crate::tickets::{Offer, Ordering, QuickCreate, RowPicker, Selection, use_selection};
use crate::ui::dom::{find, find_in};
use crate::ui::{dom, effect};
use crate::workspace::{OpenWorkspace, use_frame, use_workspace};

pub const SEARCH_FIELD: &str = "input[name=q]";

/// Whether the command palette is open.
#[derive(Clone, Copy, Default)]
pub struct Palette(pub RwSignal<bool>);

impl Palette {
    pub fn open(self) {
        self.0.set(true);
    }
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub workspace: OpenWorkspace,
    pub selection: Selection,
    pub ordering: Ordering,
    pub create: QuickCreate,
    pub palette: Palette,
    pub help: RwSignal<bool>,
    pub role: Role,
    picker: RowPicker,
    /// The last page that was not a ticket's, with its filters.
    came_from: StoredValue<String>,
}

impl Scope {
    pub fn new() -> Self {
        let (workspace, location) = (use_workspace(), use_location());
        let came_from = StoredValue::new("tickets".to_owned());
        effect(move || {
            let (path, search) = (location.pathname.get(), location.search.get());
            if let Some(page) = path.strip_prefix(&workspace.url("")).filter(|page| !page.starts_with("tickets/")) {
                came_from.set_value(if search.is_empty() { page.to_owned() } else { format!("{page}?{search}") });
            }
        });
        Self {
            workspace,
            selection: use_selection(),
            ordering: Ordering::new(),
            create: expect_context(),
            palette: expect_context(),
            help: RwSignal::new(false),
            role: use_frame().read_untracked().role,
            picker: expect_context(),
            came_from,
        }
    }

    /// Opens a picker for the targets, beside their own button for the property if they have one.
    pub fn pick(self, property: &str, offer: Offer) {
        let Some((tickets, place)) = self.selection.targets() else { return };
        let button = find_in(&place, &format!("button[aria-label*='{property}' i]"));
        let beside = button.or_else(|| find_in(&place, ".row-title")).unwrap_or(place);
        dom::reveal(&beside);
        self.picker.open(beside, tickets, offer);
    }

    /// The page's own search if it has one, or else the palette's.
    pub fn search(self) {
        let Some(field) = find(SEARCH_FIELD) else { return self.palette.open() };
        dom::focus(&field);
        dom::reveal(&field);
        field.unchecked_ref::<HtmlInputElement>().select();
    }

    pub fn back_out(self) {
        if !self.selection.keys().is_empty() {
            self.selection.clear();
        } else if on_ticket_page() {
            self.workspace.go_to(&self.came_from.get_value());
        }
    }

    pub fn open_latest(self) {
        if let Some(key) = self.create.latest() {
            self.workspace.go_to(&format!("tickets/{key}"));
        }
    }
}

pub fn on_ticket_page() -> bool {
    find("article.ticket").is_some()
}

pub fn step(forward: bool) {
    if let Some(item) = Item::next(forward) {
        item.focus();
    }
}
