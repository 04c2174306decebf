//! Keeps, for things other than tickets, the version in which each field last changed.

use baton_domain::versions::{Revision, Versioned};
use uuid::Uuid;

use crate::{Result, command::Writer};

impl Writer {
    /// Makes `after` the next version of `before`, unless they are the same or the edit clashes with another.
    pub async fn revise<T: Versioned>(&mut self, before: &T, after: &mut T, expected: Option<i64>) -> Result<()> {
        let revision = before.revision(after);
        self.revise_by(revision, after, expected).await
    }

    pub async fn revise_by<T: Versioned>(
        &mut self,
        revision: Revision<'_, T>,
        after: &mut T,
        expected: Option<i64>,
    ) -> Result<()> {
        let (workspace, id, next) = (self.workspace, after.id(), revision.version + 1);
        if let Some(expected) = expected {
            let query = sql!("SELECT field, version FROM @field_versions WHERE subject_id = ?", id);
            revision.check(expected, &self.db.all(query).await?.into_iter().collect())?;
        }
        for edit in revision.edits {
            let key = columns! { workspace_id: workspace, subject_id: id, field: edit.field };
            self.db.execute(key.upsert_into("field_versions", columns! { version: next })).await?;
            after.set_version(next);
        }
        Ok(())
    }

    pub async fn forget_versions(&mut self, id: impl Into<Uuid>) -> Result<()> {
        let delete =
            sql!("DELETE FROM field_versions WHERE workspace_id = ? AND subject_id = ?", self.workspace, id.into());
        self.db.execute(delete).await.map(drop)
    }
}
