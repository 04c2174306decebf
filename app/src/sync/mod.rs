//! Other trackers: their connections in Settings, and what a synced ticket shows.

mod connections;
mod forms;
mod ticket;

pub use connections::ConnectionsPage;
pub use ticket::{Syncing, TicketSync, sharing};
