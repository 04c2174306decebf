//! Tickets: their commands, and the lists and pages that show them.

mod edit;
mod listing;
mod load;
mod queries;
mod save;
mod status;
mod tallies;
mod trash;
mod tree;

pub(crate) use load::{ROW, ROW_JOINS, TAG};
pub(crate) use save::Grounds;
pub(crate) use tallies::Scope;
