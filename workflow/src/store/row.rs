//! Reads a row from left to right into Baton's types.

use rusqlite::types::Value as Cell;
use serde::de::DeserializeOwned;
use sqlx::{Decode, Postgres, Row as _, Type, ValueRef, postgres::PgRow};
use uuid::Uuid;

use super::Json;
use crate::{Error, Result};

pub(crate) struct Row {
    native: Native,
    next: usize,
}

pub(super) enum Native {
    Sqlite(Vec<Cell>),
    Postgres(PgRow),
}

/// A type that is read from the next columns of a row.
pub(crate) trait Load: Sized {
    /// How many columns it takes. Needed only to skip an absent one, as an outer join gives.
    const WIDTH: usize = 1;

    fn load(row: &mut Row) -> Result<Self>;
}

/// Implements [`Load`] for a struct with one column for each field, in the order given.
macro_rules! load_fields {
    ($type:ty { $($field:ident),+ $(,)? }) => {
        impl $crate::store::Load for $type {
            const WIDTH: usize = [$(stringify!($field)),+].len();

            fn load(row: &mut $crate::store::Row) -> $crate::Result<Self> {
                Ok(Self { $($field: row.take()?),+ })
            }
        }
    };
}

/// Declares a `SELECT` list and implements [`Load`] from it, so that each field stands beside its columns.
/// A first field with none takes the columns that the query puts before the list.
macro_rules! load_columns {
    ($(#[$meta:meta])* $visibility:vis const $list:ident for $type:ty { $($field:ident $(: $columns:literal)? $(=> $convert:ident)?,)+ }) => {
        $(#[$meta])*
        $visibility const $list: &str = concat!($($(", ", $columns,)?)+).split_at(2).1;

        impl $crate::store::Load for $type {
            fn load(row: &mut $crate::store::Row) -> $crate::Result<Self> {
                Ok(Self { $($field: row.take()$(.map($convert))??),+ })
            }
        }
    };
}

impl Row {
    pub(super) fn new(native: Native) -> Self {
        Self { native, next: 0 }
    }

    pub fn take<T: Load>(&mut self) -> Result<T> {
        T::load(self)
    }

    pub fn take_json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.take().map(|Json(value)| value)
    }

    pub(super) fn column<T: Column>(&mut self) -> Result<T> {
        let index = self.next;
        self.next += 1;
        match &mut self.native {
            Native::Sqlite(cells) => cells
                .get_mut(index)
                .and_then(|cell| T::from_cell(std::mem::replace(cell, Cell::Null)))
                .ok_or_else(|| Error::fault(format!("column {index} holds no {}", std::any::type_name::<T>()))),
            Native::Postgres(row) => Ok(row.try_get(index)?),
        }
    }
}

/// What one column holds, in either database.
pub(super) trait Column: for<'r> Decode<'r, Postgres> + Type<Postgres> {
    fn from_cell(cell: Cell) -> Option<Self>;
}

impl Column for i64 {
    fn from_cell(cell: Cell) -> Option<Self> {
        if let Cell::Integer(number) = cell { Some(number) } else { None }
    }
}

impl Column for String {
    fn from_cell(cell: Cell) -> Option<Self> {
        if let Cell::Text(text) = cell { Some(text) } else { None }
    }
}

impl Column for Uuid {
    fn from_cell(cell: Cell) -> Option<Self> {
        if let Cell::Blob(bytes) = cell { Self::from_slice(&bytes).ok() } else { None }
    }
}

/// Absent when its first column is null.
impl<T: Load> Load for Option<T> {
    fn load(row: &mut Row) -> Result<Self> {
        let absent = match &row.native {
            Native::Sqlite(cells) => matches!(cells.get(row.next), Some(Cell::Null)),
            Native::Postgres(native) => native.try_get_raw(row.next)?.is_null(),
        };
        if absent {
            row.next += T::WIDTH;
            return Ok(None);
        }
        row.take().map(Some)
    }
}

macro_rules! load_tuples {
    ($(($($name:ident),+))+) => {$(
        impl<$($name: Load),+> Load for ($($name,)+) {
            const WIDTH: usize = 0 $(+ $name::WIDTH)+;

            fn load(row: &mut Row) -> Result<Self> {
                Ok(($(row.take::<$name>()?,)+))
            }
        }
    )+};
}

load_tuples!((A, B)(A, B, C)(A, B, C, D));
