//! Webhooks: events sent to an address, at least once.

mod delivery;
mod payload;
mod webhook;

pub use delivery::*;
pub use payload::*;
pub use webhook::*;
