//! Tickets from another tracker, in the one form that every file format is read into and that Baton exports.

mod commands;
mod file;
mod report;
mod vetting;

pub use commands::*;
pub use file::*;
pub use report::*;
