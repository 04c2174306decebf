//! The stored side of sync. The requests to other trackers are made outside this crate, between its commands.

mod connections;
mod outbox;
mod refresh;
mod schedule;
mod ties;

pub use outbox::{Outgoing, OutgoingComment};
pub use schedule::{Lease, Setback};
