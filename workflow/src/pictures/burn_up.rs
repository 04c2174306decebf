//! Reads the history of a project's tickets from the log.

use std::collections::HashMap;

use baton_domain::{
    audit::{Content, EventKind, Field},
    ids::ProjectRef,
    members::Actor,
    pictures::{BurnUp, History, Standing, Step},
};

use crate::{
    Baton, Result,
    audit::changes_any,
    command::Reader,
    store::{Json, Load, Row, Sql},
};

/// Without its steps.
impl Load for History {
    fn load(row: &mut Row) -> Result<Self> {
        let (status, project, deleted_at): (_, _, Option<i64>) = row.take()?;
        let (iteration, estimate) = row.take()?;
        let now = Standing { status, project, iteration, estimate, in_trash: deleted_at.is_some() };
        Ok(Self { now, created_at: row.take()?, finished_at: row.take()?, steps: Vec::new() })
    }
}

impl Load for Step {
    fn load(row: &mut Row) -> Result<Self> {
        let (at, kind, content): (_, _, Option<Json<Content>>) = row.take()?;
        Ok(Self { at, kind, changes: content.map(|Json(content)| content.changes).unwrap_or_default() })
    }
}

impl Baton {
    pub async fn burn_up(&self, actor: &Actor, project: &ProjectRef) -> Result<BurnUp> {
        let mut reader = self.reader(actor).await?;
        let (project, zone) = (reader.project(project).await?, reader.time_zone(None).await?);
        // A move to another project is filed under that one. So the project's events only say which tickets it has had.
        let ever = sql!("SELECT DISTINCT ticket_id FROM @events WHERE project_id = ?", project.id);
        let histories: Vec<_> = reader.histories(ever, &[Field::Project]).await?.into_values().collect();
        Ok(BurnUp::of(&project, &histories, reader.now, &zone))
    }
}

impl Reader {
    /// By number, of the tickets whose ids `ever` selects, with their edits of these fields. It is one statement, so that
    /// tickets and events are of one moment.
    pub async fn histories(&mut self, ever: Sql, fields: &[Field]) -> Result<HashMap<i64, History>> {
        // The `|| ''` keeps both databases off the index by kind, which spans the workspace.
        let query = sql!(
            "WITH ever (id) AS (?)
             SELECT t.number, t.status, t.project_id, t.deleted_at, t.iteration_id, t.estimate, t.created_at, t.finished_at,
                 e.at, e.kind, CASE WHEN e.kind <> ? THEN e.content END
             FROM ever CROSS JOIN @tickets t CROSS JOIN @events e
             WHERE t.id = ever.id AND e.ticket_id = t.id
               AND (e.kind || '' IN ? OR (e.kind || '' = ? AND (?)))
             ORDER BY e.seq + 0",
            ever,
            EventKind::TicketCreated,
            Step::KINDS.as_slice(),
            EventKind::TicketUpdated,
            changes_any(fields)
        );
        let mut histories = HashMap::<i64, History>::new();
        for (number, history, step) in self.db.all(query).await? {
            histories.entry(number).or_insert(history).steps.push(step);
        }
        Ok(histories)
    }
}
