//! Imports tickets from another tracker, in chunks that leave room for other people's writes.
//!
//! Tickets come first and relations second, since a child may precede its parent. A ticket's digest is stored only once
//! both are done, so an import that was cut short is finished by running it again.

mod apply;

use std::{collections::HashMap, time::Duration};

use baton_domain::{
    import::{Import, ImportRelations, ImportReport, ImportTickets, ImportedTicket},
    members::{Access, Actor},
};

use crate::{Baton, Result, secrets::sha256};

const CHUNK: usize = 200;
/// Without it, SQLite would hand the lock straight back to us, and another process's write would starve.
pub(crate) const PAUSE: Duration = Duration::from_millis(20);

/// Stands for all that the file says of a ticket, wherever in the file it is.
fn digest(ticket: &ImportedTicket) -> String {
    sha256(&serde_json::json!(ImportedTicket { row: 0, ..ticket.clone() }).to_string())
}

impl Baton {
    /// `progress` hears how many steps are done, and of how many. A dry run only counts.
    pub async fn import(
        &self,
        actor: &Actor,
        mut import: Import,
        dry_run: bool,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<ImportReport> {
        actor.authorize(Access::System)?;
        let query = sql!(
            "SELECT external_key, import_digest FROM tickets
             WHERE workspace_id = ? AND external_key IS NOT NULL AND provider = ?",
            actor.workspace.id,
            import.provider
        );
        let known: HashMap<String, Option<String>> = self.pools().read().await?.all(query).await?.into_iter().collect();
        import.vet_tickets();
        import.vet_relations(|key| known.contains_key(key));

        let Import { provider, mut tickets, skipped, mut warnings } = import;
        let in_file = tickets.len();
        tickets.retain(|ticket| known.get(&ticket.external_key).is_none_or(|stored| *stored != Some(digest(ticket))));
        // Keys then rise with age, as they do for tickets made here.
        tickets.sort_by_key(|ticket| (ticket.created_at, ticket.row));
        let updated = tickets.iter().filter(|ticket| known.contains_key(&ticket.external_key)).count();

        if !dry_run {
            let related: Vec<_> = tickets.iter().filter(|ticket| !ticket.relations.is_empty()).collect();
            let (mut done, total) = (0, tickets.len() + related.len());
            for chunk in tickets.chunks(CHUNK) {
                let command = ImportTickets { provider: provider.clone(), tickets: chunk.to_vec() };
                warnings.extend(self.execute(actor, command).await?);
                done += chunk.len();
                progress(done, total);
                tokio::time::sleep(PAUSE).await;
            }
            for chunk in related.chunks(CHUNK) {
                let command =
                    ImportRelations { provider: provider.clone(), tickets: chunk.iter().copied().cloned().collect() };
                warnings.extend(self.execute(actor, command).await?);
                done += chunk.len();
                progress(done, total);
                tokio::time::sleep(PAUSE).await;
            }
        }

        let mut skipped_rows = skipped;
        skipped_rows.sort_by_key(|note| note.row);
        warnings.sort_by_key(|note| note.row);
        Ok(ImportReport {
            created: tickets.len() - updated,
            updated,
            unchanged: in_file - tickets.len(),
            skipped: skipped_rows.len(),
            skipped_rows,
            warnings,
        })
    }
}
