//! Tickets: their fields, the status graph, edits, the tree and the lists that show them.

mod commands;
mod edits;
mod fields;
mod filter;
mod listing;
mod rank;
mod readiness;
mod status;
mod ticket;
mod values;

pub use commands::*;

pub use fields::*;
pub use filter::*;
pub use listing::*;
pub use rank::*;
pub use readiness::*;
pub use status::*;
pub use ticket::*;
pub use values::*;
