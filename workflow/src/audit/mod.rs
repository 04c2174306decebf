//! The event log: appending to its chain, reading it back, and redacting it.

mod append;
mod export;
mod filter;
mod history;
mod redaction;
mod trail;

pub(crate) use append::{Entry, new_salt};
pub(crate) use filter::changes_any;
pub(crate) use trail::RECORD;
