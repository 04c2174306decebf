//! Posting, storing and listing messages.

use baton_domain::{
    assignments::Assignment,
    audit::{Change, EventKind, Field},
    channels::{ChannelTag, Message, MessageKind, PostComment, PostMessage, SlashCommand},
    ids::{ChannelId, ChannelRef, TicketRef},
    limits,
    members::Actor,
    page::{Page, Paging},
};
use jiff::{SignedDuration, Timestamp};

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    search::Indexed,
    secrets::new_id,
    store::{Columns, Json, Load, Row, Sql},
};

/// The columns of a [`Message`], from `messages m` and its author in `principals p`.
pub(crate) const MESSAGE: &str = "m.id, m.channel_id, m.kind, p.id, p.name, p.kind, m.author_name, m.content, \
    m.mentions, m.assignment_id, m.created_at, m.version, m.edited_at";

/// Clients send a result twice, as a message and as the completion, in either order and within about this time.
const ECHO: SignedDuration = SignedDuration::from_mins(1);

impl Load for Message {
    fn load(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            channel_id: row.take()?,
            kind: row.take()?,
            author: row.take()?,
            author_name: row.take()?,
            content: row.take()?,
            mentions: row.take_json()?,
            assignment_id: row.take()?,
            created_at: row.take()?,
            version: row.take()?,
            edited_at: row.take()?,
        })
    }
}

impl Baton {
    /// Oldest first.
    pub async fn messages(&self, actor: &Actor, channel: &ChannelRef, paging: &Paging) -> Result<Page<Message>> {
        let mut reader = self.reader(actor).await?;
        let channel = reader.channel(channel).await?.id;
        reader.messages(channel, paging).await
    }

    /// Oldest first.
    pub async fn comments(&self, actor: &Actor, ticket: &TicketRef, paging: &Paging) -> Result<Page<Message>> {
        let mut reader = self.reader(actor).await?;
        let channel = reader.ticket(ticket).await?.id.into();
        reader.messages(channel, paging).await
    }

    /// What others have written in an assignment's channel since this time, oldest first. It is for an agent that polls.
    pub async fn news_for(&self, actor: &Actor, assignment: &Assignment, since: Timestamp) -> Result<Vec<Message>> {
        let (mut reader, channel) = (self.reader(actor).await?, assignment.channel_id);
        let latest = sql!("m.position > ? - 50 AND m.created_at >= ?", reader.last_position(channel), since);
        let messages = reader.messages_where(channel, latest, 50).await?.into_iter().map(|(_, message)| message);
        Ok(messages.filter(|message| message.author.as_ref().map(|author| author.id) != actor.id()).collect())
    }
}

impl Reader {
    async fn messages(&mut self, channel: ChannelId, paging: &Paging) -> Result<Page<Message>> {
        let (size, after) = (paging.size()?, paging.position()?.unwrap_or(0_i64));
        let rows = self.messages_where(channel, sql!("m.position > ?", after), size + 1).await?;
        Ok(Page::cut(rows, size, |(position, _)| *position).map(|(_, message)| message))
    }

    /// Oldest first, each with its position.
    async fn messages_where(&mut self, channel: ChannelId, condition: Sql, most: usize) -> Result<Vec<(i64, Message)>> {
        let query = sql!(
            "SELECT m.position, {MESSAGE} FROM @messages m LEFT JOIN @all_principals p ON p.id = m.author_id
             WHERE m.channel_id = ? AND ? ORDER BY m.position LIMIT ?",
            channel,
            condition,
            most
        );
        self.db.all(query).await
    }

    /// One of the channel's latest messages in which the actor said just this.
    async fn twin(
        &mut self,
        channel: ChannelId,
        content: &str,
        kinds: &[MessageKind],
        since: Timestamp,
    ) -> Result<Option<Message>> {
        let same = sql!(
            "m.position > ? - 50 AND m.author_id = ? AND m.created_at >= ? AND m.kind IN ? AND m.content = ?",
            self.last_position(channel),
            self.actor.id(),
            since,
            kinds,
            content
        );
        Ok(self.messages_where(channel, same, 1).await?.pop().map(|(_, message)| message))
    }

    fn last_position(&self, channel: ChannelId) -> Sql {
        sql!("(SELECT COALESCE(MAX(position), 0) FROM @all_messages WHERE channel_id = ?)", channel)
    }
}

impl Writer {
    /// A text by the current actor, not yet stored.
    pub fn draft_message(&self, channel: ChannelId, content: String) -> Message {
        Message {
            id: new_id(),
            channel_id: channel,
            kind: MessageKind::Text,
            author: self.actor.principal.clone(),
            author_name: self.actor.name().to_owned(),
            content,
            mentions: Vec::new(),
            assignment_id: None,
            created_at: self.now,
            version: 1,
            edited_at: None,
        }
    }

    /// Stores a message as it is: nobody is told, and no command is run.
    pub async fn insert_message(&mut self, channel: &ChannelTag, message: &Message) -> Result<()> {
        let posted = Entry::in_channel(EventKind::MessagePosted, channel).under(message.assignment_id);
        let seq = self.record(posted.changes([Change::added(Field::Content, &message.content)])).await?;
        let place = columns! { position: sql!("? + 1", self.last_position(channel.id)), seq: seq };
        let row = self.message_row(message, None).and(place);
        let position = self.db.one(sql!("? RETURNING position", row.insert_into("messages"))).await?;
        if let Some(ticket) = channel.ticket_id {
            let touch = sql!("UPDATE tickets SET updated_at = ? WHERE id = ?", self.now, ticket);
            self.db.execute(touch).await?;
        }
        self.index_message(channel, position, &message.content)
    }

    /// All of a message's columns but its position and its event.
    pub fn message_row(&self, message: &Message, external_id: Option<&str>) -> Columns {
        columns! {
            id: message.id,
            workspace_id: self.workspace,
            channel_id: message.channel_id,
            kind: message.kind,
            author_id: message.author.as_ref().map(|author| author.id),
            author_name: message.author_name,
            external_id: external_id,
            mentions: Json(&message.mentions),
            assignment_id: message.assignment_id,
            created_at: message.created_at,
            edited_at: message.edited_at,
            content: message.content,
        }
    }

    /// Only a ticket's comments can be searched.
    pub(super) fn index_message(&mut self, channel: &ChannelTag, position: i64, content: &str) -> Result<()> {
        match channel.ticket_id.and(self.actor.workspace.ticket_number(&channel.name)) {
            Some(number) => self.index(Indexed::comment(number, position, content)),
            None => Ok(()),
        }
    }

    /// Shows an assignment's result in its channel, once even if the agent has also sent it as a message.
    pub async fn post_result(&mut self, assignment: &Assignment, kind: MessageKind, content: &str) -> Result<()> {
        let (channel, assignment_id) = (&assignment.channel, Some(assignment.id));
        match self.twin(channel.id, content, &[MessageKind::Text], assignment.created_at).await? {
            Some(twin) => self.classify(&Message { kind, assignment_id, ..twin }).await,
            None => {
                let message = Message { kind, assignment_id, ..self.draft_message(channel.id, content.to_owned()) };
                self.post_with_mentions(channel, message).await.map(drop)
            }
        }
    }

    /// Stores a message's kind and assignment, which are learnt after it is posted.
    async fn classify(&mut self, message: &Message) -> Result<()> {
        let kind = columns! { kind: message.kind, assignment_id: message.assignment_id }.assignments();
        self.db.execute(sql!("UPDATE messages SET ? WHERE id = ?", kind, message.id)).await.map(drop)
    }

    async fn post(&mut self, channel: &ChannelTag, content: &str) -> Result<Message> {
        let mut message = self.draft_message(channel.id, limits::required_prose("message", content)?);
        self.check_in_use(channel).await?;
        let (results, since) = ([MessageKind::Result, MessageKind::LateResult], self.now - ECHO);
        if self.actor.is_automation()
            && let Some(result) = self.twin(channel.id, content, &results, since).await?
        {
            return Ok(result);
        }
        let Some(command) = SlashCommand::parse(content)? else {
            let message = self.post_with_mentions(channel, message).await?;
            return self.heed_chat(content).await.map(|()| message);
        };
        message.kind = MessageKind::Command;
        self.insert_message(channel, &message).await?;
        message.assignment_id = Some(self.obey(channel, command).await?.id);
        self.classify(&message).await.map(|()| message)
    }
}

impl Handle for PostMessage {
    async fn handle(self, writer: &mut Writer) -> Result<Message> {
        let channel = writer.channel(&self.channel).await?;
        writer.post(&channel, &self.content).await
    }
}

impl Handle for PostComment {
    async fn handle(self, writer: &mut Writer) -> Result<Message> {
        let channel = ChannelTag::from(&writer.ticket(&self.ticket).await?);
        writer.post(&channel, &self.content).await
    }
}
