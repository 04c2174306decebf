//! Tickets from another tracker, in the one form that every file format is read into and that Baton exports.

mod commands;
mod file;
mod mapping;
mod merge;
mod planning;
mod report;
mod source;
mod unsaid;
mod vetting;

pub use commands::*;
pub use file::*;
pub use mapping::*;
pub use merge::*;
pub use planning::*;
pub use report::*;
pub use source::*;
pub use unsaid::*;
