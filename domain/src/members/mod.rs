//! Workspaces and who is in them: people, agents, their roles and their credentials.

mod account;
mod actor;
mod credentials;
mod membership;
mod workspace;

pub use account::*;
pub use actor::*;
pub use credentials::*;
pub use membership::*;
pub use workspace::*;
