//! Taking back changes to tickets. An undo is made of new events; history is never rewritten.

mod report;
mod reversal;

pub use report::*;
pub use reversal::*;
