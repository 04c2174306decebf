//! Assignments: the panel, the run log, and the cards and controls that other pages show.

mod actions;
mod card;
mod dispatch;
mod door;
mod panel;
mod review;
mod run_facts;
mod run_log;

pub use actions::{AcceptButton, AnswerButtons, BesideItsHandoff, CancelButton, start_button};
pub use card::{Card, cards, run_badge, status_badge};
pub use dispatch::{DispatchButton, TicketAssignments, both_ways, dispatcher};
pub use panel::AssignmentsPage;
pub use review::{ReviewButtons, ReviewPanel, UnderReview};
pub use run_log::RunLogPage;
