//! Stores one step's tickets. New ones are inserted together, which is most of an import's speed.

use std::collections::HashMap;

use baton_domain::{
    ids::TicketId,
    import::{ImportProjects, ImportTickets, ImportedTicket, Note, Origin, Stored, Unrelated, is_native},
    links::RelationKind,
    projects::{CreateProject, ProjectTag},
    tickets::{OriginKind, Ticket, TicketTag, check_depth},
};

use super::{Identity, People, comments::NewComments, digest, tolerate};
use crate::{Result, execute::Handle, store::Sql, transaction::Writer};

impl Handle for ImportProjects {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let (mut people, mut warnings) = (writer.people().await?, Vec::new());
        for project in self.projects {
            let note = |refusal| Note::on(project.row, &project.name, &format!("The project was left out. {refusal}"));
            let namesake = writer.find_project_tag(&project.name.as_str().into()).await;
            if tolerate(namesake, &mut warnings, note)? != Some(None) {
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

impl Handle for ImportTickets {
    async fn handle(self, writer: &mut Writer) -> Result<Stored> {
        let keys = self.tickets.iter().flat_map(|row| row.parent().into_iter().chain([&*row.external_key])).collect();
        let stored = writer.imported(&self.provider, keys).await?;
        let mut step = Step {
            provider: &self.provider,
            people: writer.people().await?,
            projects: HashMap::new(),
            parents: writer.possible_parents(&stored).await?,
            answer: Stored::default(),
        };
        let mut new = Vec::new();
        for row in &self.tickets {
            match stored.get(&row.external_key) {
                Some(before) => step.update(writer, row, before).await?,
                None => new.push((row, step.draft(writer, row).await?)),
            }
        }
        step.insert(writer, &new).await?;
        writer.remember_awaited(step.people).await.map(|()| step.answer)
    }
}

struct Step<'a> {
    provider: &'a str,
    people: People,
    /// By the file's name for them. A name that cannot be a project's has none.
    projects: HashMap<&'a str, Option<ProjectTag>>,
    /// By key, with their depth: the tickets that a new one can be put under at once. Being new, it closes no cycle.
    parents: HashMap<String, (TicketTag, usize)>,
    answer: Stored,
}

impl<'a> Step<'a> {
    async fn update(&mut self, writer: &mut Writer, row: &'a ImportedTicket, before: &Ticket) -> Result<()> {
        let mut after = before.clone();
        self.fill(writer, row, &mut after).await?;
        let after = writer.update_ticket(before, after).await?;
        writer.merge_comments(&after, row.comments.iter().collect(), &mut self.people).await?;
        writer.add_collaborators(&after, row, &mut self.people).await?;
        self.leave_relations(row, &after);
        Ok(())
    }

    async fn draft(&mut self, writer: &mut Writer, row: &'a ImportedTicket) -> Result<Ticket> {
        writer.counters.last_number = writer.counters.last_number.max(row.number.unwrap_or(0) - 1);
        let mut ticket = writer.draft_ticket();
        self.fill(writer, row, &mut ticket).await?;
        ticket.origin_kind = OriginKind::ExternalSync;
        if !is_native(self.provider) {
            (ticket.provider, ticket.external_key) = (Some(self.provider.to_owned()), Some(row.external_key.clone()));
        }
        (ticket.created_by, ticket.external_creator) = self.people.find(row.creator.as_deref());
        ticket.created_at = row.created_at.unwrap_or(writer.now);
        ticket.updated_at = row.updated_at.unwrap_or(ticket.created_at);
        (ticket.linked_prs, ticket.budget_cents) = (row.linked_prs.clone(), row.budget_cents);

        let parent = row.parent().and_then(|key| self.parents.get(key));
        let parent = parent.filter(|(_, depth)| check_depth(*depth, 1).is_ok());
        ticket.set_parent(parent.map(|(parent, _)| parent));
        let depth = 1 + parent.map_or(0, |(_, depth)| *depth);
        self.parents.insert(row.external_key.clone(), (ticket.tag(), depth));
        Ok(ticket)
    }

    /// Who owns a ticket and where it belongs are Baton's to say, once it has said so.
    async fn fill(&mut self, writer: &mut Writer, row: &'a ImportedTicket, ticket: &mut Ticket) -> Result<()> {
        row.copy_to(ticket, writer.now);
        if ticket.assignee.is_none() {
            (ticket.assignee, ticket.external_assignee) = self.people.find(row.assignee.as_deref());
        }
        let (None, Some(name)) = (&ticket.project, row.project.as_deref()) else { return Ok(()) };
        if !self.projects.contains_key(name) {
            let mut project = writer.find_project_tag(&name.into()).await?;
            if project.is_none() {
                let created = CreateProject::named(name).handle(writer).await;
                let note = |refusal| row.note(&format!("Its project was left out. {refusal}"));
                project = tolerate(created, &mut self.answer.warnings, note)?.map(|project| project.tag());
            }
            self.projects.insert(name, project);
        }
        ticket.project = self.projects.get(name).cloned().flatten();
        Ok(())
    }

    async fn insert(&mut self, writer: &mut Writer, new: &[(&ImportedTicket, Ticket)]) -> Result<()> {
        let (prefix, mut rows, mut comments) = (Identity::of(self.provider).prefix, Vec::new(), Vec::new());
        for (row, ticket) in new {
            let is_whole = row.relations.len() == usize::from(ticket.parent.is_some()) && row.collaborators.is_empty();
            if !is_whole {
                self.leave_relations(row, ticket);
            }
            let exported_as = is_native(self.provider).then(|| format!("{prefix}{}", row.external_key));
            rows.push((ticket, columns! { import_digest: is_whole.then(|| digest(row)), exported_as: exported_as }));
            comments.push(NewComments { ticket, last_position: 0, comments: row.comments.iter().collect() });
        }
        writer.insert_tickets(rows).await?;
        writer.insert_comments(comments, &mut self.people).await?;
        for (row, ticket) in new {
            writer.add_collaborators(ticket, row, &mut self.people).await?;
            if let Some(Origin { provider, key }) = &row.origin
                && !writer.set_origin(ticket.id, provider, Some(key)).await?
            {
                self.answer.warnings.push(row.note(&format!("Another ticket has its {provider} key {key} already.")));
            }
        }
        Ok(())
    }

    fn leave_relations(&mut self, row: &ImportedTicket, ticket: &Ticket) {
        let mut relations = row.relations.clone();
        relations.retain(|it| it.kind != RelationKind::SubIssueOf || ticket.parent.is_none());
        let (key, updated_at) = (row.external_key.clone(), row.updated_at);
        self.answer.unrelated.push(Unrelated { row: row.row, key, relations, digest: digest(row), updated_at });
    }
}

impl Writer {
    async fn possible_parents(
        &mut self,
        stored: &HashMap<String, Ticket>,
    ) -> Result<HashMap<String, (TicketTag, usize)>> {
        let nested: Vec<_> = stored.values().filter(|it| it.parent_id.is_some()).map(|it| it.id).collect();
        let mut depths = HashMap::new();
        if !nested.is_empty() {
            let query = sql!(
                "WITH RECURSIVE up (start, id) AS (
                     SELECT column1, column1 FROM ? AS starts
                     UNION ALL SELECT start, t.parent_id FROM up CROSS JOIN tickets t WHERE t.id = up.id
                 )
                 SELECT start, COUNT(id) FROM up GROUP BY start",
                Sql::table(&nested)
            );
            depths.extend(self.db.all::<(TicketId, i64)>(query).await?);
        }
        let depth = |ticket: &Ticket| depths.get(&ticket.id).map_or(1, |&depth| depth as usize);
        let live = stored.iter().filter(|(_, ticket)| ticket.deleted_at.is_none());
        Ok(live.map(|(key, ticket)| (key.clone(), (ticket.tag(), depth(ticket)))).collect())
    }

    /// Says where a ticket is from, unless another has that key. With no key, it is on its way there.
    pub async fn set_origin(&mut self, ticket: TicketId, provider: &str, key: Option<&str>) -> Result<bool> {
        let origin = columns! { provider: provider, external_key: key };
        let update = sql!(
            "UPDATE tickets SET ? WHERE id = ? AND NOT EXISTS (SELECT 1 FROM tickets WHERE workspace_id = ? AND ? AND id <> ?)",
            origin.assignments(),
            ticket,
            self.workspace,
            origin.conditions(),
            ticket
        );
        Ok(self.db.execute(update).await? == 1)
    }
}
