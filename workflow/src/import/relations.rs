//! Adds the parents and links that had to wait for every ticket to exist.

use baton_domain::{
    import::{ImportRelations, Note},
    links::RelationKind,
};

use super::tolerate;
use crate::{Result, command::Handle, command::Writer, store::Sql};

impl Handle for ImportRelations {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let mut keys = Vec::new();
        for row in &self.tickets {
            keys.extend(row.relations.iter().map(|it| it.target.as_str()).chain([row.key.as_str()]));
        }
        let stored = writer.imported(&self.source, keys).await?;
        let (mut warnings, mut finished) = (Vec::new(), Vec::new());
        for row in &self.tickets {
            let Some(ticket) = stored.get(&row.key) else { continue };
            for relation in &row.relations {
                let Some(target) = stored.get(&relation.target) else { continue };
                // A link changes neither ticket's row, so it can do with these copies.
                let is_link = !matches!(relation.kind, RelationKind::SubIssueOf | RelationKind::ParentOf);
                let related = async {
                    if is_link && ticket.deleted_at.or(target.deleted_at).is_none() {
                        return writer.relate(ticket, relation.kind, target).await;
                    }
                    let ticket = writer.ticket(&ticket.id.into()).await?;
                    let target = writer.ticket(&target.id.into()).await?;
                    writer.relate(&ticket, relation.kind, &target).await
                };
                tolerate(related.await, &mut warnings, |refusal| {
                    let (kind, target) = (relation.kind, &relation.target);
                    Note::on(row.row, &row.key, &format!("Its `{kind}` relation to {target} was left out. {refusal}"))
                })?;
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
