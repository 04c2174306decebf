//! Projects.

use baton_domain::{
    Code, Refusal,
    audit::EventKind,
    ids::ProjectRef,
    members::Actor,
    projects::{CreateProject, DeleteProject, EditProject, Project, ProjectPatch, ProjectTag},
    search::fold,
};

use crate::{
    Baton, Result,
    audit::Entry,
    execute::Handle,
    members::PRINCIPAL,
    secrets::new_id,
    store::{Columns, Load, Row, Sql},
    tickets::Scope,
    transaction::{Reader, Writer},
};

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
            ..blank
        })
    }
}

impl Baton {
    /// Active ones first, each group by name.
    pub async fn projects(&self, actor: &Actor) -> Result<Vec<Project>> {
        let mut projects = self.reader(actor).await?.projects_where(sql!("TRUE")).await?;
        projects.sort_by_cached_key(|project| (project.status, fold(&project.name)));
        Ok(projects)
    }

    pub async fn project(&self, actor: &Actor, project: &ProjectRef) -> Result<Project> {
        self.reader(actor).await?.project(project).await
    }
}

fn named(reference: &ProjectRef) -> Sql {
    match reference.id() {
        Some(id) => sql!("projects.id = ?", id),
        None => sql!("projects.folded_name = ?", fold(reference.as_str())),
    }
}

impl Reader {
    pub async fn project_tag(&mut self, reference: &ProjectRef) -> Result<ProjectTag> {
        Ok(self.find_project_tag(reference).await?.ok_or_else(|| Refusal::not_found("project", reference))?)
    }

    pub async fn find_project_tag(&mut self, reference: &ProjectRef) -> Result<Option<ProjectTag>> {
        let query =
            sql!("SELECT id, name, color FROM projects WHERE workspace_id = ? AND ?", self.workspace, named(reference));
        self.db.first(query).await
    }

    pub async fn project(&mut self, reference: &ProjectRef) -> Result<Project> {
        Ok(self
            .projects_where(named(reference))
            .await?
            .pop()
            .ok_or_else(|| Refusal::not_found("project", reference))?)
    }

    async fn projects_where(&mut self, condition: Sql) -> Result<Vec<Project>> {
        let query = sql!(
            "SELECT projects.id, projects.created_at, version, projects.name, description, color, target_date, status,
                {PRINCIPAL}
             FROM projects LEFT JOIN principals p ON p.id = lead_id WHERE projects.workspace_id = ? AND ?",
            self.workspace,
            condition
        );
        let mut projects: Vec<Project> = self.db.all(query).await?;
        let only = if let [project] = projects.as_slice() { Some(project.id.to_string()) } else { None };
        let mut tallies = self.tallies(Scope::Project, only).await?;
        for project in &mut projects {
            project.counts = tallies.remove(&project.id.to_string()).unwrap_or_default();
            project.progress = project.counts.progress();
        }
        Ok(projects)
    }

    async fn patched(&mut self, project: &Project, patch: &ProjectPatch) -> Result<Project> {
        let mut after = project.clone();
        patch.apply_values(&mut after)?;
        match &patch.lead {
            Some(Some(lead)) => after.lead = Some(self.principal(lead).await?),
            Some(None) => after.lead = None,
            None => {}
        }
        let namesake = sql!(
            "projects WHERE workspace_id = ? AND folded_name = ? AND id <> ?",
            self.workspace,
            fold(&after.name),
            after.id
        );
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
        Ok(project)
    }
}

impl Handle for EditProject {
    async fn handle(self, writer: &mut Writer) -> Result<Project> {
        let before = writer.project(&self.project).await?;
        let mut after = writer.patched(&before, &self.patch).await?;
        writer.revise(&before, &mut after, self.patch.expected_version).await?;
        let changes = before.changes_to(&after);
        if !changes.is_empty() {
            let update = sql!("UPDATE projects SET ? WHERE id = ?", mutable_columns(&after).assignments(), after.id);
            writer.db.execute(update).await?;
            writer.record(Entry::on_project(EventKind::ProjectUpdated, &after).changes(changes)).await?;
        }
        Ok(after)
    }
}

impl Handle for DeleteProject {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let project = writer.project(&self.project).await?;
        for id in writer.ticket_ids_where(sql!("t.project_id = ?", project.id)).await? {
            let before = writer.ticket_even_in_trash(&id.into()).await?;
            writer.edit_ticket(&before, |ticket| ticket.project = None).await?;
        }
        writer.forget_versions(project.id).await?;
        writer.db.execute(sql!("DELETE FROM projects WHERE id = ?", project.id)).await?;
        let changes = project.changes_to(&Project::blank(project.id, writer.now));
        writer.record(Entry::on_project(EventKind::ProjectDeleted, &project).changes(changes)).await.map(drop)
    }
}
