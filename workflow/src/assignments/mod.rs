//! Assignments, from their start to whatever follows their end.

mod chains;
mod ending;
mod loop_breaker;
mod oversight;
mod records;
mod reports;
mod starting;
mod watch;

pub(crate) use starting::Work;
