//! Assignments, from their start to whatever follows their end.

mod briefing;
mod chains;
mod ending;
mod follow_ups;
mod loop_breaker;
mod obstacles;
mod oversight;
mod queue;
mod records;
mod reports;
mod rest;
mod returns;
mod review;
mod starting;
mod tokens;
mod waiting;
mod watch;

pub(crate) use starting::Work;
pub(crate) use tokens::RUN_TOKEN;
