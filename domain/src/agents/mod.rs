//! Agents: how each takes work, how one joins, and the workspace's settings for all of them.

mod agent;
mod joining;
mod policy;

pub use agent::*;
pub use joining::*;
pub use policy::*;
