//! One way to write a query for both databases, and to read its rows.

#[macro_use]
mod sql;
mod connection;
mod erasure;
mod pools;
#[macro_use]
mod row;
mod sight;
mod sources;
mod sqlite;
mod values;

pub(crate) use connection::{Connection, Dialect};
pub use pools::Location;
pub(crate) use pools::Pools;
pub(crate) use row::{Load, Row};
pub(crate) use sql::{Arg, Columns, Sql, Value};

pub(crate) use values::Json;
