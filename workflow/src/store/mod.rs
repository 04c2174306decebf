//! One way to write a query for both databases, and to read its rows.

#[macro_use]
mod sql;
mod branches;
mod connection;
mod effort;
mod erasure;
mod link;
mod lists;
mod migrations;
mod pools;
mod postgres;
#[macro_use]
mod row;
mod sight;
mod sources;
mod sqlite;
mod turns;
mod unwritten;
mod values;

pub(crate) use branches::Fork;
pub(crate) use connection::{Connection, Dialect};
pub use effort::Effort;
pub use pools::Location;
pub(crate) use pools::Pools;
pub(crate) use row::{Load, Row, columns_in};
pub(crate) use sql::{Arg, Columns, Sql, Value};
pub(crate) use unwritten::Bulk;
pub(crate) use values::Json;
