//! Which branches of the tree the viewer has opened or closed. They stay so while the viewer visits a ticket.

use std::collections::HashMap;

use baton_domain::ids::TicketId;
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

use super::editor::{Edit, Editor};

/// The flag in the key tells a branch of matches, which starts open, from a whole branch, which starts closed.
#[derive(Clone, Copy, Default)]
pub struct OpenBranches(pub(super) RwSignal<HashMap<(TicketId, bool), bool>>);

/// Opens the parent's branch too, so that the tickets stay in sight.
pub fn move_under(editor: Editor, branches: OpenBranches, parent: &TicketRow) {
    editor.apply(Edit::Parent(Some(parent.key.clone())));
    branches.0.write().extend([((parent.id, false), true), ((parent.id, true), true)]);
}
