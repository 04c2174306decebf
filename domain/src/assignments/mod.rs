//! Assignments: work given to an agent, with the limits that see to it that it is never dropped.

mod assignment;
mod briefing;
mod chain;
mod channel_event;
mod commands;
mod ending;
mod follow_up;
mod lifecycle;
mod loop_breaker;
mod rest;
mod review;
mod task;
mod timers;
mod tools;
mod waiting;
mod width;

pub use assignment::*;
pub use briefing::*;
pub use chain::*;
pub use channel_event::*;
pub use commands::*;
pub use ending::*;
pub use follow_up::*;
pub use lifecycle::*;
pub use loop_breaker::*;
pub use rest::*;
pub use review::*;
pub use task::*;
pub use timers::*;
pub use tools::*;
pub use waiting::*;
