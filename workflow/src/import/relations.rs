//! Adds the parents and links that had to wait for every ticket to exist.

use std::collections::HashMap;

use baton_domain::Refusal;
use baton_domain::import::{ImportRelations, ImportedRelation, Note, Unrelated};
use baton_domain::links::Edge;

use super::tolerate;
use crate::{Result, command::Handle, command::Writer, store::Sql};

impl Handle for ImportRelations {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let mut keys = Vec::new();
        for row in &self.tickets {
            keys.extend(row.relations.iter().map(|it| it.target.as_str()).chain([row.key.as_str()]));
        }
        let stored = writer.imported(&self.source, keys).await?;
        let tags: HashMap<_, _> = stored.values().map(|ticket| (ticket.id, ticket.tag())).collect();
        let (mut warnings, mut finished, mut links, mut linked_by) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for row in &self.tickets {
            let Some(ticket) = stored.get(&row.key) else { continue };
            for relation in &row.relations {
                let Some(target) = stored.get(&relation.target) else { continue };
                // A link changes neither ticket's row, so it can do with these copies.
                if let Ok(Edge::Link(link)) = relation.kind.edge(&tags[&ticket.id], &tags[&target.id])
                    && ticket.deleted_at.or(target.deleted_at).is_none()
                {
                    links.push((link, [ticket, target]));
                    linked_by.push((row, relation));
                    continue;
                }
                let related = async {
                    let ticket = writer.ticket(&ticket.id.into()).await?;
                    let target = writer.ticket(&target.id.into()).await?;
                    writer.relate(&ticket, relation.kind, &target).await
                };
                tolerate(related.await, &mut warnings, |refusal| left_out(row, relation, &refusal))?;
            }
            // Setting its parent made the ticket look as if it had changed just now; the file knows better.
            finished.push(sql!(
                "(?, ?, ?, ?)",
                ticket.id,
                row.updated_at.unwrap_or(ticket.updated_at),
                row.key,
                row.digest
            ));
        }
        for ((row, relation), verdict) in linked_by.into_iter().zip(writer.add_links(&links).await?) {
            warnings.extend(verdict.err().map(|refusal| left_out(row, relation, &refusal)));
        }
        for batch in Sql::batches(&finished) {
            let finished = sql!("(VALUES ?) AS finished", batch);
            let times =
                sql!("UPDATE tickets SET updated_at = finished.column2 FROM ? WHERE id = finished.column1", finished);
            writer.db.execute(times).await?;
            let digests = sql!(
                "UPDATE origins SET digest = finished.column4 FROM ?
                 WHERE workspace_id = ? AND source = ? AND key = finished.column3",
                finished,
                writer.workspace,
                self.source
            );
            writer.db.execute(digests).await?;
        }
        Ok(warnings)
    }
}

fn left_out(row: &Unrelated, ImportedRelation { kind, target }: &ImportedRelation, why: &Refusal) -> Note {
    Note::on(row.row, &row.key, &format!("Its `{kind}` relation to {target} was left out. {why}"))
}
