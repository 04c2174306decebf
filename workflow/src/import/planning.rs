//! Iterations, labels' colours, templates and projects' updates, out of a workspace and into another.

use std::collections::HashSet;

use baton_domain::Refusal;
use baton_domain::audit::{Event, EventKind, Field};
use baton_domain::import::{AdoptPlanning, ImportPlanning, ImportedIteration, ImportedUpdate, Note, name_in_files};
use baton_domain::iterations::{CreateIteration, Iteration};
use baton_domain::limits;
use baton_domain::members::{Actor, Via};
use baton_domain::projects::{ProjectTag, ProjectUpdate};
use baton_domain::search::fold;
use baton_domain::templates::{CreateTemplate, TemplatePatch};

use super::projects::{FormerNames, Named};
use super::tolerate;
use crate::audit::RECORD;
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

    pub(super) async fn import_planning(
        &self,
        importer: &Actor,
        planning: ImportPlanning,
        again: bool,
    ) -> Result<Vec<Note>> {
        if planning == ImportPlanning::default() {
            return Ok(Vec::new());
        }
        self.execute(importer, AdoptPlanning { planning, again }).await
    }
}

impl Handle for AdoptPlanning {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let ImportPlanning { iterations, labels, templates, updates } = self.planning;
        let (brought, former) = (writer.brought_before(self.again).await?, writer.former_names(self.again).await?);
        let is_new = |kind: EventKind, name: &str| !brought.contains(&(kind, fold(name)));
        let mut warnings = Vec::new();
        let left_out = |row, name: &str| {
            let name = name.to_owned();
            move |refusal| Note::on(row, &name, &format!("It was left out. {refusal}"))
        };
        let known = writer.cadence().await?;
        for (row, ImportedIteration { name, start_date, end_date, repeats }) in iterations {
            if known.find(&name.as_str().into()).is_none() && is_new(EventKind::IterationCreated, &name) {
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
        for (row, label) in labels {
            let note = left_out(row, &label.name);
            tolerate(writer.adopt_label(label).await, &mut warnings, note)?;
        }
        for (row, template) in templates {
            let name = template.name.clone().unwrap_or_default();
            if is_new(EventKind::TemplateCreated, &name) {
                tolerate(writer.import_template(template, &former).await, &mut warnings, left_out(row, &name))?;
            }
        }
        for (row, update) in updates {
            let note = left_out(row, &update.project);
            if is_new(EventKind::ProjectUpdatePosted, &update.text) {
                tolerate(writer.import_update(update, &former).await, &mut warnings, note)?;
            }
        }
        Ok(warnings)
    }
}

impl Writer {
    /// The folded names of the iterations and templates that imports have made, and the texts of their updates.
    async fn brought_before(&mut self, again: bool) -> Result<HashSet<(EventKind, String)>> {
        let kinds = [EventKind::IterationCreated, EventKind::TemplateCreated, EventKind::ProjectUpdatePosted];
        let query = sql!("SELECT {RECORD} FROM @events e WHERE e.kind IN ?", kinds.as_slice());
        let events: Vec<Event> = if again { self.db.all(query).await? } else { Vec::new() };
        let named = |event: &Event| {
            let text = event.change(Field::Content).and_then(|change| change.after.as_str());
            (event.kind, fold(text.unwrap_or(&event.subject)))
        };
        Ok(events.iter().filter(|event| event.via == Via::Import).map(named).collect())
    }

    async fn project_meant(&mut self, name: &str, former: &FormerNames) -> Result<ProjectTag> {
        match self.project_named(name, former).await? {
            Named::Present(project) => Ok(project),
            Named::Deleted | Named::New => Err(Refusal::not_found("project", name).into()),
        }
    }

    /// An assignee who is no member here is left out. If it repeats, today's ticket is the source's to make.
    async fn import_template(&mut self, mut template: TemplatePatch, former: &FormerNames) -> Result<()> {
        let name = template.name.as_deref().map(fold);
        if self.templates().await?.iter().any(|known| Some(fold(&known.name)) == name) {
            return Ok(());
        }
        let people = self.people().await?;
        template.assignee = template.assignee.map(|named| Some(people.member(named?.as_str())?.id.into()));
        if let Some(Some(project)) = &mut template.project {
            *project = self.project_meant(project.as_str(), former).await?.id.into();
        }
        let mut made = CreateTemplate(template).handle(self).await?;
        made.last_date = Some(self.today().await?);
        self.store_template(&made).await
    }

    /// Only one that is later than the project's last, so a second import adds none twice.
    async fn import_update(
        &mut self,
        ImportedUpdate { project, author, health, text, created_at }: ImportedUpdate,
        former: &FormerNames,
    ) -> Result<()> {
        let project = self.project_meant(&project, former).await?;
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
