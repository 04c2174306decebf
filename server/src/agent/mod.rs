//! The agent's end of the bridge, and the two agents built on it: any program, and the demo's script.

mod client;
mod connection;
mod ledger;
mod runner;
mod scripted;
mod work;

pub use self::ledger::Ledger;
pub use self::runner::Runner;
pub use self::scripted::Scripted;
pub use self::work::serve;
