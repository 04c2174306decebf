//! Who is in a project, and whether anyone else sees it.

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::ProjectRef;
use baton_domain::members::{Actor, Member, Principal};
use baton_domain::projects::{AddProjectMember, Project, RemoveProjectMember};
use baton_domain::search::fold;

use crate::Baton;
use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::store::Columns;

impl Baton {
    /// People and then agents, each by name.
    pub async fn project_members(&self, actor: &Actor, project: &ProjectRef) -> Result<Vec<Member>> {
        let mut reader = self.reader(actor).await?;
        let project = reader.project_tag(project).await?.id;
        let mut members = reader
            .members_where(sql!("p.id IN (SELECT principal_id FROM @project_members WHERE project_id = ?)", project))
            .await?;
        members.sort_by_cached_key(|member| (member.kind, fold(&member.name), member.id));
        Ok(members)
    }
}

impl Writer {
    pub(super) async fn store_audience(&mut self, before: &Project, after: &Project) -> Result<()> {
        let row = columns! { workspace_id: self.workspace, project_id: after.id };
        match (before.is_private(), after.is_private()) {
            (false, true) => self.db.execute(row.insert_into("private_projects")).await?,
            (true, false) => self.db.execute(sql!("DELETE FROM private_projects WHERE ?", row.conditions())).await?,
            _ => 0,
        };
        for member in after.newcomers(before, &self.actor) {
            self.add_to_project(after, &member).await?;
        }
        Ok(())
    }

    pub async fn add_to_project(&mut self, project: &Project, member: &Principal) -> Result<()> {
        let row = self.membership(project, member).insert_into("project_members");
        if self.db.execute(sql!("? ON CONFLICT DO NOTHING", row)).await? > 0 {
            self.record(
                Entry::on_project(EventKind::ProjectMemberAdded, project)
                    .changes([Change::added(Field::Member, member)]),
            )
            .await?;
        }
        Ok(())
    }

    fn membership(&self, project: &Project, member: &Principal) -> Columns {
        columns! { workspace_id: self.workspace, principal_id: member.id, project_id: project.id }
    }
}

impl Handle for AddProjectMember {
    async fn handle(self, writer: &mut Writer) -> Result<Member> {
        let (project, member) = (writer.project(&self.project).await?, writer.member(&self.principal).await?);
        project.check_keeper(&writer.actor)?;
        writer.add_to_project(&project, &member.principal()).await.map(|()| member)
    }
}

impl Handle for RemoveProjectMember {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (project, member) = (writer.project(&self.project).await?, writer.principal(&self.principal).await?);
        project.check_remover(&writer.actor, &member)?;
        let delete = sql!("DELETE FROM project_members WHERE ?", writer.membership(&project, &member).conditions());
        if writer.db.execute(delete).await? > 0 {
            writer
                .record(
                    Entry::on_project(EventKind::ProjectMemberRemoved, &project)
                        .changes([Change::removed(Field::Member, member)]),
                )
                .await?;
        }
        Ok(())
    }
}
