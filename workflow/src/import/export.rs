//! Reads tickets and projects out in the form that an import takes.

use std::collections::HashMap;

use baton_domain::{
    channels::{Message, MessageKind},
    collaborators::CollaboratorRole,
    ids::{PrincipalId, TicketId},
    import::{
        ImportedCollaborator, ImportedComment, ImportedProject, ImportedRelation, ImportedTicket, Origin, name_in_files,
    },
    links::{LinkType, RelationKind},
    members::{Actor, Member, Principal},
    page::Paging,
    tickets::{Fields, Ticket, TicketFilter},
};
use futures::stream::{self, BoxStream, StreamExt};
use uuid::Uuid;

use super::people::LEAD;
use crate::{Baton, Error, Result, channels::MESSAGE, command::Reader, store::Sql};

/// Few enough that a batch of the longest descriptions is still some tens of megabytes.
const BATCH: u32 = 100;

/// How files name everyone who is or was in the workspace.
struct Names(HashMap<PrincipalId, String>);

impl Names {
    fn of(&self, principal: Option<&Principal>) -> Option<String> {
        principal.map(|it| self.0.get(&it.id).unwrap_or(&it.name).clone())
    }
}

impl Baton {
    pub async fn export_projects(&self, actor: &Actor) -> Result<Vec<ImportedProject>> {
        let projects = self.projects(actor).await?;
        let mut reader = self.reader(actor).await?;
        let query = sql!("SELECT subject_id, person FROM @awaited_people WHERE role = ?", LEAD);
        let mut awaited: HashMap<Uuid, String> = reader.db.all::<(Uuid, String)>(query).await?.into_iter().collect();
        let names = reader.names_in_files().await?;
        let exported = projects.into_iter().map(|project| ImportedProject {
            row: 0,
            lead: names.of(project.lead.as_ref()).or_else(|| awaited.remove(&Uuid::from(project.id))),
            name: project.name,
            description: project.description,
            color: project.color,
            target_date: project.target_date,
            status: project.status,
            visibility: project.visibility,
            created_at: project.created_at,
        });
        Ok(exported.collect())
    }

    /// The matching tickets in batches. A reader that is slow holds no connection, so this is no snapshot.
    pub async fn export_tickets(
        &self,
        actor: &Actor,
        filter: &TicketFilter,
    ) -> Result<BoxStream<'static, Result<Vec<ImportedTicket>>>> {
        let mut reader = self.reader(actor).await?;
        let mut selection = reader.select(filter).await?;
        reader.narrow(&mut selection).await?;
        let (baton, actor) = (self.clone(), actor.clone());
        let batch = move |paging: Option<Paging>| {
            let (baton, actor, selection) = (baton.clone(), actor.clone(), selection.clone());
            async move {
                let Some(paging) = paging else { return Ok(None) };
                let mut reader = baton.reader(&actor).await?;
                let page = reader.selected(&selection, &paging).await?;
                let ids: Vec<_> = page.items.iter().map(|row| row.id).collect();
                let next = page.next_cursor.map(|cursor| Paging { cursor: Some(cursor), ..paging });
                Ok::<_, Error>(Some((reader.exported(&ids).await?, next)))
            }
        };
        Ok(stream::try_unfold(Some(Paging::first(BATCH)), batch).boxed())
    }
}

impl Reader {
    async fn names_in_files(&mut self) -> Result<Names> {
        let query = sql!(
            "SELECT p.id, p.name, p.kind, p.role, u.email, p.created_at
             FROM @principals p LEFT JOIN users u ON u.id = p.user_id"
        );
        Ok(Names(self.db.all::<Member>(query).await?.iter().map(|it| (it.id, name_in_files(it))).collect()))
    }

    async fn exported(&mut self, ids: &[TicketId]) -> Result<Vec<ImportedTicket>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let names = self.names_in_files().await?;
        let found = self.tickets_by("id", ids, sql!("TRUE")).await?;
        let mut tickets: HashMap<_, _> = found.into_iter().map(|(id, it)| (id, fields_of(it, &names))).collect();
        let wanted = sql!("? AS wanted", Sql::table(ids));

        let links = sql!(
            "SELECT l.source_id, l.type, t.key FROM ? CROSS JOIN @links l CROSS JOIN @tickets t
             WHERE l.source_id = wanted.column1 AND t.id = l.target_id AND t.deleted_at IS NULL
             ORDER BY t.number, l.type",
            wanted
        );
        for (id, link, target) in self.db.all::<(TicketId, LinkType, String)>(links).await? {
            tickets.entry(id).and_modify(|it| it.relations.push(ImportedRelation { kind: link.outward(), target }));
        }

        let members = sql!(
            "SELECT ticket_id, principal_id, role FROM ? CROSS JOIN @collaborators
             WHERE ticket_id = wanted.column1",
            wanted
        );
        let awaited = sql!(
            "SELECT subject_id, person, role FROM ? CROSS JOIN @awaited_people
             WHERE subject_id = wanted.column1",
            wanted
        );
        let mut collaborators: Vec<(TicketId, String, CollaboratorRole)> = self.db.all(awaited).await?;
        for (id, principal, role) in self.db.all::<(_, PrincipalId, _)>(members).await? {
            collaborators.extend(names.0.get(&principal).map(|person| (id, person.clone(), role)));
        }
        collaborators.sort();
        for (id, person, role) in collaborators {
            tickets.entry(id).and_modify(|it| it.collaborators.push(ImportedCollaborator { person, role }));
        }

        let comments = sql!(
            "SELECT wanted.column1, m.external_id, {MESSAGE} FROM ? CROSS JOIN @messages m
             LEFT JOIN @all_principals p ON p.id = m.author_id
             WHERE m.channel_id = wanted.column1 ORDER BY m.position",
            wanted
        );
        for (id, external_id, message) in self.db.all::<(TicketId, Option<String>, Message)>(comments).await? {
            let comment = ImportedComment {
                external_id: external_id.unwrap_or_else(|| message.id.to_string()),
                author: names.of(message.author.as_ref()).or(Some(message.author_name)),
                content: message.content,
                kind: Some(message.kind).filter(|&kind| kind != MessageKind::Text),
                created_at: Some(message.created_at),
                edited_at: message.edited_at,
            };
            tickets.entry(id).and_modify(|it| it.comments.push(comment));
        }
        Ok(ids.iter().filter_map(|id| tickets.remove(id)).collect())
    }
}

fn fields_of(ticket: Ticket, names: &Names) -> ImportedTicket {
    let Fields {
        title,
        description,
        status,
        priority,
        labels,
        due_date,
        start_date,
        estimate,
        iteration,
        rank,
        assignee,
        parent,
        project,
        linked_prs,
        budget_cents,
        error_message,
        created_by,
        raw_status,
        url,
        external_assignee,
        // A team is one workspace's, and is not exported.
        team: _,
    } = ticket.fields;
    let parent = parent.map(|target| ImportedRelation { kind: RelationKind::SubIssueOf, target });
    ImportedTicket {
        key_by_title: None,
        alias: None,
        deferred_until: None,
        number: Some(ticket.number),
        description,
        status,
        raw_status,
        priority,
        labels,
        due_date,
        start_date,
        estimate,
        iteration: iteration.map(|iteration| iteration.name),
        rank,
        url,
        origin: ticket.provider.zip(ticket.external_key).map(|(provider, key)| Origin { provider, key }),
        created_at: Some(ticket.created_at),
        updated_at: Some(ticket.updated_at),
        started_at: ticket.started_at,
        blocked_at: ticket.blocked_at,
        finished_at: ticket.finished_at,
        error_message,
        assignee: names.of(assignee.as_ref()).or(external_assignee),
        creator: names.of(created_by.as_ref()).or(ticket.external_creator),
        project: project.map(|project| project.name),
        linked_prs,
        budget_cents,
        relations: parent.into_iter().collect(),
        ..ImportedTicket::new(0, ticket.key, title)
    }
}
