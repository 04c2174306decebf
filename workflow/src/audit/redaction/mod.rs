//! Finds a text in every table of a workspace, and replaces it in one transaction.

mod sweep;
mod tables;

use baton_domain::{
    audit::{Change, EventKind, Field, Findings, Record, Redact, Redacted, Redactor},
    labels::folded_label,
    members::{Access, Actor},
    search::fold,
};
use sweep::Sweep;
use tables::{Sequel, TABLES, Table};

use super::{Entry, RECORD, append::new_salt};
use crate::{
    Baton, Error, Result,
    command::Handle,
    command::{Reader, Writer},
    search::Indexed,
    store::{Columns, Json, Sql},
};

impl Baton {
    /// Where a redaction would replace its text. It changes nothing.
    pub async fn preview_redaction(&self, actor: &Actor, redaction: &Redact) -> Result<Findings> {
        actor.authorize(Access::Owner)?;
        let redactor = Redactor::new(&redaction.text.0, self.chain_head(actor).await?.seq + 1, &actor.workspace)?;
        // It reads every text, which no deadline would allow for.
        let baton = Actor::system(actor.workspace.clone(), actor.via);
        let (mut reader, mut findings) = (self.reader(&baton).await?, Findings::default());
        for table in TABLES {
            let Some(noun) = table.noun else { continue };
            let mut sweep = Sweep::new(table, &redactor);
            while let Some(hits) = sweep.next(&mut reader).await? {
                hits.into_iter().try_for_each(|hit| findings.add(noun, hit.sighting))?;
            }
        }
        Ok(findings)
    }
}

impl Handle for Redact {
    async fn handle(self, writer: &mut Writer) -> Result<Redacted> {
        let redactor = Redactor::new(&self.text.0, writer.counters.head.seq + 1, &writer.actor.workspace)?;
        let (mut findings, mut digests) = (Findings::default(), Vec::new());
        for table in TABLES {
            let mut sweep = Sweep::new(table, &redactor);
            while let Some(hits) = sweep.next(writer).await? {
                for hit in hits {
                    table.noun.map_or(Ok(()), |noun| findings.add(noun, hit.sighting))?;
                    digests.extend(writer.rewrite(table, hit.row, hit.redacted).await?);
                }
            }
        }
        if findings.records == 0 {
            return Ok(Redacted { records: 0, marker: None, warning: None });
        }
        writer.forget_returned_texts().await?;
        // The event names its actor, whose name may be the very text.
        if let Some(owner) = &mut writer.actor.principal {
            redactor.redact("name", &mut owner.name);
        }
        writer.record(Entry::new(EventKind::ContentRedacted, &findings.summary()).changes(digests)).await?;
        Ok(Redacted { records: findings.records, marker: Some(redactor.marker().to_owned()), warning: None })
    }
}

impl Writer {
    /// Stores a row's redacted values with all that follows from them. For an event, returns its change of digest.
    async fn rewrite(&mut self, table: &Table, row: Sql, redacted: Columns) -> Result<Option<Change>> {
        let name = table.name;
        let update = |columns: Columns| sql!("UPDATE {name} SET ? WHERE ?", columns.assignments(), row);
        let this_ticket = sql!("t.id = (SELECT id FROM @{name} WHERE ?)", row);
        let before = match table.sequel {
            Sequel::Ticket => self.ticket_where(this_ticket.clone()).await?,
            _ => None,
        };
        self.db.execute(update(redacted)).await?;
        match table.sequel {
            Sequel::Nothing => {}
            Sequel::Name | Sequel::Label => {
                let redacted: String = self.db.one(sql!("SELECT name FROM @{name} WHERE ?", row)).await?;
                let fold = if table.sequel == Sequel::Label { folded_label } else { fold };
                self.db.execute(update(columns! { folded_name: fold(&redacted) })).await?;
            }
            Sequel::Ticket => {
                let both = before.zip(self.ticket_where(this_ticket).await?);
                let (before, mut after) = both.ok_or_else(|| Error::fault("a ticket vanished under the lock"))?;
                // An editor that is still open on the old text then meets a conflict, and cannot save it unawares.
                after.raise_version(&before.changes_to(&after));
                let versions = columns! { version: after.version, field_versions: Json(&after.field_versions) };
                self.db.execute(update(versions)).await?;
                self.index(Indexed::ticket(&after))?;
            }
            Sequel::Message => {
                let query = sql!(
                    "SELECT (SELECT number FROM @tickets t WHERE t.id = m.channel_id), position, content
                     FROM @messages m WHERE ?",
                    row
                );
                if let (Some(number), position, content) = self.db.one::<(_, _, String)>(query).await? {
                    self.index(Indexed::comment(number, position, &content))?;
                }
            }
            Sequel::Salted => _ = self.db.execute(update(columns! { salt: new_salt() })).await?,
            Sequel::Event => {
                // With the old salt, guesses at the text could be tested against the digest that the chain keeps.
                self.db.execute(update(columns! { salt: new_salt() })).await?;
                let record: Record = self.db.one(sql!("SELECT {RECORD} FROM @events e WHERE ?", row)).await?;
                return Ok(Some(Change::new(Field::Digest, &record.digest, record.content_digest())));
            }
        }
        Ok(None)
    }
}

impl Reader {
    /// The seq of the latest redaction. Whatever was read before it may hold text that is gone.
    pub async fn last_redaction(&mut self) -> Result<Option<i64>> {
        let kind = EventKind::ContentRedacted;
        let query = sql!("SELECT MAX(seq) FROM @all_events WHERE kind = ?", kind);
        self.db.one(query).await
    }
}
