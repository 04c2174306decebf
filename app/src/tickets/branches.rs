//! Which branches of the tree the viewer has opened or closed, and how far. They stay so while the viewer visits a ticket.

use std::collections::{HashMap, HashSet};

use baton_domain::ids::TicketId;
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

use super::editor::{Edit, Editor};

#[derive(Clone, Copy, Default)]
pub struct OpenBranches {
    /// The flag in the key tells a branch of matches, which starts open, from a whole branch, which starts closed.
    pub(super) set: RwSignal<HashMap<(TicketId, bool), bool>>,
    /// The pages of sub-tickets that were asked for, each as its parent and its number from 0.
    pub(super) pages: RwSignal<HashSet<(TicketId, usize)>>,
    /// The settings of the view whose matches they are.
    view: StoredValue<String>,
}

impl OpenBranches {
    /// A branch that was closed over one view's matches does not hide another's.
    pub(super) fn show(self, view: String) {
        if std::mem::replace(&mut *self.view.write_value(), view.clone()) != view {
            self.set.write_untracked().retain(|&(_, of_matches), _| !of_matches);
        }
    }
}

/// Opens the parent's branch too, so that the tickets stay in sight.
pub fn move_under(editor: Editor, branches: OpenBranches, parent: &TicketRow) {
    editor.apply(Edit::Parent(Some(parent.key.clone())));
    branches.set.write().extend([((parent.id, false), true), ((parent.id, true), true)]);
}
