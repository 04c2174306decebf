//! A list as one value however long it is, so that its statement stays prepared. Each is a table of `column1`.

use serde::Serialize;

use super::{Dialect, Json, Sql};

impl Dialect {
    pub fn texts(self, texts: &[impl Serialize]) -> Sql {
        self.list("value", texts)
    }

    pub fn numbers(self, numbers: &[i64]) -> Sql {
        self.list("CAST(value AS BIGINT)", numbers)
    }

    pub fn ids(self, ids: &[impl Serialize]) -> Sql {
        self.list(if self == Self::Sqlite { "unhex(value, '-')" } else { "value::uuid" }, ids)
    }

    fn list(self, item: &'static str, items: &[impl Serialize]) -> Sql {
        match self {
            Self::Sqlite => sql!("(SELECT {item} AS column1 FROM json_each(?))", Json(items)),
            Self::Postgres => sql!("(SELECT {item} AS column1 FROM json_array_elements_text(?::json))", Json(items)),
        }
    }
}
