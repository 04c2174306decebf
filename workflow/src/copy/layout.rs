//! The tables as SQLite describes them, so that a new one is copied without being listed anywhere.

use crate::{
    Error, Result,
    store::{Connection, Row, Sql, Value},
};

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    /// The places of the primary key's columns, in the key's order.
    pub key: Vec<usize>,
}

pub(super) struct Column {
    pub name: String,
    kind: String,
    /// The table that it refers to.
    refers_to: Option<String>,
    /// Its place in the primary key from 1, or else 0.
    in_key: i64,
}

load_fields!(Column { name, kind, refers_to, in_key });

/// Each table comes after those that it refers to. The search index differs between the databases, and is left out.
pub(super) async fn tables(sqlite: &mut Connection) -> Result<Vec<Table>> {
    let names = sql!(
        "SELECT name FROM sqlite_master WHERE type = 'table'
         AND name NOT LIKE 'search%' AND name NOT LIKE 'sqlite%' AND name <> '_sqlx_migrations'"
    );
    let mut left = Vec::new();
    for name in sqlite.all::<String>(names).await? {
        let columns = sql!(
            r#"SELECT c.name, c.type, f."table", c.pk FROM pragma_table_info(?) c
               LEFT JOIN pragma_foreign_key_list(?) f ON f."from" = c.name ORDER BY c.cid"#,
            name,
            name
        );
        let columns: Vec<Column> = sqlite.all(columns).await?;
        let mut key: Vec<_> = (0..columns.len()).filter(|&place| columns[place].in_key > 0).collect();
        key.sort_by_key(|&place| columns[place].in_key);
        left.push(Table { name, columns, key });
    }

    let mut ordered = Vec::new();
    while !left.is_empty() {
        let free = left.iter().position(|table| !left.iter().any(|other| table.waits_for(other)));
        ordered.push(left.remove(free.ok_or_else(|| Error::fault("tables refer to each other in a circle"))?));
    }
    Ok(ordered)
}

impl Table {
    fn waits_for(&self, other: &Self) -> bool {
        self.name != other.name && self.columns.iter().any(|column| column.refers_to.as_ref() == Some(&other.name))
    }

    /// The places of the columns that refer to other rows of this same table.
    pub fn loops(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&place| self.columns[place].refers_to.as_ref() == Some(&self.name)).collect()
    }

    /// The names of the columns in these places, as a list in SQL.
    pub fn names(&self, places: impl IntoIterator<Item = usize>) -> Sql {
        let quoted = |place: usize| {
            let name = &self.columns[place].name;
            sql!("\"{name}\"")
        };
        Sql::join(places.into_iter().map(quoted), ", ")
    }

    pub fn load(&self, row: &mut Row) -> Result<Vec<Value>> {
        let value = |column: &Column| match column.kind.as_str() {
            "INTEGER" => row.take().map(Value::Int),
            "BLOB" => row.take().map(Value::Id),
            _ => row.take().map(Value::Text),
        };
        self.columns.iter().map(value).collect()
    }
}
