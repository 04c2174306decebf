//! Stores what a pull has found.

use std::collections::{BTreeMap, HashMap};

use baton_domain::{
    audit::{Event, EventKind, Replay},
    import::ImportedComment,
    inbox::InboxKind,
    limits,
    sync::{
        Connection, Fate, Lost, MarkGone, Mirror, RefreshComments, RefreshTickets, RemoteComment, RemoteTicket, Tie,
        fit, fit_prose,
    },
    tickets::{OriginKind, Ticket},
};

use super::outbox::sent_as;
use super::ties::entry;
use crate::{Result, audit::RECORD, command::Handle, command::Writer, import::People, inbox::NewInboxItem};

impl Handle for RefreshTickets {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (connection, mut people) = (writer.connection(self.connection).await?, writer.people().await?);
        for mut remote in self.tickets {
            remote.mirror = writer.taken_in(remote.mirror).await?;
            match writer.tie_for(&connection, &remote).await? {
                Some(tie) if tie.is_news(&remote) => writer.refresh(tie, &remote).await?,
                None if remote.fate.is_none() => writer.pull(&connection, &remote, &mut people).await?,
                _ => {}
            }
        }
        writer.remember_awaited(people).await
    }
}

impl Writer {
    /// Within Baton's limits, and with its labels spelled as they are here.
    pub(super) async fn taken_in(&mut self, theirs: Mirror) -> Result<Mirror> {
        let mut mirror = theirs.fitted();
        self.spell_labels([&mut mirror.labels]).await.map(|()| mirror)
    }

    /// By the remote's lasting id, by the token that it was published with, or else by an imported ticket's key.
    async fn tie_for(&mut self, connection: &Connection, remote: &RemoteTicket) -> Result<Option<Tie>> {
        let query = sql!(
            "SELECT record FROM ties WHERE connection_id = ? AND remote_id = ? UNION ALL SELECT record FROM ties WHERE token = ?",
            connection.id,
            remote.name.id,
            remote.token
        );
        let ties: Vec<Tie> = self.db.records(query).await?;
        if let Some(tie) = ties.into_iter().find(|tie| tie.connection == connection.id) {
            return Ok(Some(tie));
        }
        // Gitea's issues are imported as GitHub's, whose JSON they share.
        let imported = sql!(
            "t.external_key = ? AND (t.provider = ? OR t.url = ?) AND NOT EXISTS (SELECT 1 FROM ties WHERE ticket_id = t.id)",
            remote.name.key,
            connection.provider,
            remote.mirror.url
        );
        Ok(self.ticket_where(imported).await?.map(|ticket| Tie::new(ticket.id, connection)))
    }

    async fn pull(&mut self, connection: &Connection, remote: &RemoteTicket, people: &mut People) -> Result<()> {
        let mut ticket = self.draft_ticket().with_mirror(remote.mirror.clone(), remote.updated_at);
        let creator = remote.creator.as_deref().map(|name| fit(name, limits::NAME_CHARS));
        (ticket.created_by, ticket.external_creator) = people.find(creator.as_deref());
        (ticket.origin_kind, ticket.provider) = (OriginKind::ExternalSync, Some(connection.provider.to_string()));
        (ticket.created_at, ticket.updated_at) = (remote.created_at, remote.updated_at);
        self.insert_ticket(&ticket).await?;
        self.set_origin(ticket.id, connection.provider.as_str(), Some(&remote.name.key)).await?;
        let mut tie = Tie::new(ticket.id, connection);
        tie.refresh(ticket.mirror(), remote);
        self.store_tie(&tie).await
    }

    pub(super) async fn refresh(&mut self, mut tie: Tie, remote: &RemoteTicket) -> Result<()> {
        let mut before = self.ticket_even_in_trash(&tie.ticket.into()).await?;
        // Being adopted is no remote change.
        if before.deleted_at.is_some() && tie.remote.is_some() && remote.fate.is_none() {
            // It comes back even if it went to the trash with a parent that stays there.
            self.db.execute(sql!("UPDATE tickets SET deleted_with = id WHERE id = ?", before.id)).await?;
            before = self.restore_anywhere(before.id).await?.ticket;
        }
        if tie.remote.as_ref() != Some(&remote.name) {
            self.set_origin(before.id, tie.provider.as_str(), Some(&remote.name.key)).await?;
        }
        let (was_gone, is_adopted) = (tie.fate.is_some(), tie.remote.is_none());
        let (mirror, mut lost) = tie.refresh(before.mirror(), remote);
        if is_adopted {
            lost = self.edits_replaced(&before, &mirror, &tie).await?;
        }
        self.store_tie(&tie).await?;
        let after = self.update_ticket(&before, before.clone().with_mirror(mirror, remote.updated_at)).await?;
        self.tell_authors(&after, &tie, lost).await?;
        match tie.fate.filter(|_| !was_gone) {
            Some(fate) => self.record_fate(&after, &tie, fate).await,
            None => Ok(()),
        }
    }

    /// What people wrote here that a tracker's values replace when the ticket is first tied to it.
    pub(super) async fn edits_replaced(&mut self, ticket: &Ticket, theirs: &Mirror, tie: &Tie) -> Result<Vec<Lost>> {
        let ours = ticket.mirror();
        let replaced = tie.provider.fields().iter().filter(|&&field| ours.text_of(field) != theirs.text_of(field));
        let replaced: Vec<_> = replaced.copied().collect();
        if replaced.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(
            "SELECT {RECORD} FROM @events e WHERE e.ticket_id = ? AND e.kind || '' IN ? ORDER BY e.seq",
            ticket.id,
            Replay::KINDS
        );
        let events: Vec<Event> = self.db.all(query).await?;
        let lost = |field| {
            let author = events.iter().rfind(|event| event.change(field).is_some())?.actor.id;
            Some(Lost { field, author, text: ours.text_of(field) })
        };
        Ok(replaced.into_iter().filter_map(lost).collect())
    }

    pub(super) async fn tell_authors(&mut self, ticket: &Ticket, tie: &Tie, lost: Vec<Lost>) -> Result<()> {
        for Lost { field, author, text } in lost {
            let (tracker, field) = (tie.provider.label(), field.label());
            let told =
                format!("{tracker}'s {field} has replaced your edit, which the ticket's history keeps. It was: {text}");
            if let Some(author) = author {
                self.notify(author, NewInboxItem::on_ticket(InboxKind::EditReplaced, ticket, &told)).await?;
            }
        }
        Ok(())
    }

    async fn record_fate(&mut self, ticket: &Ticket, tie: &Tie, fate: Fate) -> Result<()> {
        self.record(entry(EventKind::TicketGoneRemotely, ticket, tie).note(Some(format!("It was {fate}."))))
            .await
            .map(drop)
    }
}

impl Handle for RefreshComments {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let mut by_ticket = BTreeMap::<_, Vec<_>>::new();
        for comment in self.comments {
            by_ticket.entry(comment.ticket.clone()).or_default().push(comment);
        }
        let mut people = writer.people().await?;
        for (handle, found) in by_ticket {
            let tied = sql!("connection_id = ? AND handle = ? AND gone = 0", self.connection, handle);
            let Some(tie) = writer.tie_where(tied).await? else { continue };
            let (ticket, mut theirs) = (writer.ticket_even_in_trash(&tie.ticket.into()).await?, Vec::new());
            let mut shared = HashMap::new();
            for RemoteComment { token, comment, .. } in found {
                match token {
                    Some(token) if writer.was_sent(&ticket, token).await? => {
                        writer.settle_comment(&ticket, token, 0).await?;
                        shared.insert(sent_as(token), comment.content);
                    }
                    _ if theirs.iter().any(|it: &ImportedComment| it.external_id == comment.external_id) => {}
                    _ => theirs.push(ImportedComment {
                        author: comment.author.as_deref().map(|name| fit(name, limits::NAME_CHARS)),
                        content: fit_prose(&comment.content),
                        ..comment
                    }),
                }
            }
            writer.merge_comments(&ticket, theirs.iter().collect(), &mut people).await?;
            shared.extend(theirs.into_iter().map(|it| (it.external_id, it.content)));
            writer.note_shared(&ticket, &shared).await?;
        }
        writer.remember_awaited(people).await
    }
}

impl Handle for MarkGone {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let ticket = writer.ticket_even_in_trash(&self.ticket.into()).await?;
        let Some(mut tie) = writer.tie_of(&ticket).await?.filter(|tie| tie.fate.is_none()) else { return Ok(()) };
        tie.fate = Some(self.fate);
        writer.store_tie(&tie).await?;
        writer.record_fate(&ticket, &tie, self.fate).await
    }
}
