//! Local changes that wait to be pushed, and what comes of pushing them.

use baton_domain::{
    Refusal,
    audit::EventKind,
    ids::{ConnectionId, TicketId},
    limits,
    members::{Actor, Via},
    sync::{ClaimSending, Mirror, Pushed, SendComment, SettlePush, Tie, fit},
    tickets::Ticket,
};
use uuid::Uuid;

use super::ties::{entry, new_sending};
use crate::{Baton, Result, command::Handle, command::Writer};

/// What one ticket has to push.
pub struct Outgoing {
    pub tie: Tie,
    pub mirror: Mirror,
    /// Each with its token, and signed with its author's name, since the token's owner posts it.
    pub comments: Vec<(Uuid, String)>,
}

/// The external id of a comment that was written here, whose remote copy is therefore not mirrored back.
fn sent_as(token: Uuid) -> String {
    format!("sent:{token}")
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

    pub async fn outgoing(&self, actor: &Actor, ticket: TicketId) -> Result<Option<Outgoing>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(&ticket.into()).await?;
        let tie = reader.tie_of(&ticket).await?.filter(|tie| tie.is_waiting() && ticket.deleted_at.is_none());
        let Some(tie) = tie else { return Ok(None) };
        let mut comments = Vec::new();
        for (message, sending) in &tie.comments {
            let query = sql!("SELECT author_name, content FROM @messages WHERE id = ?", message);
            let (author, content): (String, String) = reader.db.one(query).await?;
            comments.push((sending.token, format!("{content}\n\n— {author}, in Baton")));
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

    /// The comment has arrived, as its push or a later pull has shown.
    pub(super) async fn settle_comment(&mut self, ticket: &Ticket, token: Uuid) -> Result<()> {
        let Some(mut tie) = self.tie_of(ticket).await? else { return Ok(()) };
        if tie.comments.extract_if(.., |(_, sending)| sending.token == token).count() == 0 {
            return Ok(());
        }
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
        let sending = new_sending();
        let mark = sql!(
            "UPDATE messages SET external_id = ? WHERE id = ? AND external_id IS NULL",
            sent_as(sending.token),
            message.id
        );
        if writer.db.execute(mark).await? == 0 {
            return Ok(());
        }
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
        let claimed = sendings.find(|it| it.token == self.token).is_some_and(|it| it.claim(writer.now));
        writer.store_tie(&tie).await.map(|()| claimed)
    }
}

impl Handle for SettlePush {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let ticket = writer.ticket_even_in_trash(&self.ticket.into()).await?;
        let Some(mut tie) = writer.tie_of(&ticket).await? else { return Ok(()) };
        match self.outcome {
            Pushed::Comment { token } => writer.settle_comment(&ticket, token).await,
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
                if tie.refusal != reason {
                    tie.refusal.clone_from(&reason);
                    writer.store_tie(&tie).await?;
                    writer.record(entry(EventKind::TicketPushRefused, &ticket, &tie).note(reason)).await?;
                }
                Ok(())
            }
        }
    }
}
