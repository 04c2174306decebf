//! Templates of tickets: keeping them, using them, and making their tickets on their days.

use baton_domain::assignments::TimerKind;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::{ProjectId, TemplateId, TemplateRef};
use baton_domain::inbox::InboxKind;
use baton_domain::labels::replace_label;
use baton_domain::members::Actor;
use baton_domain::projects::ProjectStatus;
use baton_domain::search::fold;
use baton_domain::templates::{
    CreateTemplate, DeleteTemplate, EditTemplate, MOST_TEMPLATES, Template, TemplatePatch, UseTemplate,
};
use baton_domain::tickets::{CreateTicket, Ticket};
use baton_domain::{Code, Refusal};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::inbox::NewInboxItem;
use crate::secrets::new_id;
use crate::store::Json;
use crate::{Baton, Error, Result};

impl Baton {
    /// By name.
    pub async fn templates(&self, actor: &Actor) -> Result<Vec<Template>> {
        self.reader(actor).await?.templates().await
    }

    pub async fn template(&self, actor: &Actor, reference: &TemplateRef) -> Result<Template> {
        self.reader(actor).await?.template(reference).await
    }

    /// The ticket that a template stands for today.
    pub async fn ticket_from(&self, actor: &Actor, reference: &TemplateRef) -> Result<CreateTicket> {
        let mut reader = self.reader(actor).await?;
        let (template, today) = (reader.template(reference).await?, reader.today().await?);
        reader.ticket_from(&template, today).await
    }
}

impl Reader {
    pub async fn templates(&mut self) -> Result<Vec<Template>> {
        let mut all: Vec<Template> = self.db.records(sql!("SELECT record FROM @templates")).await?;
        all.sort_by_cached_key(|template| (fold(&template.name), template.id));
        Ok(all)
    }

    async fn template(&mut self, reference: &TemplateRef) -> Result<Template> {
        let is_named = |it: &Template| Some(it.id) == reference.id() || fold(&it.name) == fold(reference.as_str());
        Ok(self
            .templates()
            .await?
            .into_iter()
            .find(is_named)
            .ok_or_else(|| Refusal::not_found("template", reference))?)
    }

    /// Without its assignee, if they have left or no longer see its project.
    async fn ticket_from(&mut self, template: &Template, today: Date) -> Result<CreateTicket> {
        let mut ticket = template.ticket(today);
        if let Some(assignee) = &ticket.assignee {
            let can_take_it = match Error::unless_refused(self.principal(assignee).await)? {
                Some(assignee) => self.scope_of(assignee.id).await?.sees_project(template.project_id()),
                None => false,
            };
            ticket.assignee.take_if(|_| !can_take_it);
        }
        Ok(ticket)
    }
}

fn entry(kind: EventKind, template: &Template) -> Entry {
    Entry::new(kind, &template.name).or_project(template.project_id())
}

impl Writer {
    async fn save_template(&mut self, before: Option<Template>, patch: TemplatePatch) -> Result<Template> {
        let (seen, names_assignee) = (patch.expected_version, patch.assignee.is_some());
        let start = before.clone().unwrap_or_else(|| Template::blank(new_id()));
        let mut template = patch.apply(start, self.today().await?)?;
        if let Some(project) = &mut template.project {
            *project = self.project_tag(project).await?.id.into();
        }
        if let Some(assignee) = template.assignee.as_mut().filter(|_| names_assignee) {
            *assignee = self.principal(assignee).await?.id.into();
        }
        self.spell_labels([&mut template.labels]).await?;
        if self.templates().await?.iter().any(|it| it.id != template.id && fold(&it.name) == fold(&template.name)) {
            let detail = format!("There is a template called {} already.", template.name);
            return Err(Refusal::new(Code::AlreadyExists, detail).into());
        }
        if let Some(before) = &before {
            self.revise(before, &mut template, seen).await?;
        }
        if before.as_ref() != Some(&template) {
            self.store_template(&template).await?;
            // The event holds the template as it was, so it is for those who could see that.
            let home = self.if_private(before.as_ref().and_then(Template::project_id)).await?;
            let kind = if before.is_some() { EventKind::TemplateUpdated } else { EventKind::TemplateCreated };
            let saved = Entry::new(kind, &template.name).or_project(home).or_project(template.project_id());
            let is_shown_whole = home.is_none() || home == template.project_id();
            let change = is_shown_whole.then(|| Change::new(Field::Definition, before, &template));
            self.record(saved.changes(change)).await?;
        }
        Ok(template)
    }

    pub async fn store_template(&mut self, template: &Template) -> Result<()> {
        let row = columns! { workspace_id: self.workspace, project_id: template.project_id(), record: Json(template) };
        self.db.execute(columns! { id: template.id }.upsert_into("templates", row)).await?;
        let next = template.next_date(self.today().await?);
        self.set_timer_on(TimerKind::Template, template.id, next).await
    }

    /// Makes one ticket, however many days were missed. A project that is no longer active gets none.
    pub async fn recur(&mut self, id: TemplateId, due: Timestamp) -> Result<()> {
        let (mut template, zone) = (self.template(&id.into()).await?, self.time_zone(None).await?);
        // The workspace's time zone may have changed since the timer was set, and its day not have begun yet.
        let today = zone.to_datetime(self.now.max(due + SignedDuration::from_hours(12))).date();
        let is_wanted = match &template.project {
            Some(project) => self.project(project).await?.status == ProjectStatus::Active,
            None => true,
        };
        if is_wanted {
            let ticket = self.ticket_from(&template, today).await?.handle(self).await?;
            if let Some(assignee) = &ticket.assignee {
                self.notify(assignee.id, NewInboxItem::on_ticket(InboxKind::Assigned, &ticket, "")).await?;
            }
        }
        template.last_date = Some(today);
        self.store_template(&template).await
    }

    pub async fn relabel_templates(&mut self, old: &str, new: Option<&str>) -> Result<()> {
        for before in self.templates().await? {
            let mut after = Template { labels: replace_label(&before.labels, old, new), ..before.clone() };
            if after != before {
                self.revise(&before, &mut after, None).await?;
                self.store_template(&after).await?;
            }
        }
        Ok(())
    }

    /// They go with it. Those of a private project would otherwise make public tickets.
    pub async fn delete_templates_of(&mut self, project: ProjectId) -> Result<()> {
        for template in self.templates().await? {
            if template.project_id() == Some(project) {
                DeleteTemplate { template: template.id.into() }.handle(self).await?;
            }
        }
        Ok(())
    }
}

impl Handle for CreateTemplate {
    async fn handle(self, writer: &mut Writer) -> Result<Template> {
        writer.check_room("templates", MOST_TEMPLATES).await?;
        writer.save_template(None, self.0).await
    }
}

impl Handle for EditTemplate {
    async fn handle(self, writer: &mut Writer) -> Result<Template> {
        let before = writer.template(&self.template).await?;
        writer.save_template(Some(before), self.patch).await
    }
}

impl Handle for DeleteTemplate {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let template = writer.template(&self.template).await?;
        writer.db.execute(sql!("DELETE FROM templates WHERE id = ?", template.id)).await?;
        writer.set_timer(TimerKind::Template, template.id, None).await?;
        writer.forget_versions(template.id).await?;
        let deleted =
            entry(EventKind::TemplateDeleted, &template).changes([Change::removed(Field::Definition, &template)]);
        writer.record(deleted).await.map(drop)
    }
}

impl Handle for UseTemplate {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        let (template, today) = (writer.template(&self.template).await?, writer.today().await?);
        let ticket = writer.ticket_from(&template, today).await?;
        CreateTicket { title: self.title.unwrap_or(ticket.title), ..ticket }.handle(writer).await
    }
}
