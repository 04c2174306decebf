//! Projects.

mod members;
mod updates;

use std::collections::BTreeMap;

use baton_domain::audit::EventKind;
use baton_domain::following::{Follow, Followed};
use baton_domain::ids::{ProjectId, ProjectRef};
use baton_domain::members::Actor;
use baton_domain::projects::{
    CreateProject, DeleteProject, EditProject, Project, ProjectPatch, ProjectTag, Visibility, check_making_public,
};
use baton_domain::search::fold;
use baton_domain::tickets::StatusCounts;
use baton_domain::{Code, Refusal};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::members::PRINCIPAL;
use crate::secrets::new_id;
use crate::store::{Columns, Load, Row, Sql};
use crate::tickets::Tallied;
use crate::{Baton, Result};

load_fields!(ProjectTag { id, name, color });

/// Without its counts.
impl Load for Project {
    fn load(row: &mut Row) -> Result<Self> {
        let blank = Self::blank(row.take()?, row.take()?);
        Ok(Self {
            version: row.take()?,
            name: row.take()?,
            description: row.take()?,
            color: row.take()?,
            target_date: row.take()?,
            status: row.take()?,
            lead: row.take()?,
            visibility: if row.take::<Option<ProjectId>>()?.is_some() {
                Visibility::Private
            } else {
                Visibility::Workspace
            },
            ..blank
        })
    }
}

impl Baton {
    /// Active ones first, each group by name.
    pub async fn projects(&self, actor: &Actor) -> Result<Vec<Project>> {
        self.reader(actor).await?.projects().await
    }

    pub async fn project(&self, actor: &Actor, project: &ProjectRef) -> Result<Project> {
        self.reader(actor).await?.project(project).await
    }
}

fn count(project: &mut Project, tallies: &mut BTreeMap<String, StatusCounts>) {
    project.counts = tallies.remove(&project.id.to_string()).unwrap_or_default();
    project.progress = project.counts.progress();
}

fn named(reference: &ProjectRef) -> Sql {
    match reference.id() {
        Some(id) => sql!("projects.id = ?", id),
        None => sql!("projects.folded_name = ?", fold(reference.as_str())),
    }
}

impl Reader {
    pub async fn projects(&mut self) -> Result<Vec<Project>> {
        let reader = self;
        let (mut projects, mut tallies) = at_once!(
            reader: reader.uncounted_projects().await,
            reader.tallies(Tallied::Project, None).await
        )?;
        projects.iter_mut().for_each(|project| count(project, &mut tallies));
        Ok(projects)
    }

    pub async fn uncounted_projects(&mut self) -> Result<Vec<Project>> {
        let mut projects = self.projects_where(sql!("TRUE")).await?;
        projects.sort_by_cached_key(|project| (project.status, fold(&project.name)));
        Ok(projects)
    }

    pub async fn project_tag(&mut self, reference: &ProjectRef) -> Result<ProjectTag> {
        Ok(self.find_project_tag(reference).await?.ok_or_else(|| Refusal::not_found("project", reference))?)
    }

    pub async fn find_project_tag(&mut self, reference: &ProjectRef) -> Result<Option<ProjectTag>> {
        let query = sql!("SELECT id, name, color FROM @projects WHERE ?", named(reference));
        self.db.first(query).await
    }

    pub async fn project(&mut self, reference: &ProjectRef) -> Result<Project> {
        let found = self.projects_where(named(reference)).await?.pop();
        let mut project = found.ok_or_else(|| Refusal::not_found("project", reference))?;
        let mut tallies = self.tallies(Tallied::Project, Some(project.id.to_string())).await?;
        count(&mut project, &mut tallies);
        Ok(project)
    }

    async fn projects_where(&mut self, condition: Sql) -> Result<Vec<Project>> {
        let query = sql!(
            "SELECT projects.id, projects.created_at, version, projects.name, description, color, target_date, status,
                {PRINCIPAL}, hidden.project_id
             FROM @projects LEFT JOIN @all_principals p ON p.id = lead_id
             LEFT JOIN @private_projects hidden ON hidden.project_id = projects.id WHERE ?",
            condition
        );
        self.db.all(query).await
    }

    async fn patched(&mut self, project: &Project, patch: &ProjectPatch) -> Result<Project> {
        let mut after = project.clone();
        patch.apply_values(&mut after)?;
        match &patch.lead {
            // A lead who has left stays until someone chooses another.
            Some(Some(lead)) if lead.id().is_some() && lead.id() == project.lead.as_ref().map(|it| it.id) => {}
            Some(Some(lead)) => after.lead = Some(self.principal(lead).await?),
            Some(None) => after.lead = None,
            None => {}
        }
        let namesake = sql!("@all_projects WHERE folded_name = ? AND id <> ?", fold(&after.name), after.id);
        if self.db.exists(namesake).await? {
            return Err(Refusal::new(
                Code::AlreadyExists,
                format!("There is a project called {} already.", after.name),
            )
            .into());
        }
        Ok(after)
    }
}

fn mutable_columns(project: &Project) -> Columns {
    columns! {
        version: project.version,
        name: project.name,
        folded_name: fold(&project.name),
        description: project.description,
        color: project.color,
        lead_id: project.lead.as_ref().map(|lead| lead.id),
        target_date: project.target_date,
        status: project.status,
    }
}

impl Handle for CreateProject {
    async fn handle(self, writer: &mut Writer) -> Result<Project> {
        let blank = Project::blank(new_id(), writer.now);
        let project = writer.patched(&blank, &self.into_patch()).await?;
        let identity = columns! { id: project.id, workspace_id: writer.workspace, created_at: project.created_at };
        writer.db.execute(identity.and(mutable_columns(&project)).insert_into("projects")).await?;
        writer
            .record(Entry::on_project(EventKind::ProjectCreated, &project).changes(blank.changes_to(&project)))
            .await?;
        writer.store_audience(&blank, &project).await?;
        if writer.actor.is_human() {
            Follow { subject: Followed::Project(project.id.into()), following: true }.handle(writer).await?;
        }
        Ok(project)
    }
}

impl Handle for EditProject {
    async fn handle(self, writer: &mut Writer) -> Result<Project> {
        let before = writer.project(&self.project).await?;
        let mut after = writer.patched(&before, &self.patch).await?;
        before.check_audience(&after, &writer.actor)?;
        writer.revise(&before, &mut after, self.patch.expected_version).await?;
        let changes = before.changes_to(&after);
        if !changes.is_empty() {
            let update = sql!("UPDATE projects SET ? WHERE id = ?", mutable_columns(&after).assignments(), after.id);
            writer.db.execute(update).await?;
            writer.record(Entry::on_project(EventKind::ProjectUpdated, &after).changes(changes)).await?;
            writer.store_audience(&before, &after).await?;
        }
        Ok(after)
    }
}

impl Handle for DeleteProject {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let project = writer.project(&self.project).await?;
        let tickets = writer.ticket_ids_where(sql!("t.project_id = ?", project.id)).await?;
        if project.is_private() && !tickets.is_empty() {
            check_making_public(&format!("the tickets of {}", project.name), self.make_public, &writer.actor)?;
        }
        writer.stop_plan_of(project.id).await?;
        writer.forget_followers(project.id).await?;
        writer.delete_templates_of(project.id).await?;
        writer.forget_project_in_views(&project).await?;
        writer.delete_updates_where(sql!("project_id = ?", project.id)).await?;
        writer.edit_all(&tickets, "project_id", |ticket| ticket.project = None).await?;
        writer.forget_tallies(project.id).await?;
        let members = columns! { workspace_id: writer.workspace, project_id: project.id };
        writer.db.execute(sql!("DELETE FROM project_members WHERE ?", members.conditions())).await?;
        writer.forget_versions(project.id).await?;
        writer.db.execute(sql!("DELETE FROM projects WHERE id = ?", project.id)).await?;
        let changes =
            project.changes_to(&Project { visibility: project.visibility, ..Project::blank(project.id, writer.now) });
        writer.record(Entry::on_project(EventKind::ProjectDeleted, &project).changes(changes)).await.map(drop)
    }
}
