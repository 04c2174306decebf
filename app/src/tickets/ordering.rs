//! Moving tickets in the manual order. A list that follows it has `data-order`: `rank`, or `priority` if it does so only
//! within each priority.

use baton_domain::tickets::{Beside, RankTicket, Side, TicketRow};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::cursor::Item;
use super::outcome::subject;
use super::selection::{Selection, use_selection};
use crate::ui::ToastId;
use crate::ui::dom::{around, find_in};
use crate::workspace::{Batch, OpenWorkspace, use_workspace};

/// For so long a further key counts from where the last one sent the ticket, which the list may not show yet.
const CATCHING_UP_MS: f64 = 1500.0;

#[derive(Clone, Copy)]
pub struct Ordering {
    workspace: OpenWorkspace,
    selection: Selection,
    /// The key of the ticket last moved by key, its place among its peers, when, and that move's undo.
    last: StoredValue<(String, usize, f64, Option<ToastId>)>,
}

impl Ordering {
    pub fn new() -> Self {
        Self { workspace: use_workspace(), selection: use_selection(), last: StoredValue::default() }
    }

    /// Whether the item's list is in the manual order.
    pub fn shows_at(item: &Item) -> bool {
        around(&item.0, "[data-order]").is_some()
    }

    /// The item's ticket, if putting `ticket` beside it would show. A card can come from any column.
    pub fn peer(self, item: &Item, ticket: &TicketRow) -> Option<TicketRow> {
        let (order, other) =
            (around(&item.0, "[data-order]")?.get_attribute("data-order")?, self.selection.ticket_of(item)?);
        let is_near =
            item.is_card() || find_in(&item.list()?, &format!(":scope > li > [data-key='{}']", ticket.key)).is_some();
        (is_near && other.id != ticket.id && (order == "rank" || other.priority == ticket.priority)).then_some(other)
    }

    /// Moves the item so many places down, or as far as it can go.
    pub fn step(self, item: &Item, places: isize) {
        let Some(ticket) = self.selection.ticket_of(item) else { return };
        if !Self::shows_at(item) {
            return self.workspace.toasts.done("To put tickets in your own order, sort by Manual order.");
        }
        let (mut peers, mut place, now) = (Vec::new(), 0, js_sys::Date::now());
        for other in Item::all().iter().filter(|other| other.list() == item.list()) {
            place = if other == item { peers.len() } else { place };
            peers.extend(self.peer(other, &ticket));
        }
        let ((moved, sent_to, at, undo), key, toasts) =
            (self.last.get_value(), ticket.key.clone(), self.workspace.toasts);
        let is_catching_up = moved == key && now - at < CATCHING_UP_MS && undo == toasts.latest_undo();
        let from = if is_catching_up { sent_to.min(peers.len()) } else { place };
        let to = from.saturating_add_signed(places).min(peers.len());
        if to < from {
            self.put(&[ticket], Side::Before, &peers[to]);
        } else if to > from {
            self.put(&[ticket], Side::After, &peers[to - 1]);
        }
        self.last.set_value((key, to, now, toasts.latest_undo()));
    }

    pub fn put(self, tickets: &[TicketRow], side: Side, other: &TicketRow) {
        let Some((first, rest)) = tickets.split_first() else { return };
        let (beside, along) = (Beside::new(side, other.id.into()), rest.iter().map(|it| it.id.into()).collect());
        let order = RankTicket { ticket: first.id.into(), beside, along }.into();
        let (Batch { answers, undo }, toasts) =
            (self.workspace.run_all(1, Box::new(|| vec![order])), self.workspace.toasts);
        let side = if side == Side::Before { "before" } else { "after" };
        toasts.announce(undo, &format!("Put {} {side} {}.", subject(tickets.iter()), other.key));
        spawn_local(async move {
            if let Some(Err(failure)) = answers.await.pop() {
                toasts.withdraw(undo);
                toasts.failed(failure);
            }
        });
    }
}
