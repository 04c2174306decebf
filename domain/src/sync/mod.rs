//! Keeping tickets in step with another tracker, which is their source of truth.

mod commands;
mod connection;
mod mirror;
mod provider;
mod tie;

pub use commands::*;
pub use connection::*;
pub use mirror::*;
pub use provider::Provider;
pub use tie::*;
