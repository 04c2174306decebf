//! Reads a row from left to right into Baton's types.

use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type, ValueRef};

use super::Json;
use crate::{Error, Result};

pub(crate) struct Row {
    native: Native,
    next: usize,
}

pub(super) enum Native {
    Sqlite(SqliteRow),
    Postgres(PgRow),
    /// One of several results that PostgreSQL gave at once.
    Json(Vec<Value>),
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

/// How many columns a `SELECT` list has.
pub(crate) const fn columns_in(list: &str) -> usize {
    let (mut rest, mut depth, mut count) = (list.as_bytes(), 0, 1);
    while let [byte, tail @ ..] = rest {
        match byte {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b',' if depth == 0 => count += 1,
            _ => {}
        }
        rest = tail;
    }
    count
}

/// Declares a `SELECT` list and implements [`Load`] from it, so that each field stands beside its columns.
/// A first field with none takes the columns that the query puts before the list.
macro_rules! load_columns {
    ($(#[$meta:meta])* $visibility:vis const $list:ident for $type:ty { $($field:ident $(: $columns:literal)? $(=> $convert:ident)?,)+ }) => {
        $(#[$meta])*
        $visibility const $list: &str = concat!($($(", ", $columns,)?)+).split_at(2).1;

        impl $crate::store::Load for $type {
            const WIDTH: usize = $crate::store::columns_in($list);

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

    pub(super) fn column<T>(&mut self) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite> + Type<Sqlite> + for<'r> Decode<'r, Postgres> + Type<Postgres> + DeserializeOwned,
    {
        let index = self.advance();
        match &mut self.native {
            Native::Sqlite(row) => Ok(row.try_get(index)?),
            Native::Postgres(row) => Ok(row.try_get(index)?),
            Native::Json(cells) => {
                T::deserialize(cells.get_mut(index).map_or(Value::Null, Value::take)).map_err(Error::fault)
            }
        }
    }

    pub(super) fn texts(&mut self) -> Result<Vec<String>> {
        let index = self.advance();
        match &self.native {
            Native::Postgres(row) => Ok(row.try_get(index)?),
            Native::Sqlite(_) | Native::Json(_) => Err(Error::fault("only PostgreSQL has arrays")),
        }
    }

    fn advance(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }
}

/// Absent when its first column is null.
impl<T: Load> Load for Option<T> {
    fn load(row: &mut Row) -> Result<Self> {
        let absent = match &row.native {
            Native::Json(cells) => cells.get(row.next).is_some_and(Value::is_null),
            Native::Sqlite(native) => native.try_get_raw(row.next)?.is_null(),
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
