//! Keeps the index in step with the texts.

use std::collections::BTreeMap;

use baton_domain::{Refusal, search, tickets::Ticket};

use super::{check_capacity, row_id, spaced};
use crate::{
    Result,
    command::Writer,
    store::{Bulk, Connection, Dialect},
};

/// Tickets that a rebuild reads at once.
const STRETCH: i64 = 256;

/// A text to find a ticket by.
pub(crate) struct Indexed<'a> {
    number: i64,
    position: i64,
    title: &'a str,
    body: &'a str,
}

impl<'a> Indexed<'a> {
    pub fn ticket(ticket: &'a Ticket) -> Self {
        Self { number: ticket.number, position: 0, title: &ticket.title, body: &ticket.description }
    }

    pub fn comment(number: i64, position: i64, content: &'a str) -> Self {
        Self { number, position, title: "", body: content }
    }
}

/// Index rows that wait for the commit. FTS5 would otherwise write a segment for each command's savepoint.
#[derive(Default)]
pub(crate) struct Unstored(pub Vec<(i64, String)>);

impl Unstored {
    fn add(&mut self, ordinal: i64, Indexed { number, position, title, body }: Indexed) -> Result<(), Refusal> {
        check_capacity(ordinal, number, position)?;
        self.0.push((row_id(ordinal, number, position), spaced(&search::index(title, body))));
        Ok(())
    }

    pub fn store(self, db: &mut Connection) -> Result<()> {
        let upsert = match db.dialect() {
            Dialect::Sqlite => "INSERT OR REPLACE INTO search (rowid, tokens) SELECT * FROM ?",
            Dialect::Postgres => {
                "INSERT INTO search (rowid, tokens) SELECT column1, string_to_array(column2, ' ') FROM ?
                 ON CONFLICT (rowid) DO UPDATE SET tokens = excluded.tokens"
            }
        };
        // Each row's last text, in the rising order that FTS5 takes fastest.
        let rows = BTreeMap::from_iter(self.0).into_iter().map(|(id, tokens)| row![id, tokens]);
        db.later(Bulk::new("search", upsert), rows.collect())
    }
}

impl Writer {
    pub fn index(&mut self, text: Indexed) -> Result<()> {
        Ok(self.unstored.add(self.ordinal, text)?)
    }
}

/// Indexes every ticket and comment of the workspace that `db` is confined to.
pub(crate) async fn rebuild(db: &mut Connection) -> Result<()> {
    let (ordinal, last_number): (i64, i64) = db.one(sql!("SELECT ordinal, last_number FROM @workspaces")).await?;
    for first in (1..=last_number).step_by(STRETCH as usize) {
        let these = sql!("t.number >= ? AND t.number < ?", first, first + STRETCH);
        let texts = sql!(
            "SELECT number, CAST(0 AS BIGINT), title, description FROM @all_tickets t WHERE ?
             UNION ALL SELECT number, position, '', content FROM @all_tickets t CROSS JOIN @all_messages m
             WHERE ? AND m.channel_id = t.id",
            these,
            these
        );
        let mut rows = Unstored::default();
        for (number, position, title, body) in db.all::<(i64, i64, String, String)>(texts).await? {
            rows.add(ordinal, Indexed { number, position, title: &title, body: &body })?;
        }
        rows.store(db)?;
        db.catch_up(None).await?;
    }
    Ok(())
}
