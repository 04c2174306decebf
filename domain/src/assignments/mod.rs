//! Assignments: work given to an agent, with the limits that see to it that it is never dropped.

mod assignment;
mod briefing;
mod chain;
mod channel_event;
mod commands;
mod ending;
mod lifecycle;
mod loop_breaker;
mod timers;
mod tools;

pub use assignment::*;
pub use briefing::*;
pub use chain::*;
pub use channel_event::*;
pub use commands::*;
pub use ending::*;
pub use lifecycle::*;
pub use loop_breaker::*;
pub use timers::*;
pub use tools::*;
