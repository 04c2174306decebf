//! Local changes that wait to be pushed, and what comes of pushing them.

use std::collections::HashMap;

use baton_domain::{
    Refusal,
    audit::EventKind,
    ids::{ConnectionId, MessageId, TicketId},
    limits,
    members::{Actor, Via},
    sync::{ClaimSending, Mirror, Pushed, RefusedPush, SendComment, Sending, SettlePush, Tie, fit},
    tickets::Ticket,
};
use uuid::Uuid;

use super::ties::{entry, new_sending};
use crate::{Baton, Result, command::Handle, command::Writer, store::Json};

/// What one ticket has to push.
pub struct Outgoing {
    pub tie: Tie,
    pub mirror: Mirror,
    pub comments: Vec<OutgoingComment>,
}

pub struct OutgoingComment {
    pub token: Uuid,
    pub version: i64,
    /// Signed with its author's name, since the token's owner posts it.
    pub content: String,
}

const SIGNATURE: &str = "\n\n— ";
const SENT: &str = "sent:";
/// Of a workspace's waiting tickets, when looking for refusals.
const MOST_LOOKED_AT: usize = 500;

/// The external id of a comment that was written here, whose remote copy is therefore not mirrored back.
pub(super) fn sent_as(token: Uuid) -> String {
    format!("{SENT}{token}")
}

impl Baton {
    /// Deleting is local, so a ticket in the trash pushes nothing.
    pub async fn waiting_tickets(&self, connection: ConnectionId) -> Result<Vec<TicketId>> {
        let query = sql!(
            "SELECT t.id FROM ties CROSS JOIN tickets t
             WHERE connection_id = ? AND waiting = 1 AND t.id = ticket_id AND t.deleted_at IS NULL ORDER BY t.number",
            connection
        );
        self.pools().read().await?.all(query).await
    }

    /// On the tickets that the actor sees.
    pub async fn refused_pushes(&self, actor: &Actor) -> Result<Vec<RefusedPush>> {
        let query = sql!(
            "SELECT t.key, ties.record FROM ties CROSS JOIN @tickets t
             WHERE connection_id IN (SELECT id FROM @connections) AND waiting = 1 AND t.id = ticket_id
             AND t.deleted_at IS NULL ORDER BY t.number LIMIT {MOST_LOOKED_AT}"
        );
        let waiting: Vec<(String, Json<Tie>)> = self.reader(actor).await?.db.all(query).await?;
        let refused = |(key, Json(tie)): (_, Json<Tie>)| {
            Some(RefusedPush { connection: tie.connection, key, reason: tie.refusal? })
        };
        Ok(waiting.into_iter().filter_map(refused).collect())
    }

    pub async fn outgoing(&self, actor: &Actor, ticket: TicketId) -> Result<Option<Outgoing>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(&ticket.into()).await?;
        let tie = reader.tie_of(&ticket).await?.filter(|tie| tie.is_waiting() && ticket.deleted_at.is_none());
        let Some(tie) = tie else { return Ok(None) };
        let mut comments = Vec::new();
        for (message, sending) in &tie.comments {
            let query = sql!("SELECT author_name, content, version FROM @messages WHERE id = ?", message);
            let (author, content, version): (String, String, _) = reader.db.one(query).await?;
            let content = format!("{content}{SIGNATURE}{author}, in Baton");
            comments.push(OutgoingComment { token: sending.token, version, content });
        }
        Ok(Some(Outgoing { mirror: ticket.mirror(), tie, comments }))
    }
}

impl Writer {
    /// Refuses someone's edit of a field that a read-only connection has locked.
    pub async fn check_unlocked(&mut self, before: &Ticket, after: &Ticket) -> Result<()> {
        let Some(tie) = self.tie_of(before).await? else { return Ok(()) };
        Ok(tie.check_edit(&self.seeing_all().connection(tie.connection).await?, &before.mirror(), &after.mirror())?)
    }

    /// Puts a synced ticket's changes in the outbox, unless they came from outside.
    pub async fn queue_push(&mut self, before: &Ticket, after: &Ticket) -> Result<()> {
        if matches!(self.actor.via, Via::Sync | Via::Import) {
            return Ok(());
        }
        let Some(stored) = self.tie_of(before).await? else { return Ok(()) };
        let mut tie = stored.clone();
        tie.edit(&before.mirror(), &after.mirror(), self.actor.id());
        if tie == stored || self.seeing_all().connection(tie.connection).await?.read_only {
            return Ok(());
        }
        self.store_and_push(&tie).await
    }

    pub(super) async fn was_sent(&mut self, ticket: &Ticket, token: Uuid) -> Result<bool> {
        let message = columns! { workspace_id: self.workspace, channel_id: ticket.id, external_id: sent_as(token) };
        self.db.exists(sql!("@messages WHERE ?", message.conditions())).await
    }

    /// Notes that the other tracker has these comments, each given as its external id and its text there.
    pub(super) async fn note_shared(&mut self, ticket: &Ticket, theirs: &HashMap<String, String>) -> Result<()> {
        let Some(stored) = self.tie_of(ticket).await? else { return Ok(()) };
        let (mut tie, ids) = (stored.clone(), theirs.keys().cloned().collect::<Vec<_>>());
        let query = sql!(
            "SELECT id, version, external_id, content FROM @messages WHERE channel_id = ? AND external_id IN ?",
            ticket.id,
            ids.as_slice()
        );
        for (id, version, external_id, content) in self.db.all::<(MessageId, i64, String, String)>(query).await? {
            let rest = theirs.get(&external_id).and_then(|text| text.strip_prefix(&content));
            let shared = tie.shared.entry(id).or_default();
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(SIGNATURE)) {
                *shared = version;
            }
        }
        if tie == stored { Ok(()) } else { self.store_tie(&tie).await }
    }

    /// The comment has arrived, as its push or a later pull has shown.
    pub(super) async fn settle_comment(&mut self, ticket: &Ticket, token: Uuid, version: i64) -> Result<()> {
        let Some(mut tie) = self.tie_of(ticket).await? else { return Ok(()) };
        let Some((message, _)) = tie.comments.extract_if(.., |(_, sending)| sending.token == token).last() else {
            return Ok(());
        };
        tie.shared.insert(message, version);
        tie.refusal = None;
        self.store_tie(&tie).await?;
        self.record(entry(EventKind::TicketPushed, ticket, &tie).note(Some("a comment".into()))).await.map(drop)
    }
}

impl Handle for SendComment {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (message, channel) = writer.message(self.message).await?;
        if message.author.map(|author| author.id) != writer.actor.id() {
            return Err(Refusal::forbidden(format!(
                "Only its author, {}, can send this comment.",
                message.author_name
            ))
            .into());
        }
        let unsynced = || Refusal::invalid("Only a comment on a synced ticket can be sent.");
        let ticket = writer.ticket(&channel.ticket_id.ok_or_else(unsynced)?.into()).await?;
        let mut tie = writer.tie_of(&ticket).await?.filter(|tie| tie.fate.is_none()).ok_or_else(unsynced)?;
        writer.connection(tie.connection).await?.check_writable()?;
        if tie.shared.contains_key(&message.id) || tie.comments.iter().any(|&(id, _)| id == message.id) {
            return Ok(());
        }
        // A new connection knows of no earlier sending until it has pulled.
        let known_as: Option<String> =
            writer.db.one(sql!("SELECT external_id FROM @messages WHERE id = ?", message.id)).await?;
        let earlier = known_as.and_then(|id| id.strip_prefix(SENT)?.parse().ok());
        let sending = earlier.map_or_else(new_sending, |token| Sending::in_doubt(token, writer.now));
        let mark = sql!("UPDATE messages SET external_id = ? WHERE id = ?", sent_as(sending.token), message.id);
        writer.db.execute(mark).await?;
        tie.comments.push((message.id, sending));
        writer.store_and_push(&tie).await?;
        writer.record(entry(EventKind::CommentShared, &ticket, &tie)).await.map(drop)
    }
}

impl Handle for ClaimSending {
    async fn handle(self, writer: &mut Writer) -> Result<bool> {
        let ticket = writer.ticket_even_in_trash(&self.ticket.into()).await?;
        let Some(mut tie) = writer.tie_of(&ticket).await? else { return Ok(false) };
        let mut sendings = tie.publication.iter_mut().chain(tie.comments.iter_mut().map(|(_, sending)| sending));
        let claimed = sendings.find(|it| it.token == self.token).is_some_and(|it| it.claim(writer.now, self.is_pulled));
        writer.store_tie(&tie).await.map(|()| claimed)
    }
}

impl Handle for SettlePush {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let ticket = writer.ticket_even_in_trash(&self.ticket.into()).await?;
        let Some(mut tie) = writer.tie_of(&ticket).await? else { return Ok(()) };
        match self.outcome {
            Pushed::Comment { token, version } => writer.settle_comment(&ticket, token, version).await,
            Pushed::Fields { fields, sent, mut answer } => {
                answer.mirror = writer.taken_in(answer.mirror).await?;
                let lost = tie.pushed(&fields, [&*sent, &ticket.mirror(), &answer.mirror]);
                tie.refusal = None;
                let names: Vec<_> = fields.iter().map(|field| field.label()).collect();
                writer.record(entry(EventKind::TicketPushed, &ticket, &tie).note(Some(names.join(", ")))).await?;
                writer.tell_authors(&ticket, &tie, lost).await?;
                writer.refresh(tie, &answer).await
            }
            Pushed::Refused { reason } => {
                let reason = Some(fit(&reason, limits::SUMMARY_CHARS));
                tie.refusals = tie.refusals.saturating_add(1);
                if tie.refusal != reason {
                    tie.refusal.clone_from(&reason);
                    writer.record(entry(EventKind::TicketPushRefused, &ticket, &tie).note(reason)).await?;
                }
                writer.store_tie(&tie).await
            }
        }
    }
}
