//! A project's updates, and the draft of its next.

use std::collections::HashMap;

use baton_domain::audit::{Change, Content, EventKind, Field};
use baton_domain::ids::{ProjectId, ProjectRef, ProjectUpdateId, TicketId};
use baton_domain::inbox::InboxKind;
use baton_domain::members::Actor;
use baton_domain::page::{Page, Paging};
use baton_domain::projects::{DeleteProjectUpdate, Development, NewProjectUpdate, PostProjectUpdate, ProjectUpdate};
use baton_domain::tickets::TicketTag;
use baton_domain::{Refusal, limits};
use jiff::civil::Date;
use serde::Deserialize;

use crate::audit::{Entry, changes_any};
use crate::command::{Handle, Reader, Writer};
use crate::inbox::NewInboxItem;
use crate::secrets::new_id;
use crate::store::{Json, Sql};
use crate::tickets::{TAG, is_blocked};
use crate::{Baton, Result};

impl Baton {
    /// The latest first.
    pub async fn project_updates(
        &self,
        actor: &Actor,
        project: &ProjectRef,
        paging: &Paging,
    ) -> Result<Page<ProjectUpdate>> {
        let mut reader = self.reader(actor).await?;
        let (project, size) = (reader.project_tag(project).await?.id, paging.size()?);
        let updates = reader.updates_before(project, paging.position()?.unwrap_or(i64::MAX), size + 1).await?;
        Ok(Page::cut(updates, size, |(seq, _)| *seq).map(|(_, Json(update))| update))
    }

    /// What has happened since the last update, with the forecast's health.
    pub async fn draft_project_update(&self, actor: &Actor, project: &ProjectRef) -> Result<NewProjectUpdate> {
        let forecast = self.forecast(actor, project).await?;
        let mut reader = self.reader(actor).await?;
        let (project, zone) = (reader.project(project).await?, reader.time_zone(None).await?);
        let last = reader.updates_before(project.id, i64::MAX, 1).await?.pop();
        let (seq, since) = last.map_or((0, project.created_at), |(seq, Json(update))| (seq, update.created_at));
        let [since, today] = [since, reader.now].map(|at| zone.to_datetime(at).date());
        Ok(NewProjectUpdate::draft(&reader.developments(project.id, seq).await?, &forecast, since, today))
    }
}

impl Reader {
    pub async fn updates_before(
        &mut self,
        project: ProjectId,
        seq: i64,
        most: usize,
    ) -> Result<Vec<(i64, Json<ProjectUpdate>)>> {
        let query = sql!(
            "SELECT seq, record FROM @project_updates WHERE project_id = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
            project,
            seq,
            most
        );
        self.db.all(query).await
    }

    /// Of each of its tickets, oldest first, from the events after `seq`.
    async fn developments(&mut self, project: ProjectId, seq: i64) -> Result<Vec<Development>> {
        use EventKind::*;
        let kinds = [TicketCreated, TicketStatusChanged, TicketCompleted, LinkAdded];
        let events = sql!(
            "SELECT ticket_id, kind, CASE WHEN kind = ? THEN content END FROM @events[by_project] e
             WHERE project_id = ? AND seq > ? AND (kind || '' IN ? OR kind || '' = ? AND (?)) ORDER BY seq",
            TicketUpdated,
            project,
            seq,
            kinds.as_slice(),
            TicketUpdated,
            changes_any(&[Field::Project, Field::DueDate])
        );
        let mut happened = HashMap::<TicketId, (Vec<_>, Vec<Change>)>::new();
        for (ticket, kind, content) in self.db.all::<(_, EventKind, Option<Json<Content>>)>(events).await? {
            let (kinds, changes) = happened.entry(ticket).or_default();
            kinds.push(kind);
            changes.extend(content.into_iter().flat_map(|Json(content)| content.changes));
        }
        let tickets = sql!(
            "SELECT {TAG}, t.due_date, CAST(CASE WHEN ? THEN 1 ELSE 0 END AS BIGINT) FROM @tickets[by_project] t
             WHERE t.project_id = ? AND t.deleted_at IS NULL ORDER BY t.number",
            is_blocked(),
            project
        );
        let development = |(ticket, due_date, has_blocker): (TicketTag, _, _)| {
            let (kinds, changes) = happened.remove(&ticket.id).unwrap_or_default();
            let first = |field| changes.iter().find(|change| change.field == field);
            Development {
                was_added: kinds.contains(&TicketCreated) || first(Field::Project).is_some(),
                was_moved: kinds.contains(&TicketStatusChanged) || kinds.contains(&TicketCompleted),
                was_linked: kinds.contains(&LinkAdded),
                was_due: first(Field::DueDate).and_then(|change| Date::deserialize(&change.before).ok()),
                ticket,
                due_date,
                has_blocker,
            }
        };
        Ok(self.db.all(tickets).await?.into_iter().map(development).collect())
    }
}

impl Writer {
    /// Nobody is told.
    pub async fn insert_update(&mut self, project: &str, update: &ProjectUpdate) -> Result<()> {
        limits::required_prose("update", &update.text)?;
        let changes = [Change::added(Field::Health, update.health), Change::added(Field::Content, &update.text)];
        let posted = Entry::new(EventKind::ProjectUpdatePosted, project).or_project(Some(update.project_id));
        let seq = self.record(posted.changes(changes)).await?;
        let row = columns! { id: update.id, workspace_id: self.workspace, project_id: update.project_id, seq: seq, record: Json(update) };
        self.db.execute(row.insert_into("project_updates")).await.map(drop)
    }

    /// With the notices of them.
    pub(super) async fn delete_updates_where(&mut self, condition: Sql) -> Result<()> {
        let delete =
            sql!("DELETE FROM project_updates WHERE workspace_id = ? AND ? RETURNING id", self.workspace, condition);
        for id in self.db.all::<ProjectUpdateId>(delete).await? {
            self.seeing_all().settle(id, &[InboxKind::ProjectUpdate]).await?;
        }
        Ok(())
    }
}

impl Handle for PostProjectUpdate {
    async fn handle(self, writer: &mut Writer) -> Result<ProjectUpdate> {
        let (project, NewProjectUpdate { health, text }) = (writer.project_tag(&self.project).await?, self.update);
        let (author_id, author_name) = (writer.actor.id(), writer.actor.name().to_owned());
        let update = ProjectUpdate {
            id: new_id(),
            project_id: project.id,
            author_id,
            author_name,
            health,
            text,
            created_at: writer.now,
        };
        writer.insert_update(&project.name, &update).await?;

        let mut followers = writer.followers_of_project(project.id).await?;
        followers.retain(|&follower| Some(follower) != author_id);
        let subject = format!("{}: {}", project.name, health.label());
        let news = NewInboxItem::new(InboxKind::ProjectUpdate, None, subject, update.id.into(), &update.text);
        writer.deliver_to_each(&followers, news.within(vec![project.id])).await.map(|()| update)
    }
}

impl Handle for DeleteProjectUpdate {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let project = writer.project_tag(&self.project).await?;
        let this = sql!("project_id = ? AND id = ?", project.id, self.update);
        let found =
            writer.db.records::<ProjectUpdate>(sql!("SELECT record FROM @project_updates WHERE ?", this)).await?.pop();
        found
            .ok_or_else(|| Refusal::not_found("update", self.update))?
            .check_deleter(writer.actor.id(), writer.actor.role)?;
        writer.delete_updates_where(this).await?;
        writer
            .record(Entry::new(EventKind::ProjectUpdateDeleted, &project.name).or_project(Some(project.id)))
            .await
            .map(drop)
    }
}
