//! Imports tickets from another tracker, in chunks that leave room for other people's writes, and exports them.
//!
//! Tickets come first and relations second, since a child may precede its parent. A ticket's digest is stored only once
//! both are done, so an import that was cut short is finished by running it again.

mod choices;
mod comments;
mod export;
mod keys;
mod origins;
mod people;
mod planning;
mod projects;
mod relations;
mod tickets;
mod updates;

use std::time::Duration;

use baton_domain::{
    Refusal,
    audit::EventKind,
    import::{
        Import, ImportProjects, ImportRelations, ImportReport, ImportTickets, ImportedTicket, Note, PLAIN,
        RecordImport, RememberSource, Source, Stored,
    },
    members::{Access, Actor, Via},
};
use origins::Known;
pub(crate) use people::People;

use crate::{Baton, Error, Result, audit::Entry, command::Handle, command::Writer, secrets::sha256};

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
    /// `progress` hears how much is done, and of how much. A dry run tries the rows that are known, and keeps nothing.
    pub async fn import(
        &self,
        actor: &Actor,
        mut import: Import,
        dry_run: bool,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<ImportReport> {
        actor.authorize(Access::Admin)?;
        let importer = Actor::system(actor.workspace.clone(), Via::Import);
        self.reader(&importer).await?.check_is_foreign(&import).await?;
        let mut source =
            import.source.take().unwrap_or_else(|| Source::of(&import.provider, "", &Default::default(), &[]));
        let people = self.reader(&importer).await?.apply_choices(&mut import, &source).await?;
        let inherited = match import.provider.as_str() {
            PLAIN => self.reader(&importer).await?.inherited_keys(&source, &import.tickets).await?,
            _ => Vec::new(),
        };
        let known_as = if inherited.is_empty() { source.id.clone() } else { PLAIN.to_owned() };
        let known = self.reader(&importer).await?.known_from(&known_as).await?;
        self.reader(&importer).await?.recognise(&mut import, &known_as, &known).await?;
        let mut dangling = import.vet_relations(|key| known.contains_key(key));
        // A plain file's keys can hold titles, and a redaction does not reach the source's record.
        dangling.retain(|_, _| import.provider != PLAIN);
        let awaited = std::mem::take(&mut source.awaited);
        let (completed, still_awaited) = keys::complete_awaited(&awaited, &import.tickets, &known, dangling);

        let (statuses, sample, again) = (import.status_mappings(), import.sample(), !known.is_empty());
        self.reader(&importer).await?.check_stays_private(&import.projects, again).await?;
        let unsaid = source.unsaid_by(&import.feeders, again);
        let last_number = self.reader(&importer).await?.db.one(sql!("SELECT last_number FROM @workspaces")).await?;
        keys::number(&mut import, &source.id, &known, &actor.workspace, last_number);
        let Import {
            format,
            provider,
            projects,
            mut planning,
            columns,
            priorities,
            mut tickets,
            skipped: mut skipped_rows,
            mut warnings,
            ..
        } = import;
        // They come last, or a template that is due would take a key, and a draft would list every ticket as new.
        let writings = planning.split_off_writings();
        let in_file = tickets.len();
        let ordered_behind = tickets.iter().any(|ticket| ticket.rank.is_some()).then_some(last_number);
        tickets.retain(|ticket| match known.get(&ticket.external_key) {
            Some(Known { synced: true, .. }) => {
                warnings.push(ticket.note("It is synced now, so the file's copy was passed over."));
                false
            }
            Some(known) => known.digest != Some(digest(ticket)),
            None => true,
        });
        let is_known = |ticket: &ImportedTicket| known.contains_key(&ticket.external_key);
        let created = tickets.iter().filter(|ticket| !is_known(ticket)).count();

        if dry_run {
            tickets.retain(is_known);
            source.id = known_as;
        } else {
            if !tickets.is_empty() && !actor.is_system() {
                self.execute(actor, RecordImport { format: format.to_owned(), tickets: tickets.len() }).await?;
            }
            self.execute(&importer, RememberSource { source: source.awaiting(awaited), inherited }).await?;
            for projects in steps(projects, |_| 8) {
                warnings.extend(self.execute(&importer, ImportProjects { projects, again }).await?);
            }
            warnings.extend(self.import_planning(&importer, planning, again).await?);
        }
        let (mut done, total, mut unrelated, mut changed) = (0, 2 * tickets.len(), Vec::new(), Vec::new());
        for tickets in steps(tickets, |ticket| weight(ticket, is_known(ticket))) {
            let (count, step) = (
                tickets.len(),
                ImportTickets {
                    provider: provider.clone(),
                    source: source.clone(),
                    again,
                    tickets,
                    unsaid: unsaid.clone(),
                    ordered_behind,
                },
            );
            let stored = match dry_run {
                true => Stored { unrelated: Vec::new(), ..step.handle(&mut self.trial(&importer).await?).await? },
                false => self.execute(&importer, step).await?,
            };
            done += 2 * count - stored.unrelated.len();
            warnings.extend(stored.warnings);
            unrelated.extend(stored.unrelated);
            changed.extend(stored.changed);
            progress(done, total);
            tokio::time::sleep(PAUSE).await;
        }
        if !dry_run {
            unrelated.extend(self.reader(&importer).await?.without_second_parents(&source.id, completed).await?);
        }
        for tickets in steps(unrelated, |ticket| 1 + 3 * ticket.relations.len()) {
            done = total.min(done + tickets.len());
            warnings.extend(self.execute(&importer, ImportRelations { source: source.id.clone(), tickets }).await?);
            progress(done, total);
            tokio::time::sleep(PAUSE).await;
        }
        if !dry_run {
            warnings.extend(self.import_planning(&importer, writings, again).await?);
            self.execute(&importer, RememberSource { source: source.awaiting(still_awaited), inherited: Vec::new() })
                .await?;
        }

        skipped_rows.sort_by_key(|note| note.row);
        warnings.sort_by_key(|note| note.row);
        Ok(ImportReport {
            format: format.to_owned(),
            created,
            updated: changed.len(),
            unchanged: in_file - created - changed.len(),
            skipped: skipped_rows.len(),
            statuses,
            priorities,
            columns,
            people,
            project: source.project,
            sample,
            time_zone: source.time_zone,
            changed,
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
