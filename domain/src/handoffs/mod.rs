//! Handoffs: delegations with a contract, which are complete only when their receipt has been verified.

mod chat;
mod commands;
mod contract;
mod deadline;
mod handoff;
mod protocol;

pub use chat::*;
pub use commands::*;
pub use contract::*;
pub use deadline::*;
pub use handoff::*;
pub use protocol::*;
