//! Reads a row from left to right into Baton's types.

use serde::de::DeserializeOwned;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type, ValueRef, postgres::PgRow, sqlite::SqliteRow};

use super::Json;
use crate::Result;

pub(crate) struct Row {
    native: Native,
    next: usize,
}

pub(super) enum Native {
    Sqlite(SqliteRow),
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
        T: for<'r> Decode<'r, Sqlite> + Type<Sqlite> + for<'r> Decode<'r, Postgres> + Type<Postgres>,
    {
        self.next += 1;
        Ok(match &self.native {
            Native::Sqlite(row) => row.try_get(self.next - 1)?,
            Native::Postgres(row) => row.try_get(self.next - 1)?,
        })
    }
}

/// Absent when its first column is null.
impl<T: Load> Load for Option<T> {
    fn load(row: &mut Row) -> Result<Self> {
        let absent = match &row.native {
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
