//! Goes through one table, and yields the rows that hold a text, with their redacted values.

use baton_domain::audit::{Redactor, Sighting};
use serde_json::Value;
use uuid::Uuid;

use super::tables::{Key, Table};
use crate::{
    Error, Result,
    command::Reader,
    store::{Columns, Row, Sql},
};

const BATCH: usize = 100;

pub struct Sweep<'a> {
    table: &'static Table,
    redactor: &'a Redactor,
    /// The condition on the keys that are yet to be read. There is none at the end of the table.
    ahead: Option<Sql>,
}

/// A row that holds the text.
pub struct Hit {
    /// The condition that finds it.
    pub row: Sql,
    pub redacted: Columns,
    pub sighting: Sighting,
}

impl<'a> Sweep<'a> {
    pub fn new(table: &'static Table, redactor: &'a Redactor) -> Self {
        Self { table, redactor, ahead: Some(sql!("TRUE")) }
    }

    /// The hits among the next rows, which may be none, until the table is read.
    pub async fn next(&mut self, reader: &mut Reader) -> Result<Option<Vec<Hit>>> {
        let Some(ahead) = self.ahead.take() else { return Ok(None) };
        let Table { name, scope, ticket, .. } = *self.table;
        let (Key::Number(key) | Key::Id(key) | Key::Text(key)) = self.table.key;
        let (columns, pattern) = (Vec::from_iter(self.table.columns()), self.pattern());
        let may_hold = Sql::join(columns.iter().map(|column| sql!("{column} LIKE ?", pattern)), " OR ");
        let (columns, scope) = (columns.join(", "), sql!("{scope} = ?", reader.workspace));
        let query = sql!(
            "SELECT {key}, (SELECT t.key FROM @tickets t WHERE t.id = {ticket}), {columns}
             FROM @{name} r WHERE ? AND ? AND (?) ORDER BY {key} LIMIT ?",
            scope,
            ahead,
            may_hold,
            BATCH
        );
        let rows = reader.db.all_by(query, |row| Ok((self.key_of(row)?, self.redact(row)?))).await?;
        self.ahead = rows.get(BATCH - 1).map(|(last, _)| sql!("{key} > ?", last));
        let hit = |(value, found): (Sql, Option<(Columns, Sighting)>)| {
            found.map(|(redacted, sighting)| Hit { row: sql!("? AND {key} = ?", scope, value), redacted, sighting })
        };
        Ok(Some(rows.into_iter().filter_map(hit).collect()))
    }

    /// Matches at least every value that holds the text, however JSON escapes it or a line break was stored.
    fn pattern(&self) -> String {
        let plain = |c: char| if c.is_control() || matches!(c, '"' | '\\') { '%' } else { c };
        format!("%{}%", self.redactor.opening().map(plain).collect::<String>())
    }

    fn key_of(&self, row: &mut Row) -> Result<Sql> {
        Ok(match self.table.key {
            Key::Number(_) => sql!("?", row.take::<i64>()?),
            Key::Id(_) => sql!("?", row.take::<Uuid>()?),
            Key::Text(_) => sql!("?", row.take::<String>()?),
        })
    }

    fn redact(&self, row: &mut Row) -> Result<Option<(Columns, Sighting)>> {
        let (ticket, mut redacted, mut first) = (row.take()?, Vec::new(), None);
        for column in self.table.columns() {
            let Some(mut value) = row.take::<Option<String>>()? else { continue };
            let sighting = if self.table.json.contains(&column) {
                let mut json: Value = serde_json::from_str(&value).map_err(Error::fault)?;
                self.redactor.redact_json(column, &mut json).inspect(|_| value = json.to_string())
            } else {
                self.redactor.redact(column, &mut value)
            };
            if sighting.is_some() {
                redacted.push((column, sql!("?", value)));
                first = first.or(sighting);
            }
        }
        Ok(first.map(|sighting| (Columns(redacted), Sighting { ticket, ..sighting })))
    }
}
