//! The event log: appending to its chain, and reading it back.

mod append;
mod trail;

pub(crate) use append::Entry;
pub(crate) use trail::RECORD;
