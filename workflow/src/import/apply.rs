//! The commands that store one chunk of an import.

use baton_domain::{
    channels::Message,
    ids::ChannelId,
    import::{ImportRelations, ImportTickets, ImportedTicket, Note},
    members::{Member, Principal},
    projects::CreateProject,
    tickets::{OriginKind, Ticket},
};

use super::digest;
use crate::{Error, Result, execute::Handle, transaction::Writer};

/// The member with this e-mail address or, failing that, the text itself.
fn person(members: &[Member], text: Option<&String>) -> (Option<Principal>, Option<String>) {
    let email = text.map(|text| text.to_lowercase());
    match members.iter().find(|member| member.email.is_some() && member.email == email) {
        Some(member) => (Some(member.principal()), None),
        None => (None, text.cloned()),
    }
}

/// Turns a refusal, which has changed nothing, into a warning about the row.
fn tolerate<T>(outcome: Result<T>, row: &ImportedTicket, what: &str, warnings: &mut Vec<Note>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Refused(refusal)) => {
            warnings.push(row.note(&format!("{what} was left out. {refusal}")));
            Ok(None)
        }
        other => other.map(Some),
    }
}

impl Handle for ImportTickets {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let members = writer.members_where(sql!("p.user_id IS NOT NULL")).await?;
        let mut warnings = Vec::new();
        for row in &self.tickets {
            let before = writer.imported(&self.provider, &row.external_key).await?;
            let mut ticket = before.clone().unwrap_or_else(|| writer.draft_ticket());
            mirror(row, &mut ticket, writer.now);
            // Who owns a ticket and where it belongs are Baton's to say, once it has said so.
            if ticket.assignee.is_none() {
                (ticket.assignee, ticket.external_assignee) = person(&members, row.assignee.as_ref());
            }
            if let (None, Some(name)) = (&ticket.project, &row.project) {
                ticket.project = match writer.find_project_tag(&name.as_str().into()).await? {
                    None => {
                        let created = CreateProject::named(name).handle(writer).await;
                        tolerate(created, row, "Its project", &mut warnings)?.map(|project| project.tag())
                    }
                    found => found,
                };
            }
            let ticket = match &before {
                Some(before) => writer.update_ticket(before, ticket).await?,
                None => {
                    ticket.origin_kind = OriginKind::ExternalSync;
                    ticket.provider = Some(self.provider.clone());
                    ticket.external_key = Some(row.external_key.clone());
                    (ticket.created_by, ticket.external_creator) = person(&members, row.creator.as_ref());
                    ticket.created_at = row.created_at.unwrap_or(writer.now);
                    ticket.updated_at = row.updated_at.unwrap_or(ticket.created_at);
                    writer.insert_ticket(&ticket).await?;
                    ticket
                }
            };
            writer.import_comments(row, &ticket, &members).await?;
            if row.relations.is_empty() {
                writer.mark_imported(row, &ticket).await?;
            }
        }
        Ok(warnings)
    }
}

/// Copies the fields for which the other tracker is the source.
fn mirror(row: &ImportedTicket, ticket: &mut Ticket, now: jiff::Timestamp) {
    ticket.title.clone_from(&row.title);
    ticket.description.clone_from(&row.description);
    ticket.priority = row.priority;
    ticket.labels.clone_from(&row.labels);
    ticket.due_date = row.due_date;
    ticket.url.clone_from(&row.url);
    ticket.raw_status.clone_from(&row.raw_status);
    if ticket.status != row.status {
        ticket.enter(row.status, None, row.finished_at.or(row.updated_at).unwrap_or(now));
    }
}

impl Handle for ImportRelations {
    async fn handle(self, writer: &mut Writer) -> Result<Vec<Note>> {
        let mut warnings = Vec::new();
        for row in &self.tickets {
            let Some(imported) = writer.imported(&self.provider, &row.external_key).await? else { continue };
            for relation in &row.relations {
                let Some(target) = writer.imported(&self.provider, &relation.target).await? else { continue };
                let related = async {
                    let ticket = writer.ticket(&imported.id.into()).await?;
                    let target = writer.ticket(&target.id.into()).await?;
                    writer.relate(&ticket, relation.kind, &target).await
                };
                let what = format!("Its `{}` relation to {}", relation.kind, relation.target);
                tolerate(related.await, row, &what, &mut warnings)?;
            }
            writer.mark_imported(row, &imported).await?;
        }
        Ok(warnings)
    }
}

impl Writer {
    async fn imported(&mut self, provider: &str, key: &str) -> Result<Option<Ticket>> {
        self.ticket_where(sql!("t.external_key = ? AND t.provider = ?", key, provider)).await
    }

    async fn mark_imported(&mut self, row: &ImportedTicket, ticket: &Ticket) -> Result<()> {
        // Setting its parent made the ticket look as if it had changed just now; the file knows better.
        let updated_at = row.updated_at.unwrap_or(ticket.updated_at);
        let update = sql!(
            "UPDATE tickets SET import_digest = ?, updated_at = ? WHERE id = ?",
            digest(row),
            updated_at,
            ticket.id
        );
        self.db.execute(update).await.map(drop)
    }

    async fn import_comments(&mut self, row: &ImportedTicket, ticket: &Ticket, members: &[Member]) -> Result<()> {
        let channel = ChannelId::from(ticket.id);
        for comment in &row.comments {
            let id = comment.external_id.as_str();
            let stored = sql!(
                "messages WHERE workspace_id = ? AND channel_id = ? AND external_id = ?",
                self.workspace,
                channel,
                id
            );
            if self.db.exists(stored).await? {
                continue;
            }
            let (author, text) = person(members, comment.author.as_ref());
            let message = Message {
                author_name: author.as_ref().map(|author| author.name.clone()).or(text).unwrap_or("Unknown".into()),
                author,
                created_at: comment.created_at.unwrap_or(self.now),
                ..self.draft_message(channel, comment.content.clone())
            };
            self.insert_message(&ticket.into(), &message, Some(id)).await?;
        }
        Ok(())
    }

    /// Gives someone who has just joined the imported tickets that name their e-mail address.
    pub async fn match_imported_tickets(&mut self, member: &Member) -> Result<()> {
        let named = sql!(
            "t.external_key IS NOT NULL AND ? IN (LOWER(t.external_assignee), LOWER(t.external_creator))",
            member.email
        );
        let members = std::slice::from_ref(member);
        for id in self.ticket_ids_where(named).await? {
            let before = self.ticket_even_in_trash(&id.into()).await?;
            let mut after = before.clone();
            if after.assignee.is_none() {
                (after.assignee, after.external_assignee) = person(members, before.external_assignee.as_ref());
            }
            if after.created_by.is_none() {
                (after.created_by, after.external_creator) = person(members, before.external_creator.as_ref());
            }
            self.update_ticket(&before, after).await?;
        }
        Ok(())
    }
}
