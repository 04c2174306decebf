//! Edits one ticket or several alike, as one change with one undo.

use std::sync::Arc;

use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

pub use super::edit::Edit;
pub use super::edits::{Edits, use_edits};
use super::edits::{Since, Step};
use super::outcome::subject;
use crate::ui::ToastId;
use crate::workspace::{OpenWorkspace, use_workspace};

#[derive(Clone, Copy)]
pub struct Editor {
    saved: Signal<Vec<TicketRow>>,
    edits: Edits,
    workspace: OpenWorkspace,
    toasts: bool,
}

impl Editor {
    pub fn new(saved: Signal<Vec<TicketRow>>) -> Self {
        Self { saved, edits: use_edits(), workspace: use_workspace(), toasts: true }
    }

    /// For where an edit stays in sight and needs no toast. The undo key still takes it back.
    pub fn quiet(self) -> Self {
        Self { toasts: false, ..self }
    }

    /// The tickets, with the edits that are under way.
    pub fn tickets(self) -> Vec<TicketRow> {
        self.saved.read().iter().map(|saved| self.edits.over(saved)).collect()
    }

    pub fn all(self, holds: impl Fn(&TicketRow) -> bool) -> bool {
        self.tickets().iter().all(holds)
    }

    pub fn apply(self, edit: Edit) {
        self.apply_each(|_| edit.clone());
    }

    /// Applies an edit that depends on what the ticket holds.
    pub fn apply_each(self, edit: impl Fn(&TicketRow) -> Edit) {
        self.take(untrack(|| self.tickets()).into_iter().map(|ticket| Step { edit: edit(&ticket), ticket }).collect());
    }

    fn take(self, steps: Vec<Step>) {
        // The offer does not wait for the answer, or a quick Z would undo the change before this one.
        let (offer, toasts) = (self.offer_undo(steps.clone()), self.workspace.toasts);
        self.edits.send(
            self.workspace,
            steps,
            Since::LastSeen,
            Box::new(move |saved, refusals| {
                refusals.report(toasts, saved.len());
                if !refusals.is_empty() && offer.and_then(|offer| toasts.withdraw(offer)).is_some() {
                    self.offer_undo(saved);
                }
            }),
        );
    }

    /// Offers nothing if the steps change nothing.
    fn offer_undo(self, steps: Vec<Step>) -> Option<ToastId> {
        let change = steps.iter().find(|step| step.edit != step.edit.back_to(&step.ticket))?;
        let text = self.toasts.then(|| change.edit.report(&subject_of(&steps)));
        Some(self.workspace.toasts.offer_undo(text, Arc::new(move || self.undo(steps.clone()))))
    }

    fn undo(self, mut steps: Vec<Step>) {
        for Step { ticket, edit } in &mut steps {
            let back = edit.back_to(ticket);
            std::mem::replace(edit, back).show_on(ticket);
        }
        let toasts = self.workspace.toasts;
        self.edits.send(
            self.workspace,
            steps,
            Since::LastWritten,
            Box::new(move |saved, refusals| {
                refusals.report(toasts, saved.len());
                if let Some(first) = saved.first() {
                    toasts.done(format!("Restored the {} of {}.", first.edit.words().0, subject_of(&saved)));
                }
            }),
        );
    }
}

fn subject_of(steps: &[Step]) -> String {
    subject(steps.iter().map(|step| &step.ticket))
}
