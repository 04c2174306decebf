//! The command path: the lanes in which commands wait, the transaction that they run in, and what follows each.

mod admission;
mod aftermath;
mod execute;
mod idempotency;
mod trace;
#[macro_use]
mod transaction;

pub(crate) use aftermath::News;
pub use execute::Answered;
pub(crate) use execute::{Handle, Lanes};
use idempotency::KeyedCommand;
pub(crate) use trace::{Residue, Setting, Trace};
pub(crate) use transaction::{Reader, Writer};
