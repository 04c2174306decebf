//! Iterations: the stretches of days in which a workspace plans its work, one after another.

mod iteration;
mod report;

pub use iteration::*;
pub use report::*;
