//! The projects that a file names. One that an earlier import brought is never made again, whatever became of it.

use std::collections::{HashMap, HashSet};

use baton_domain::{
    Refusal,
    audit::{Event, EventKind, Field},
    ids::ProjectId,
    import::{ImportProjects, ImportedProject, Note},
    members::Via,
    projects::{CreateProject, ProjectTag, Visibility},
    search::fold,
};

use super::tolerate;
use crate::command::{Handle, Reader, Writer};
use crate::{Error, Result, audit::RECORD};

#[derive(Clone, PartialEq)]
pub(super) enum Named {
    Present(ProjectTag),
    Deleted,
    New,
}

/// What names have meant, by their folded form: to earlier imports, and to anyone.
#[derive(Default)]
pub(super) struct FormerNames {
    imported: HashMap<String, ProjectId>,
    any: HashMap<String, ProjectId>,
    once_private: HashSet<ProjectId>,
}

impl Reader {
    /// A private project's tickets go into an open one only if someone here has opened that.
    pub(super) async fn check_stays_private(&mut self, projects: &[ImportedProject], again: bool) -> Result<()> {
        let private: Vec<_> = projects.iter().filter(|it| it.visibility == Visibility::Private).collect();
        let former = self.former_names(again && !private.is_empty()).await?;
        for ImportedProject { name, .. } in private {
            if let Some(Named::Present(here)) = Error::unless_refused(self.project_named(name, &former).await)?
                && !former.once_private.contains(&here.id)
                && self.if_private(Some(here.id)).await?.is_none()
            {
                let why = format!("The project {name} is private in the file. Make {} private here first.", here.name);
                return Err(Refusal::invalid(why).into());
            }
        }
        Ok(())
    }

    /// A source that is new has no past here, so its names mean only what they mean today.
    pub(super) async fn former_names(&mut self, again: bool) -> Result<FormerNames> {
        let mut names = FormerNames::default();
        if again {
            let query = sql!(
                "SELECT {RECORD} FROM @events e WHERE e.kind IN (?, ?) ORDER BY e.seq",
                EventKind::ProjectCreated,
                EventKind::ProjectUpdated
            );
            for event in self.db.all::<Event>(query).await? {
                let named = event.project_id.map(|id| (fold(&event.subject), id));
                names.imported.extend(named.clone().filter(|_| event.via == Via::Import));
                names.any.extend(named);
                let was_private =
                    event.change(Field::Visibility).is_some_and(|it| it.before == Visibility::Private.as_str());
                names.once_private.extend(event.project_id.filter(|_| was_private));
            }
        }
        Ok(names)
    }

    pub(super) async fn project_named(&mut self, name: &str, former: &FormerNames) -> Result<Named> {
        let by_id = |names: &HashMap<_, ProjectId>| names.get(&fold(name)).map(|&id| id.into());
        for reference in [by_id(&former.imported), Some(name.into()), by_id(&former.any)].iter().flatten() {
            if let Some(project) = self.find_project_tag(reference).await? {
                return Ok(Named::Present(project));
            }
        }
        Ok(if former.any.contains_key(&fold(name)) { Named::Deleted } else { Named::New })
    }
}

impl Handle for ImportProjects {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let (mut people, mut warnings) = (writer.people().await?, Vec::new());
        let former = writer.former_names(self.again).await?;
        for project in self.projects {
            let note = |refusal| Note::on(project.row, &project.name, &format!("The project was left out. {refusal}"));
            let namesake = writer.project_named(&project.name, &former).await;
            if tolerate(namesake, &mut warnings, note)? != Some(Named::New) {
                continue;
            }
            let (lead, awaited) = people.find(project.lead.as_deref());
            let new = CreateProject {
                name: project.name.clone(),
                description: Some(project.description.clone()),
                color: Some(project.color),
                lead: lead.map(|lead| lead.id.into()),
                target_date: project.target_date,
                status: Some(project.status),
                visibility: Some(project.visibility),
            };
            if let Some(made) = tolerate(new.handle(writer).await, &mut warnings, note)? {
                writer
                    .db
                    .execute(sql!("UPDATE projects SET created_at = ? WHERE id = ?", project.created_at, made.id))
                    .await?;
                awaited.into_iter().for_each(|lead| people.await_as_lead(&lead, made.id));
            }
        }
        writer.remember_awaited(people).await.map(|()| warnings)
    }
}
