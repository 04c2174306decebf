//! Agents: their profiles, how they join, the workspace's policy for them, and their live connections.

mod hub;
mod joining;
mod link;
mod policy;
mod profiles;

pub(crate) use hub::Hubs;
pub use link::{AgentLink, Parting, Push};
