//! The audit trail: events, the hash chain that they form, and how they read as sentences.

mod chain;
mod event;
mod kinds;
mod sentence;

pub use chain::*;
pub use event::*;
pub use kinds::*;
pub use sentence::*;
