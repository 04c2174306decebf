//! Finds and stores ties, and makes them: by publishing a ticket, or by tying it to one that exists.

use baton_domain::{
    Code, Refusal,
    audit::{Change, EventKind, Field},
    ids::{ConnectionId, MessageId, TicketId, TicketRef},
    import::ImportedComment,
    links::RelationKind,
    members::{Actor, Via},
    sync::{PUSH_DELAY, PublishTicket, Sending, SyncState, Tie, TieTicket},
    tickets::{Status, Ticket},
};
use uuid::Builder;

use crate::{
    Baton, Error, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    store::{Json, Sql},
};

impl Baton {
    /// Nothing for a ticket that is not synced.
    pub async fn sync_state(&self, actor: &Actor, ticket: &TicketRef) -> Result<Option<SyncState>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?;
        reader.sync_state(&ticket).await
    }

    /// The remote ids and handles of a connection's tickets, but for those that are known to be gone.
    pub async fn tied(&self, connection: ConnectionId) -> Result<Vec<(TicketId, String, String)>> {
        let query = sql!(
            "SELECT ticket_id, remote_id, handle FROM ties WHERE connection_id = ? AND gone = 0 AND remote_id IS NOT NULL",
            connection
        );
        self.pools().read().await?.all(query).await
    }
}

impl Reader {
    pub async fn sync_state(&mut self, ticket: &Ticket) -> Result<Option<SyncState>> {
        let Some(tie) = self.tie_of(ticket).await?.filter(|_| !self.scope().is_guests()) else { return Ok(None) };
        let connection = self.connection(tie.connection).await?;
        let edits = sql!("SELECT id, version FROM @messages WHERE channel_id = ? AND version > 1", ticket.id);
        let mut edits: Vec<(MessageId, i64)> = self.db.all(edits).await?;
        edits.retain(|(id, version)| tie.shared.get(id).is_some_and(|shared| shared < version));
        Ok(Some(SyncState {
            connection: connection.id,
            provider: connection.provider,
            read_only: connection.read_only,
            fate: tie.fate,
            title_cut: tie.is_title_cut(&ticket.mirror()),
            error: tie.refusal.clone().or(connection.last_error).filter(|_| tie.is_waiting()),
            key: tie.remote.map(|remote| remote.key),
            former_keys: self.former_keys(ticket).await?,
            pending: tie.pending.into_keys().collect(),
            pending_comments: tie.comments.iter().map(|&(message, _)| message).collect(),
            shared_comments: tie.shared.into_keys().collect(),
            edited_comments: edits.into_iter().map(|(id, _)| id).collect(),
        }))
    }

    pub(super) async fn tie_of(&mut self, ticket: &Ticket) -> Result<Option<Tie>> {
        match ticket.provider {
            Some(_) => self.tie_where(sql!("ticket_id = ?", ticket.id)).await,
            None => Ok(None),
        }
    }

    pub(super) async fn tie_where(&mut self, condition: Sql) -> Result<Option<Tie>> {
        Ok(self.db.records(sql!("SELECT record FROM ties WHERE ?", condition)).await?.pop())
    }

    async fn check_untied(&mut self, ticket: &Ticket) -> Result<()> {
        let Some(tie) = self.tie_of(ticket).await?.filter(|tie| tie.fate.is_none()) else { return Ok(()) };
        let detail = format!("{} is synced with {} already.", ticket.key, tie.provider.label());
        Err(Refusal::new(Code::AlreadyExists, detail).into())
    }
}

/// A random version 4 UUID, which is what Linear takes as an id.
pub(super) fn new_sending() -> Sending {
    Sending::new(Builder::from_random_bytes(rand::random()).into_uuid())
}

/// An event that names the ticket's other tracker.
pub(super) fn entry(kind: EventKind, ticket: &Ticket, tie: &Tie) -> Entry {
    Entry::on_ticket(kind, ticket).changes([Change::added(Field::Tracker, tie.provider.label())])
}

impl Writer {
    pub(super) async fn store_tie(&mut self, tie: &Tie) -> Result<()> {
        let rest = columns! {
            connection_id: tie.connection,
            remote_id: tie.remote.as_ref().map(|remote| &remote.id),
            handle: tie.remote.as_ref().map(|remote| &remote.handle),
            token: tie.publication.map(|sending| sending.token),
            gone: tie.fate.is_some(),
            waiting: tie.is_waiting(),
            record: Json(tie),
        };
        self.db.execute(columns! { ticket_id: tie.ticket }.upsert_into("ties", rest)).await.map(drop)
    }

    /// Stores a tie that has something to push, and has its connection run soon, even if its pulls are failing.
    pub(super) async fn store_and_push(&mut self, tie: &Tie) -> Result<()> {
        let mut tie = tie.clone();
        tie.refusals = 0;
        let soon = self.now + PUSH_DELAY;
        let hasten = sql!(
            "UPDATE connections SET due_at = ?, held_until = limited_until WHERE id = ? AND (due_at > ? OR held_until > ?)",
            soon,
            tie.connection,
            soon,
            soon
        );
        self.db.execute(hasten).await?;
        self.store_tie(&tie).await
    }

    /// The ticket that mirrors a remote one, by either of their keys.
    async fn copy_of(&mut self, key: &str) -> Result<(Ticket, Tie)> {
        let spellings = [key.to_owned(), key.to_lowercase(), key.to_uppercase()];
        let remotely = sql!("t.external_key IN ? AND t.id IN (SELECT ticket_id FROM ties)", spellings.as_slice());
        let copy = match self.ticket_where(remotely).await? {
            None => Error::unless_refused(self.ticket_even_in_trash(&key.into()).await)?,
            found => found,
        };
        let tie = match &copy {
            Some(copy) => self.tie_of(copy).await?.filter(|tie| tie.remote.is_some()),
            None => None,
        };
        Ok(copy.zip(tie).ok_or_else(|| Refusal::not_found("synced ticket", key))?)
    }

    /// Gives `to` the comments that `from` has from its other tracker.
    async fn copy_remote_comments(&mut self, from: TicketId, to: &Ticket) -> Result<()> {
        let query = sql!(
            "SELECT m.external_id, COALESCE(u.email, m.author_name), m.content, m.created_at FROM @messages m
             LEFT JOIN @all_principals p ON p.id = m.author_id LEFT JOIN users u ON u.id = p.user_id
             WHERE m.channel_id = ? AND m.external_id IS NOT NULL ORDER BY m.position",
            from
        );
        let mut comments = Vec::new();
        for (external_id, author, content, created_at) in self.db.all::<(_, _, _, _)>(query).await? {
            comments.push(ImportedComment { external_id, author, content, created_at, ..ImportedComment::default() });
        }
        let mut people = self.people().await?;
        self.as_baton().merge_comments(to, comments.iter().collect(), &mut people).await?;
        let tied = self.ticket_even_in_trash(&to.id.into()).await?;
        for comments in comments.chunks(Sql::MOST_VALUES) {
            self.note_shared(&tied, &comments.iter().map(|it| (it.external_id.clone(), it.content.clone())).collect())
                .await?;
        }
        Ok(())
    }
}

impl Handle for PublishTicket {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (ticket, connection) = (writer.ticket(&self.ticket).await?, writer.connection(self.connection).await?);
        if writer.tie_of(&ticket).await?.is_some_and(|tie| tie.connection == connection.id && tie.fate.is_none()) {
            return Ok(());
        }
        connection.check_writable()?;
        writer.check_untied(&ticket).await?;
        let mut tie = Tie::new(ticket.id, &connection);
        tie.publication = Some(new_sending());
        writer.set_origin(ticket.id, connection.provider.as_str(), None).await?;
        writer.store_and_push(&tie).await?;
        writer.record(entry(EventKind::TicketPublished, &ticket, &tie).note(Some(connection.target))).await.map(drop)
    }
}

impl Handle for TieTicket {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let ticket = writer.ticket(&self.ticket).await?;
        let (copy, mut tie) = writer.copy_of(self.remote.trim()).await?;
        if copy.id == ticket.id {
            return Ok(());
        }
        writer.check_untied(&ticket).await?;
        writer.db.execute(sql!("DELETE FROM ties WHERE ticket_id = ?", copy.id)).await?;
        writer
            .db
            .execute(sql!("UPDATE tickets SET provider = NULL, external_key = NULL WHERE id = ?", copy.id))
            .await?;
        let key = tie.remote.as_ref().map(|remote| remote.key.clone());
        tie.ticket = ticket.id;
        tie.shared.clear();
        writer.set_origin(ticket.id, tie.provider.as_str(), key.as_deref()).await?;
        writer.store_tie(&tie).await?;
        writer.record(entry(EventKind::TicketTied, &ticket, &tie).note(key)).await?;

        // The remote values arrive as in a refresh, and are no edits to push.
        let mut baton = writer.as_baton();
        baton.actor.via = Via::Sync;
        let mirrored = ticket.clone().with_mirror(tie.take_over(ticket.mirror(), &copy.mirror()), baton.now);
        let lost = baton.edits_replaced(&ticket, &mirrored.mirror(), &tie).await?;
        let ticket = baton.update_ticket(&ticket, mirrored).await?;
        baton.tell_authors(&ticket, &tie, lost).await?;
        baton.copy_remote_comments(copy.id, &ticket).await?;
        if copy.deleted_at.is_none() {
            Error::unless_refused(baton.relate(&copy, RelationKind::DuplicateOf, &ticket).await)?;
            let mut cancelled = copy.clone();
            (cancelled.url, cancelled.raw_status) = (None, None);
            cancelled.enter(Status::Cancelled, None, baton.now);
            baton.update_ticket(&copy, cancelled).await?;
        }
        Ok(())
    }
}
