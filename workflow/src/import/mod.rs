//! Imports tickets from another tracker, in chunks that leave room for other people's writes, and exports them.
//!
//! Tickets come first and relations second, since a child may precede its parent. A ticket's digest is stored only once
//! both are done, so an import that was cut short is finished by running it again.

mod comments;
mod export;
mod people;
mod relations;
mod tickets;

use std::{collections::HashMap, time::Duration};

use baton_domain::{
    Refusal,
    audit::EventKind,
    import::{
        Import, ImportProjects, ImportRelations, ImportReport, ImportTickets, ImportedTicket, Note, RecordImport,
        is_native, native_provider,
    },
    members::{Access, Actor, Via},
    tickets::Ticket,
};
pub(crate) use people::People;

use crate::{
    Baton, Error, Result,
    audit::Entry,
    execute::Handle,
    secrets::sha256,
    store::Sql,
    transaction::{Reader, Writer},
};

/// About how long one step holds the write lock, in the units of [`weight`].
const STEP: usize = 256;
/// Another process that waits for SQLite's lock looks every 25 ms at first. It would starve without this.
pub(crate) const PAUSE: Duration = Duration::from_millis(26);

/// Stands for all that the file says of a ticket, wherever in the file it is.
fn digest(ticket: &ImportedTicket) -> String {
    sha256(&serde_json::to_string(ticket).unwrap_or_default())
}

/// The work of storing a ticket, where a short new one is 1.
fn weight(ticket: &ImportedTicket, is_update: bool) -> usize {
    let text = ticket.description.len() + ticket.comments.iter().map(|it| 500 + it.content.len()).sum::<usize>();
    (if is_update { 8 } else { 1 }) + text / 1_500 + 4 * ticket.collaborators.len()
}

/// Cuts a list into steps.
fn steps<T>(items: Vec<T>, weight: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    let (mut steps, mut load) = (Vec::<Vec<T>>::new(), 0);
    for item in items {
        load += weight(&item);
        match steps.last_mut().filter(|_| load <= STEP) {
            Some(step) => step.push(item),
            None => {
                load = weight(&item);
                steps.push(vec![item]);
            }
        }
    }
    steps
}

impl Baton {
    /// `progress` hears how much is done, and of how much. A dry run only counts.
    pub async fn import(
        &self,
        actor: &Actor,
        mut import: Import,
        dry_run: bool,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<ImportReport> {
        actor.authorize(Access::Admin)?;
        if import.provider == native_provider(actor.workspace.id) {
            return Err(
                Refusal::invalid("This file was exported from this very workspace. Import it into another.").into()
            );
        }
        let known = self.reader(actor).await?.known_from(&import.provider).await?;
        import.vet_tickets();
        import.vet_relations(|key| known.contains_key(key));

        let statuses = import.status_mappings();
        let Import { format, provider, projects, mut tickets, skipped: mut skipped_rows, mut warnings } = import;
        let in_file = tickets.len();
        tickets.retain(|ticket| match known.get(&ticket.external_key) {
            Some(Known { synced: true, .. }) => {
                warnings.push(ticket.note("It is synced now, so the file's copy was passed over."));
                false
            }
            Some(known) => known.digest != Some(digest(ticket)),
            None => true,
        });
        // Keys then rise with age, as they do for tickets made here.
        tickets.sort_by_key(|ticket| (ticket.number, ticket.created_at, ticket.row));
        let (changed, is_known) = (tickets.len(), |ticket: &ImportedTicket| known.contains_key(&ticket.external_key));
        let updated = tickets.iter().filter(|ticket| is_known(ticket)).count();

        if !dry_run {
            let importer = Actor::system(actor.workspace.clone(), Via::Import);
            if changed > 0 && !actor.is_system() {
                self.execute(actor, RecordImport { format: format.to_owned(), tickets: changed }).await?;
            }
            for projects in steps(projects, |_| 8) {
                warnings.extend(self.execute(&importer, ImportProjects { projects }).await?);
            }
            let (mut done, total, mut unrelated) = (0, 2 * changed, Vec::new());
            for tickets in steps(tickets, |ticket| weight(ticket, is_known(ticket))) {
                let count = tickets.len();
                let stored = self.execute(&importer, ImportTickets { provider: provider.clone(), tickets }).await?;
                done += 2 * count - stored.unrelated.len();
                warnings.extend(stored.warnings);
                unrelated.extend(stored.unrelated);
                progress(done, total);
                tokio::time::sleep(PAUSE).await;
            }
            for tickets in steps(unrelated, |ticket| 1 + 3 * ticket.relations.len()) {
                done += tickets.len();
                warnings
                    .extend(self.execute(&importer, ImportRelations { provider: provider.clone(), tickets }).await?);
                progress(done, total);
                tokio::time::sleep(PAUSE).await;
            }
        }

        skipped_rows.sort_by_key(|note| note.row);
        warnings.sort_by_key(|note| note.row);
        Ok(ImportReport {
            format: format.to_owned(),
            created: changed - updated,
            updated,
            unchanged: in_file - changed,
            skipped: skipped_rows.len(),
            statuses,
            skipped_rows,
            warnings,
        })
    }
}

impl Handle for RecordImport {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let subject = format!("{} tickets from {:.40}", self.tickets, self.format.replace('\0', ""));
        writer.record(Entry::new(EventKind::ImportStarted, &subject)).await.map(drop)
    }
}

/// Where a provider's keys are kept.
struct Identity {
    column: &'static str,
    prefix: String,
    condition: Sql,
}

impl Identity {
    fn of(provider: &str) -> Self {
        match is_native(provider) {
            true => Self { column: "exported_as", prefix: format!("{provider}/"), condition: sql!("TRUE") },
            false => {
                Self { column: "external_key", prefix: String::new(), condition: sql!("t.provider = ?", provider) }
            }
        }
    }

    fn key_in(&self, stored: &str) -> Option<String> {
        stored.strip_prefix(&self.prefix).map(str::to_owned)
    }
}

/// A ticket that an earlier import has stored.
struct Known {
    digest: Option<String>,
    synced: bool,
}

impl Reader {
    async fn known_from(&mut self, provider: &str) -> Result<HashMap<String, Known>> {
        let identity = Identity::of(provider);
        let column = identity.column;
        let query = sql!(
            "SELECT t.{column}, t.import_digest, (SELECT COUNT(*) FROM ties WHERE ticket_id = t.id) FROM tickets t
             WHERE t.workspace_id = ? AND t.{column} IS NOT NULL AND ?",
            self.workspace,
            identity.condition
        );
        let rows: Vec<(String, _, _)> = self.db.all(query).await?;
        Ok(rows
            .into_iter()
            .filter_map(|(key, digest, synced)| Some((identity.key_in(&key)?, Known { digest, synced })))
            .collect())
    }

    /// The tickets that have these keys in a provider's files, by key.
    async fn imported(&mut self, provider: &str, keys: Vec<&str>) -> Result<HashMap<String, Ticket>> {
        let identity = Identity::of(provider);
        let mut keys: Vec<_> = keys.into_iter().map(|key| format!("{}{key}", identity.prefix)).collect();
        keys.sort_unstable();
        keys.dedup();
        let found = self.tickets_by(identity.column, &keys, identity.condition.clone()).await?;
        Ok(found.into_iter().filter_map(|(key, ticket)| Some((identity.key_in(&key)?, ticket))).collect())
    }
}

/// Turns a refusal, which has changed nothing, into a warning.
fn tolerate<T>(outcome: Result<T>, warnings: &mut Vec<Note>, note: impl FnOnce(Refusal) -> Note) -> Result<Option<T>> {
    match outcome {
        Err(Error::Refused(refusal)) => {
            warnings.push(note(refusal));
            Ok(None)
        }
        other => other.map(Some),
    }
}
