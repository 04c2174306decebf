//! Editing a message.

use baton_domain::{
    Refusal,
    audit::{Change, EventKind, Field},
    channels::{ChannelTag, EditMessage, Message},
    ids::{MessageId, PrincipalId},
    inbox::InboxKind,
    members::{Actor, PrincipalKind},
};

use super::messages::MESSAGE;
use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    inbox::NewInboxItem,
    store::Json,
};

impl Baton {
    pub async fn message(&self, actor: &Actor, id: MessageId) -> Result<Message> {
        self.reader(actor).await?.message(id).await.map(|(message, _)| message)
    }
}

impl Reader {
    /// A message outside the trash, with its channel.
    pub async fn message(&mut self, id: MessageId) -> Result<(Message, ChannelTag)> {
        let query = sql!(
            "SELECT {MESSAGE} FROM @messages m LEFT JOIN @all_principals p ON p.id = m.author_id
             WHERE m.id = ?",
            id
        );
        let message: Message = self.db.first(query).await?.ok_or_else(|| Refusal::not_found("message", id))?;
        let channel = self.channel(&message.channel_id.into()).await?;
        Ok((message, channel))
    }
}

impl Handle for EditMessage {
    async fn handle(self, writer: &mut Writer) -> Result<Message> {
        let (before, channel) = writer.message(self.message).await?;
        let Some(after) = before.edited(&self, &writer.actor, writer.now)? else { return Ok(before) };

        let changes =
            [Change::added(Field::Message, after.id), Change::new(Field::Content, &before.content, &after.content)];
        writer.record(Entry::in_channel(EventKind::MessageEdited, &channel).changes(changes)).await?;
        let told = writer.tell_newly_mentioned(&channel, &before, &after).await?;
        let changed =
            columns! { content: after.content, version: after.version, edited_at: after.edited_at, told: Json(&told) };
        let update = sql!("UPDATE messages SET ? WHERE id = ? RETURNING position", changed.assignments(), after.id);
        let position = writer.db.one(update).await?;
        writer.index_message(&channel, position, &after.content).map(|()| after)
    }
}

impl Writer {
    /// Returns the people who have now heard of the message. Agents hear nothing, or edits would be a way around the
    /// loop breaker.
    async fn tell_newly_mentioned(
        &mut self,
        channel: &ChannelTag,
        before: &Message,
        after: &Message,
    ) -> Result<Vec<PrincipalId>> {
        let Json(mut told): Json<Vec<PrincipalId>> =
            self.db.one(sql!("SELECT told FROM @messages WHERE id = ?", before.id)).await?;
        for (version, is_news) in [(before, false), (after, true)] {
            for mentioned in self.mentioned(&version.content).await? {
                if mentioned.kind == PrincipalKind::Agent || told.contains(&mentioned.id) {
                    continue;
                }
                told.push(mentioned.id);
                if is_news {
                    self.notify(mentioned.id, NewInboxItem::on_message(InboxKind::Mention, channel, after)).await?;
                    if let Some(ticket) = channel.ticket_id {
                        self.follow_for(ticket, [mentioned]).await?;
                    }
                }
            }
        }
        Ok(told)
    }
}
