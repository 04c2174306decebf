//! Copies all the data of one database into an empty one. A backup is a copy into SQLite, and a restore a copy out of it.

mod layout;

use baton_domain::{Refusal, scope::Scope};
use serde::Serialize;

use self::layout::Table;
use crate::{
    Baton, Result, search,
    store::{Connection, Dialect, Sql, Value},
};

/// Rows that are read at once.
const STRETCH: usize = 128;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Copied {
    pub workspaces: i64,
    pub tickets: i64,
    pub events: i64,
}

load_fields!(Copied { workspaces, tickets, events });

impl Baton {
    /// Refuses a database that anyone has used.
    pub async fn check_unused(&self) -> Result<()> {
        check_unused(&mut self.pools().read().await?).await
    }

    /// Copies one moment's data while writes go on. The target gets all of it or none. One of the two must be SQLite.
    pub async fn copy_into(&self, target: &Self) -> Result<Copied> {
        let (mut from, mut to) = (self.pools().snapshot().await?, target.pools().begin().await?);
        check_unused(&mut to).await?;
        let tables = layout::tables(if from.dialect() == Dialect::Sqlite { &mut from } else { &mut to }).await?;
        // A server that has run without ever being set up has made keys of its own.
        for Table { name, .. } in tables.iter().rev() {
            to.execute(sql!("DELETE FROM {name}")).await?;
        }
        for table in &tables {
            copy_table(table, &mut from, &mut to).await?;
        }
        let counts =
            sql!("SELECT COUNT(*), (SELECT COUNT(*) FROM tickets), (SELECT COUNT(*) FROM events) FROM workspaces");
        let copied = to.one(counts).await?;
        for workspace in to.all(sql!("SELECT id FROM workspaces")).await? {
            to.confine(workspace, None, Scope::Everything.into());
            search::rebuild(&mut to).await?;
        }
        if to.dialect() == Dialect::Postgres {
            // Until it has looked at the tables, it plans as if they were empty.
            to.execute(sql!("ANALYZE")).await?;
        }
        to.commit().await.map(|()| copied)
    }
}

async fn check_unused(db: &mut Connection) -> Result<()> {
    match db.exists(sql!("users")).await? {
        true => {
            Err(Refusal::invalid("This database is in use. Give an empty data folder, or an empty database.").into())
        }
        false => Ok(()),
    }
}

async fn copy_table(table: &Table, from: &mut Connection, to: &mut Connection) -> Result<()> {
    let (name, all, key) = (&table.name, table.names(0..table.columns.len()), table.names(table.key.clone()));
    let key_of = |row: &[Value]| Sql::join(table.key.iter().map(|&place| &row[place]), ", ");
    // A row may refer to one that comes after it, as a ticket may to its parent, so those columns are set last.
    let (loops, mut set_last) = (table.loops(), Vec::new());
    let mut after = sql!("TRUE");
    loop {
        // Only small tables have no key.
        let order = if table.key.is_empty() { Sql::default() } else { sql!("ORDER BY ? LIMIT ?", key, STRETCH) };
        let query = sql!("SELECT ? FROM {name} WHERE ? ?", all, after, order);
        let mut rows = from.all_by(query, |row| table.load(row)).await?;
        for row in &mut rows {
            for &place in &loops {
                if let Value::Id(Some(id)) = std::mem::replace(&mut row[place], Value::Id(None)) {
                    set_last.push((place, id, key_of(row)));
                }
            }
        }
        for batch in Sql::batches(&rows.iter().map(|row| sql!("?", row.as_slice())).collect::<Vec<_>>()) {
            to.execute(sql!("INSERT INTO {name} (?) VALUES ?", all, batch)).await?;
        }
        match rows.get(STRETCH - 1).filter(|_| !table.key.is_empty()) {
            Some(last) => after = sql!("(?) > (?)", key, key_of(last)),
            None => break,
        }
    }
    for (place, id, row) in set_last {
        to.execute(sql!("UPDATE {name} SET ? = ? WHERE (?) = (?)", table.names([place]), id, key, row)).await?;
    }
    Ok(())
}
