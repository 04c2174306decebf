//! The audit trail: events, the hash chain that they form, how they read, their replay and their redaction.

mod chain;
mod event;
mod history;
mod kinds;
mod redaction;
mod redactor;
mod sentence;
mod verifier;

pub use chain::*;
pub use event::*;
pub use history::*;
pub use kinds::*;
pub use redaction::*;
pub use redactor::*;
pub use sentence::*;
pub use verifier::*;
