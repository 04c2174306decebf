//! Comments, and the timeline that shows them among a ticket's events.

use baton_domain::{
    audit::{Change, Event, EventKind, Field},
    ids::{ChannelId, TicketId, TicketRef},
    limits,
    members::Actor,
    messages::{Message, PostComment, TimelineEntry},
    page::{Page, Paging},
    tickets::Ticket,
};

use crate::{
    Baton, Result,
    audit::{Entry, RECORD},
    execute::Handle,
    members::PRINCIPAL,
    secrets::new_id,
    transaction::{Reader, Writer},
};

/// With [`PRINCIPAL`] for its author, the columns of a [`Message`], from `messages m`.
const MESSAGE: &str = "m.id, m.channel_id, m.author_name, m.content, m.created_at";

load_fields!(Message { id, channel_id, author_name, content, created_at, author });

impl Baton {
    /// Oldest first.
    pub async fn comments(&self, actor: &Actor, ticket: &TicketRef, paging: &Paging) -> Result<Page<Message>> {
        let mut reader = self.reader(actor).await?;
        let channel = ChannelId::from(reader.ticket(ticket).await?.id);
        let size = paging.size()?;
        let query = sql!(
            "SELECT m.position, {MESSAGE}, {PRINCIPAL} FROM messages m LEFT JOIN principals p ON p.id = m.author_id
             WHERE m.workspace_id = ? AND m.channel_id = ? AND m.position > ? ORDER BY m.position LIMIT ?",
            reader.workspace,
            channel,
            paging.position()?.unwrap_or(0_i64),
            size + 1
        );
        let rows: Vec<(i64, Message)> = reader.db.all(query).await?;
        Ok(Page::cut(rows, size, |(position, _)| *position).map(|(_, message)| message))
    }

    /// The latest entries, oldest first. The cursor leads to earlier ones.
    pub async fn timeline(&self, actor: &Actor, ticket: &TicketRef, paging: &Paging) -> Result<Page<TimelineEntry>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?;
        reader.timeline(ticket.id, paging).await
    }
}

impl Reader {
    pub async fn timeline(&mut self, ticket: TicketId, paging: &Paging) -> Result<Page<TimelineEntry>> {
        let size = paging.size()?;
        let query = sql!(
            "SELECT {RECORD}, {MESSAGE}, {PRINCIPAL} FROM events e
             LEFT JOIN messages m ON m.workspace_id = e.workspace_id AND m.seq = e.seq
             LEFT JOIN principals p ON p.id = m.author_id
             WHERE e.workspace_id = ? AND e.ticket_id = ? AND e.seq < ? ORDER BY e.seq DESC LIMIT ?",
            self.workspace,
            ticket,
            paging.position()?.unwrap_or(i64::MAX),
            size + 1
        );
        let rows: Vec<(Event, Option<Message>)> = self.db.all(query).await?;
        let mut page = Page::cut(rows, size, |(event, _)| event.seq).map(|(event, message)| match message {
            Some(message) => TimelineEntry::Message(message),
            None => TimelineEntry::Event(event.abridged()),
        });
        page.items.reverse();
        Ok(page)
    }
}

impl Writer {
    /// A message by the current actor, not yet stored.
    pub fn draft_message(&self, channel: ChannelId, content: String) -> Message {
        let (author, author_name) = (self.actor.principal.clone(), self.actor.name().to_owned());
        Message { id: new_id(), channel_id: channel, author, author_name, content, created_at: self.now }
    }

    pub async fn insert_comment(
        &mut self,
        ticket: &Ticket,
        message: &Message,
        external_id: Option<&str>,
    ) -> Result<()> {
        let posted = Entry::on_ticket(EventKind::MessagePosted, ticket);
        let seq = self.record(posted.changes([Change::added(Field::Content, &message.content)])).await?;
        let next_position = sql!(
            "(SELECT COALESCE(MAX(position), 0) + 1 FROM messages WHERE workspace_id = ? AND channel_id = ?)",
            self.workspace,
            message.channel_id
        );
        let row = columns! {
            id: message.id,
            workspace_id: self.workspace,
            channel_id: message.channel_id,
            position: next_position,
            seq: seq,
            author_id: message.author.as_ref().map(|author| author.id),
            author_name: message.author_name,
            external_id: external_id,
            created_at: message.created_at,
            content: message.content,
        };
        let position = self.db.one(sql!("? RETURNING position", row.insert_into("messages"))).await?;
        self.index_comment(ticket, position, &message.content).await
    }
}

impl Handle for PostComment {
    async fn handle(self, writer: &mut Writer) -> Result<Message> {
        let ticket = writer.ticket(&self.ticket).await?;
        let message = writer.draft_message(ticket.id.into(), limits::required_prose("comment", &self.content)?);
        writer.insert_comment(&ticket, &message, None).await?;
        Ok(message)
    }
}
