//! Edits one ticket or several alike, as one change with one undo.

use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

use super::Selection;
pub use super::edit::Edit;
use super::edits::Step;
pub use super::edits::{Edits, use_edits};
use super::outcome::subject;

use crate::workspace::{OpenWorkspace, use_workspace};

#[derive(Clone, Copy)]
pub struct Editor {
    saved: Signal<Vec<TicketRow>>,
    edits: Edits,
    workspace: OpenWorkspace,
    toasts: bool,
    /// The one that its tickets are, if any.
    selection: Option<Selection>,
}

impl Editor {
    pub fn new(saved: Signal<Vec<TicketRow>>) -> Self {
        Self { saved, edits: use_edits(), workspace: use_workspace(), toasts: true, selection: None }
    }

    /// For where an edit stays in sight and needs no toast. The undo key still takes it back.
    pub fn quiet(self) -> Self {
        Self { toasts: false, ..self }
    }

    pub(super) fn for_selection(self, selection: Option<Selection>) -> Self {
        Self { selection, ..self }
    }

    /// The tickets, with the edits that are under way.
    pub fn tickets(self) -> Vec<TicketRow> {
        self.saved.read().iter().map(|saved| self.edits.over(saved)).collect()
    }

    pub fn all(self, holds: impl Fn(&TicketRow) -> bool) -> bool {
        self.tickets().iter().all(holds)
    }

    pub fn apply(self, edit: Edit) {
        self.apply_each(move |_| edit.clone());
    }

    /// Applies an edit that depends on what the ticket holds.
    pub fn apply_each(self, edit: impl Fn(&TicketRow) -> Edit + 'static) {
        let apply = move |saved: Vec<TicketRow>| {
            let shown = saved.iter().map(|saved| untrack(|| self.edits.over(saved)));
            self.take(shown.map(|ticket| Step { edit: edit(&ticket), ticket }).collect());
        };
        match self.selection {
            Some(selection) => selection.once_whole(self.saved.get_untracked(), Box::new(apply)),
            None => apply(self.saved.get_untracked()),
        }
    }

    fn take(self, steps: Vec<Step>) {
        let toasts = self.workspace.toasts;
        let announce =
            move |undo, steps: &[Step]| match steps.iter().find(|step| step.edit != step.edit.back_to(&step.ticket)) {
                Some(change) if self.toasts => toasts.announce(undo, &change.edit.report(&subject_of(steps))),
                Some(_) => {}
                None => _ = toasts.withdraw(undo),
            };
        let answered = move |undo, saved: Vec<Step>, refusals: super::outcome::Refusals| {
            refusals.report(toasts, saved.len());
            if !refusals.is_empty() {
                announce(undo, &saved);
            }
        };
        announce(self.edits.send(self.workspace, steps.clone(), Box::new(answered)), &steps);
    }
}

fn subject_of(steps: &[Step]) -> String {
    subject(steps.iter().map(|step| &step.ticket))
}
