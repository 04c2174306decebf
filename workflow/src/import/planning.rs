//! Iterations, labels' colours, templates and projects' updates, out of a workspace and into another.

use baton_domain::import::{ImportPlanning, ImportedIteration, ImportedUpdate, Note, name_in_files};
use baton_domain::iterations::{CreateIteration, Iteration};
use baton_domain::limits;
use baton_domain::members::Actor;
use baton_domain::projects::ProjectUpdate;
use baton_domain::search::fold;
use baton_domain::templates::{CreateTemplate, TemplatePatch};

use super::tolerate;
use crate::command::{Handle, Writer};
use crate::secrets::new_id;
use crate::store::Json;
use crate::{Baton, Result};

impl Baton {
    /// Lines have no numbers yet.
    pub async fn export_planning(&self, actor: &Actor) -> Result<ImportPlanning> {
        let (mut reader, mut planning) = (self.reader(actor).await?, ImportPlanning::default());
        for Iteration { name, start_date, end_date, repeats, .. } in reader.cadence().await?.all {
            planning.iterations.push((0, ImportedIteration { name, start_date, end_date, repeats }));
        }
        let labels = reader.colored_labels().await?;
        planning.labels.extend(labels.into_iter().filter(|label| label.color.is_some()).map(|label| (0, label)));

        let (members, projects) = (reader.members().await?, reader.uncounted_projects().await?);
        for mut template in reader.templates().await? {
            let assignee = members.iter().find(|it| template.assignee == Some(it.id.into()));
            let project = projects.iter().find(|it| template.project_id() == Some(it.id));
            (template.assignee, template.project) =
                (assignee.map(|it| name_in_files(it).into()), project.map(|it| it.name.clone().into()));
            planning.templates.push((0, template.into_patch()));
        }
        for project in projects {
            for (_, Json(update)) in reader.updates_before(project.id, i64::MAX, usize::MAX).await?.into_iter().rev() {
                let ProjectUpdate { author_name: author, health, text, created_at, .. } = update;
                planning
                    .updates
                    .push((0, ImportedUpdate { project: project.name.clone(), author, health, text, created_at }));
            }
        }
        Ok(planning)
    }
}

impl Handle for ImportPlanning {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let mut warnings = Vec::new();
        let left_out = |row, name: &str| {
            let name = name.to_owned();
            move |refusal| Note::on(row, &name, &format!("It was left out. {refusal}"))
        };
        let known = writer.cadence().await?;
        for (row, ImportedIteration { name, start_date, end_date, repeats }) in self.iterations {
            if known.find(&name.as_str().into()).is_none() {
                let note = left_out(row, &name);
                let new = CreateIteration {
                    name: Some(name),
                    start_date: Some(start_date),
                    end_date: Some(end_date),
                    repeats: Some(repeats),
                };
                tolerate(writer.add_iteration(new).await, &mut warnings, note)?;
            }
        }
        writer.keep_cadence().await?;
        for (row, label) in self.labels {
            let note = left_out(row, &label.name);
            tolerate(writer.adopt_label(label).await, &mut warnings, note)?;
        }
        for (row, template) in self.templates {
            let note = left_out(row, template.name.as_deref().unwrap_or_default());
            tolerate(writer.import_template(template).await, &mut warnings, note)?;
        }
        for (row, update) in self.updates {
            let note = left_out(row, &update.project);
            tolerate(writer.import_update(update).await, &mut warnings, note)?;
        }
        Ok(warnings)
    }
}

impl Writer {
    /// An assignee who is no member here is left out.
    async fn import_template(&mut self, mut template: TemplatePatch) -> Result<()> {
        let name = template.name.as_deref().map(fold);
        if self.templates().await?.iter().any(|known| Some(fold(&known.name)) == name) {
            return Ok(());
        }
        let people = self.people().await?;
        template.assignee = template.assignee.map(|named| Some(people.member(named?.as_str())?.id.into()));
        CreateTemplate(template).handle(self).await.map(drop)
    }

    /// Only one that is later than the project's last, so a second import adds none twice.
    async fn import_update(
        &mut self,
        ImportedUpdate { project, author, health, text, created_at }: ImportedUpdate,
    ) -> Result<()> {
        let project = self.project_tag(&project.into()).await?;
        let last = self.updates_before(project.id, i64::MAX, 1).await?.pop();
        if last.is_some_and(|(_, Json(last))| last.created_at >= created_at) {
            return Ok(());
        }
        let author_name = limits::line("author", &author, limits::NAME_CHARS)?;
        let update = ProjectUpdate {
            id: new_id(),
            project_id: project.id,
            author_id: None,
            author_name,
            health,
            text,
            created_at,
        };
        self.insert_update(&project.name, &update).await
    }
}
