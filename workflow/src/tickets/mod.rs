//! Tickets: their commands, and the lists and pages that show them.

mod edit;
mod listing;
mod load;
mod order;
mod queries;
mod save;
mod selection;
mod status;
mod tallies;
mod trash;
mod tree;

pub(crate) use load::{ROW, ROW_JOINS, TAG};
pub(crate) use save::Grounds;
pub(crate) use selection::{Selection, Source};
pub(crate) use tallies::Tallied;
