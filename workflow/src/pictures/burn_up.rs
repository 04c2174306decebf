//! Reads the history of a project's tickets from the log.

use std::collections::HashMap;

use baton_domain::{
    audit::{Content, EventKind, Field},
    ids::{ProjectId, ProjectRef},
    members::Actor,
    pictures::{BurnUp, History, Standing, Step},
};

use crate::{
    Baton, Result,
    command::Reader,
    store::{Json, Load, Row},
};

/// Without its steps.
impl Load for History {
    fn load(row: &mut Row) -> Result<Self> {
        let (status, project, deleted_at): (_, _, Option<i64>) = row.take()?;
        let now = Standing { status, project, in_trash: deleted_at.is_some() };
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
        Ok(BurnUp::of(&project, &reader.histories(project.id).await?, reader.now, &zone))
    }
}

impl Reader {
    /// A move to another project is filed under that one. So the project's events only say which tickets it has had,
    /// and the steps come from each ticket's own. It is one statement, so that tickets and events are of one moment.
    async fn histories(&mut self, project: ProjectId) -> Result<Vec<History>> {
        // In JSON a quote in someone's text is escaped, so only a real change of project matches.
        let names_project = format!(r#"%"field":"{}"%"#, Field::Project);
        // The `|| ''` keeps both databases off the index by kind, which spans the workspace.
        let query = sql!(
            "WITH ever (id) AS (SELECT DISTINCT ticket_id FROM @events WHERE project_id = ?)
             SELECT t.number, t.status, t.project_id, t.deleted_at, t.created_at, t.finished_at,
                 e.at, e.kind, CASE WHEN e.kind <> ? THEN e.content END
             FROM ever CROSS JOIN @tickets t CROSS JOIN @events e
             WHERE t.id = ever.id AND e.ticket_id = t.id
               AND (e.kind || '' IN ? OR (e.kind || '' = ? AND e.content LIKE ?))
             ORDER BY e.seq + 0",
            project,
            EventKind::TicketCreated,
            Step::KINDS.as_slice(),
            EventKind::TicketUpdated,
            names_project
        );
        let mut histories = HashMap::<i64, History>::new();
        for (number, history, step) in self.db.all(query).await? {
            histories.entry(number).or_insert(history).steps.push(step);
        }
        Ok(histories.into_values().collect())
    }
}
