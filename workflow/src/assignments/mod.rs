//! Assignments, from their start to whatever follows their end.

mod chains;
mod ending;
mod loop_breaker;
mod oversight;
mod queue;
mod records;
mod reports;
mod returns;
mod starting;
mod tokens;
mod watch;

pub(crate) use starting::Work;
pub(crate) use tokens::RUN_TOKEN;
