//! Assignments: the panel, the run log, and the cards and controls that other pages show.

mod actions;
mod card;
mod dispatch;
mod panel;
mod run_facts;
mod run_log;

pub use actions::{AcceptButton, CancelButton, ResolveButton};
#[cfg(feature = "ssr")]
pub use card::abridged;
pub use card::{cards, status_badge};
pub use dispatch::{DispatchButton, TicketAssignments, dispatcher};
pub use panel::AssignmentsPage;
pub use run_log::RunLogPage;
