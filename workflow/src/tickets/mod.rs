//! Tickets: their commands, and the lists and pages that show them.

mod bulk;
mod columns;
mod edit;
mod filters;
mod listing;
mod load;
mod numbers;
mod order;
mod outsiders;
mod plan;
mod points;
mod queries;
mod rank;
mod readiness;
mod save;
mod selection;
mod status;
mod tallies;
mod trash;
mod tree;

pub(crate) use columns::{ROW, ROW_JOINS, TAG};
pub(crate) use filters::{Meant, Named};
use numbers::Numbers;
pub(crate) use plan::{Lead, Source, has_label};
pub(crate) use points::{POINTS, has_own_points, has_points};
pub(crate) use readiness::is_blocked;
pub(crate) use save::Grounds;
pub(crate) use selection::Selection;
pub(crate) use tallies::{Tallied, by_name};
