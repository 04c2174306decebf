//! Stores one step's tickets. New ones are inserted together, which is most of an import's speed.

use std::collections::HashMap;

use baton_domain::{
    ids::TicketId,
    import::{ImportTickets, ImportedTicket, Origin, Source, Stored, Unrelated, Unsaid, is_native},
    iterations::{Cadence, Iteration},
    links::RelationKind,
    projects::CreateProject,
    tickets::{OriginKind, Rank, Ticket, TicketTag, check_depth},
};

use super::{
    People,
    comments::NewComments,
    digest,
    origins::aliases_of,
    projects::{FormerNames, Named},
    tolerate,
};
use crate::{
    Result,
    command::Handle,
    command::Writer,
    store::{Json, Sql},
};

impl Handle for ImportTickets {
    async fn handle(self, writer: &mut Writer) -> Result<Stored> {
        let mut labels: Vec<_> = self.tickets.iter().map(|row| row.labels.clone()).collect();
        writer.spell_labels(&mut labels).await?;
        let mut keys = Vec::new();
        for row in &self.tickets {
            let links = row.relations.iter().filter(|_| self.again).map(|it| it.target.as_str());
            keys.extend(links.chain(row.parent()).chain([row.external_key.as_str()]));
        }
        let stored = writer.imported(&self.source.id, keys).await?;
        let mut step = Step {
            provider: &self.provider,
            source: &self.source,
            unsaid: &self.unsaid,
            former: writer.former_names(self.again).await?,
            people: writer.people().await?.also_by_name(&self.source.people),
            projects: HashMap::new(),
            labels: self.tickets.iter().map(|row| row.external_key.as_str()).zip(labels).collect(),
            cadence: writer.cadence().await?,
            ordered_behind: self.ordered_behind,
            parents: writer.possible_parents(&stored).await?,
            answer: Stored::default(),
        };
        let mut ids: HashMap<_, _> = stored.iter().map(|(key, ticket)| (key.as_str(), ticket.id)).collect();
        let mut new = Vec::new();
        for row in &self.tickets {
            match stored.contains_key(&row.external_key) {
                true => step.update(writer, row, &stored).await?,
                false => new.push((row, step.draft(writer, row).await?)),
            }
        }
        step.insert(writer, &new).await?;
        ids.extend(new.iter().map(|(row, ticket)| (row.external_key.as_str(), ticket.id)));
        let alias = |row: &ImportedTicket| {
            let origin = writer.origin(&aliases_of(&self.source.id), row.alias.as_ref()?);
            Some(origin.and(columns! { ticket_id: ids.get(row.external_key.as_str())? }))
        };
        let aliases = self.tickets.iter().filter_map(alias).collect();
        writer.db.insert_all("origins", aliases, "ON CONFLICT DO NOTHING").await?;
        writer.remember_awaited(step.people).await.map(|()| step.answer)
    }
}

pub(super) struct Step<'a> {
    pub provider: &'a str,
    pub source: &'a Source,
    pub unsaid: &'a Unsaid,
    pub people: People,
    former: FormerNames,
    /// By the file's name for them. A name that cannot be a project's stays new.
    projects: HashMap<&'a str, Named>,
    /// By key, as the workspace spells them.
    labels: HashMap<&'a str, Vec<String>>,
    cadence: Cadence,
    ordered_behind: Option<i64>,
    /// By key, with their depth: the tickets that a new one can be put under at once. Being new, it closes no cycle.
    parents: HashMap<String, (TicketTag, usize)>,
    pub answer: Stored,
}

impl<'a> Step<'a> {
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
        ticket.rank = match self.ordered_behind {
            Some(last @ 1..) => row.rank.clone().or(row.number.map(Rank::of_number)).map(|rank| rank.behind(last)),
            _ => row.rank.clone(),
        };

        let parent = row.parent().and_then(|key| self.parents.get(key));
        let parent = parent.filter(|(_, depth)| check_depth(*depth, 1).is_ok());
        ticket.set_parent(parent.map(|(parent, _)| parent));
        let depth = 1 + parent.map_or(0, |(_, depth)| *depth);
        self.parents.insert(row.external_key.clone(), (ticket.tag(), depth));
        Ok(ticket)
    }

    /// Sets all that the file says, and tells what became of the project that it names.
    pub(super) async fn fill(
        &mut self,
        writer: &mut Writer,
        row: &'a ImportedTicket,
        ticket: &mut Ticket,
    ) -> Result<Option<Named>> {
        row.copy_to(ticket, writer.now);
        ticket.labels = self.labels.get(row.external_key.as_str()).cloned().unwrap_or_default();
        ticket.iteration =
            row.iteration.as_deref().and_then(|name| self.cadence.find(&name.into())).map(Iteration::tag);
        self.cadence.roll_over(ticket);
        let (assignee, unmatched) = self.people.find(row.assignee.as_deref());
        ticket.set_assignee(assignee);
        (ticket.external_assignee, ticket.project) = (unmatched, None);
        let Some(name) = row.project.as_deref() else { return Ok(None) };
        if !self.projects.contains_key(name) {
            let mut project = writer.project_named(name, &self.former).await?;
            if project == Named::New {
                let created = CreateProject::named(name).handle(writer).await;
                let note = |refusal| row.note(&format!("Its project was left out. {refusal}"));
                project =
                    tolerate(created, &mut self.answer.warnings, note)?.map_or(project, |it| Named::Present(it.tag()));
            }
            self.projects.insert(name, project);
        }
        let project = self.projects.get(name).cloned();
        if let Some(Named::Present(project)) = &project {
            ticket.project = Some(project.clone());
        }
        Ok(project)
    }

    async fn insert(&mut self, writer: &mut Writer, new: &[(&ImportedTicket, Ticket)]) -> Result<()> {
        let (mut origins, mut rows, mut comments) = (Vec::new(), Vec::new(), Vec::new());
        for (row, ticket) in new {
            let is_whole = row.relations.len() == usize::from(ticket.parent.is_some()) && row.collaborators.is_empty();
            if !is_whole {
                self.leave_relations(row, ticket);
            }
            let imprint = Json(self.people.imprint(ticket));
            let origin = columns! { ticket_id: ticket.id, digest: is_whole.then(|| digest(row)), imprint: imprint };
            origins.push(writer.origin(&self.source.id, &row.external_key).and(origin));
            rows.push(ticket);
            comments.push(NewComments { ticket, last_position: 0, comments: row.comments.iter().collect() });
        }
        writer.insert_tickets(&rows).await?;
        writer.db.insert_all("origins", origins, "").await?;
        writer.insert_comments(comments, &mut self.people).await?;
        for (row, ticket) in new {
            writer.add_collaborators(ticket, &row.collaborators, &mut self.people).await?;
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
                     UNION ALL SELECT start, t.parent_id FROM up CROSS JOIN @tickets t WHERE t.id = up.id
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
}
