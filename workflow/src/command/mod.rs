//! The command path: the lanes in which commands wait, the transaction that they run in, and what follows each.

mod execute;
mod follow_up;
mod idempotency;
mod trace;
mod transaction;

pub(crate) use execute::{Handle, Lanes};
pub(crate) use follow_up::News;
use idempotency::KeyedCommand;
pub(crate) use trace::{Residue, Setting, Trace};
pub(crate) use transaction::{Reader, Writer};
