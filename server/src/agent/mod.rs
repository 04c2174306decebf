//! The agent's end of the bridge, and the two agents built on it: any program, and the demo's script.

mod client;
mod connection;
mod ledger;
mod runner;
mod scripted;
mod scripted_change;
mod secrets;
mod transcript;
mod work;

pub use self::ledger::Ledger;
pub use self::runner::{Acp, Allowance, Checker, Memory, Repository, Runner};
pub use self::scripted::Scripted;
pub use self::work::serve;
