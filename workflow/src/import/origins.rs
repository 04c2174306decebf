//! Which ticket each row of each source became. A ticket keeps its origins when it is published or tied elsewhere.

use std::collections::HashMap;

use baton_domain::{
    audit::Field,
    ids::TicketId,
    import::{ImportedTicket, Imprint, PLAIN, RememberSource, Source},
    members::{Access, Actor},
    tickets::Ticket,
};

use super::digest;
use crate::{
    Baton, Result,
    command::Handle,
    command::{Reader, Writer},
    store::{Columns, Json, Sql},
};

/// A ticket that an earlier import has stored.
pub(super) struct Known {
    /// Of its row, once all of that is stored.
    pub digest: Option<String>,
    pub synced: bool,
    pub number: i64,
}

/// The source under which a source's tickets are also known by their [`ImportedTicket::alias`].
pub(super) fn aliases_of(source: &str) -> String {
    format!("baton:aliases:{source}")
}

impl Baton {
    pub async fn import_sources(&self, actor: &Actor) -> Result<Vec<Source>> {
        actor.authorize(Access::Admin)?;
        self.reader(actor).await?.sources().await
    }
}

impl Reader {
    async fn sources(&mut self) -> Result<Vec<Source>> {
        self.db.records(sql!("SELECT record FROM @import_sources ORDER BY source")).await
    }

    pub(super) async fn known_from(&mut self, source: &str) -> Result<HashMap<String, Known>> {
        let query = sql!(
            "SELECT key, digest, (SELECT COUNT(*) FROM ties WHERE ties.ticket_id = o.ticket_id),
                (SELECT number FROM @all_tickets WHERE id = o.ticket_id)
             FROM @origins o WHERE source = ?",
            source
        );
        let rows: Vec<(String, _, _, _)> = self.db.all(query).await?;
        Ok(rows.into_iter().map(|(key, digest, synced, number)| (key, Known { digest, synced, number })).collect())
    }

    /// The tickets that have these keys in a source, by key.
    pub(super) async fn imported(&mut self, source: &str, mut keys: Vec<&str>) -> Result<HashMap<String, Ticket>> {
        keys.sort_unstable();
        keys.dedup();
        let mut named = HashMap::<TicketId, Vec<String>>::new();
        for keys in keys.chunks(Sql::MOST_VALUES) {
            let query = sql!(
                "SELECT ticket_id, key FROM ? AS wanted CROSS JOIN @origins
                 WHERE source = ? AND key = wanted.column1",
                Sql::table(keys),
                source
            );
            for (id, key) in self.db.all::<(_, _)>(query).await? {
                named.entry(id).or_default().push(key);
            }
        }
        let ids: Vec<_> = named.keys().copied().collect();
        let tickets = self.tickets_by("id", &ids, sql!("TRUE")).await?;
        let by_key =
            |(id, ticket): (_, Ticket)| named.remove(&id).into_iter().flatten().map(move |key| (key, ticket.clone()));
        Ok(tickets.into_iter().flat_map(by_key).collect())
    }

    /// What the source last said of this key. Format 1 did not keep it.
    pub(super) async fn imprint(&mut self, source: &str, key: &str) -> Result<Option<Imprint>> {
        let query =
            sql!("SELECT imprint FROM origins WHERE ? AND imprint IS NOT NULL", self.origin(source, key).conditions());
        Ok(self.db.records(query).await?.pop())
    }

    pub(super) fn origin(&self, source: &str, key: &str) -> Columns {
        columns! { workspace_id: self.workspace, source: source, key: key }
    }

    /// Format 1 had one source for all plain files. A new source inherits its keys from there if its rows are, for the
    /// most part, the tickets that have them.
    pub(super) async fn inherited_keys(&mut self, source: &Source, rows: &[ImportedTicket]) -> Result<Vec<String>> {
        if self.sources().await?.iter().any(|known| known.id == source.id) {
            return Ok(Vec::new());
        }
        let known = self.known_from(PLAIN).await?;
        let shared: Vec<_> = rows.iter().filter(|row| known.contains_key(&row.external_key)).collect();
        let tickets = self.imported(PLAIN, shared.iter().map(|row| row.external_key.as_str()).collect()).await?;
        let is_same = |row: &&&ImportedTicket| {
            let (key, has_id) = (&row.external_key, !row.title.starts_with(&row.external_key));
            let reads_the_same =
                |ticket: &Ticket| ticket.title == row.title && (has_id || ticket.description == row.description);
            known[key].digest == Some(digest(row)) || tickets.get(key).is_some_and(reads_the_same)
        };
        let same = shared.iter().filter(is_same).count();
        let is_heir = same > 0 && 2 * same >= shared.len() && (same >= 3 || 2 * shared.len() >= rows.len());
        Ok(shared.iter().filter(|_| is_heir).map(|row| row.external_key.clone()).collect())
    }

    /// The keys that the ticket has had in other trackers, but for the one that it has now.
    pub async fn former_keys(&mut self, ticket: &Ticket) -> Result<Vec<String>> {
        let query = sql!(
            "SELECT DISTINCT key FROM origins WHERE ticket_id = ? AND source NOT LIKE 'baton:%' AND key IS DISTINCT FROM ?
             ORDER BY key",
            ticket.id, ticket.external_key
        );
        self.db.all(query).await
    }
}

impl Writer {
    /// Has the sources that said `old` of this field count as having said `new`, which is the same in other words.
    pub(super) async fn reimprint(&mut self, ticket: TicketId, field: Field, [old, new]: [Imprint; 2]) -> Result<()> {
        let query =
            sql!("SELECT source, key, imprint FROM origins WHERE ticket_id = ? AND imprint IS NOT NULL", ticket);
        for (source, key, Json(mut imprint)) in self.db.all::<(String, String, Json<Imprint>)>(query).await? {
            if imprint.agrees(&old, field) {
                imprint.keep(field, &new);
                let origin = self.origin(&source, &key).conditions();
                self.db.execute(sql!("UPDATE origins SET imprint = ? WHERE ?", Json(imprint), origin)).await?;
            }
        }
        Ok(())
    }

    /// Says where a ticket is from, unless another has that key. With no key, it is on its way there.
    pub async fn set_origin(&mut self, ticket: TicketId, provider: &str, key: Option<&str>) -> Result<bool> {
        let origin = columns! { provider: provider, external_key: key };
        let rival = sql!("@tickets WHERE ? AND id <> ?", origin.conditions(), ticket);
        if provider != PLAIN && self.db.exists(rival).await? {
            return Ok(false);
        }
        self.db.execute(sql!("UPDATE tickets SET ? WHERE id = ?", origin.assignments(), ticket)).await?;
        if let Some(key) = key {
            let (origin, here) = (self.origin(provider, key), columns! { ticket_id: ticket });
            match provider {
                // Another plain file's row may have the key.
                PLAIN => self.db.insert_all("origins", vec![origin.and(here)], "ON CONFLICT DO NOTHING").await?,
                _ => _ = self.db.execute(origin.upsert_into("origins", here)).await?,
            }
        }
        Ok(true)
    }
}

impl Handle for RememberSource {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let Self { source, inherited } = self;
        for keys in inherited.chunks(Sql::MOST_VALUES) {
            let inherit = sql!(
                "UPDATE origins SET source = ? WHERE workspace_id = ? AND source = ? AND key IN ?",
                source.id,
                writer.workspace,
                PLAIN,
                keys
            );
            writer.db.execute(inherit).await?;
        }
        let key = columns! { workspace_id: writer.workspace, source: source.id };
        writer.db.execute(key.upsert_into("import_sources", columns! { record: Json(&source) })).await.map(drop)
    }
}
