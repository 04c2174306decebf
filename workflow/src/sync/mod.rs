//! The stored side of sync. The requests to other trackers are made outside this crate, between its commands.

mod connections;
mod credentials;
mod outbox;
mod refresh;
mod schedule;
mod ties;

pub(crate) use credentials::Vault;
pub use outbox::Outgoing;
pub use schedule::{Lease, Setback};
