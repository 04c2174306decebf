//! Stores comments that were written elsewhere. They mention nobody and run no command.

use baton_domain::ids::MessageId;
use jiff::Timestamp;
use std::collections::HashMap;

use baton_domain::{
    audit::{Change, EventKind, Field},
    channels::{Message, MessageKind},
    import::ImportedComment,
    tickets::Ticket,
};

use super::People;
use crate::{Result, audit::Entry, channels::MESSAGE, command::Writer, search::Indexed};

pub(super) struct NewComments<'a> {
    pub ticket: &'a Ticket,
    pub last_position: i64,
    pub comments: Vec<&'a ImportedComment>,
}

impl Writer {
    pub(super) async fn insert_comments(&mut self, all: Vec<NewComments<'_>>, people: &mut People) -> Result<()> {
        let (mut events, mut rows) = (Vec::new(), Vec::new());
        for NewComments { ticket, last_position, comments } in all {
            for (position, comment) in (last_position + 1..).zip(comments) {
                let (author, text) = people.find_author(comment.author.as_deref());
                let message = Message {
                    author_name: author.as_ref().map(|author| author.name.clone()).or(text).unwrap_or("Unknown".into()),
                    author,
                    kind: comment.kind.unwrap_or(MessageKind::Text),
                    created_at: comment.created_at.unwrap_or(self.now),
                    edited_at: comment.edited_at,
                    ..self.draft_message(ticket.id.into(), comment.content.clone())
                };
                let content = Change::added(Field::Content, &comment.content);
                events.push(Entry::on_ticket(EventKind::MessagePosted, ticket).changes([content]));
                let place = columns! { position: position, seq: self.counters.head.seq + events.len() as i64 };
                rows.push(self.message_row(&message, Some(&comment.external_id)).and(place));
                self.index(Indexed::comment(ticket.number, position, &comment.content))?;
            }
        }
        self.record_all(events)?;
        self.db.insert_all("messages", rows, "").await?;
        Ok(())
    }

    /// As [`Self::merge_comments`], given all that a file has. Where a file has no ids, they are made from times that
    /// depend on a zone. So a comment also stands for a stored one that has its text and that no id accounts for.
    /// Gives the number of comments that were edited both here and in the file. They keep their text.
    pub(super) async fn merge_all_comments(
        &mut self,
        ticket: &Ticket,
        all: &[ImportedComment],
        people: &mut People,
    ) -> Result<usize> {
        let query = sql!(
            "SELECT external_id, content FROM @messages WHERE channel_id = ? AND external_id IS NOT NULL",
            ticket.id
        );
        let mut stored: HashMap<String, String> = self.db.all(query).await?.into_iter().collect();
        let by_id: Vec<_> = all.iter().map(|comment| stored.remove(&comment.external_id).is_some()).collect();
        let mut spare = HashMap::<_, usize>::new();
        stored.into_values().for_each(|content| *spare.entry(content).or_default() += 1);
        let mut takes_a_spare =
            |text: &String| spare.get_mut(text).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let mut comments: Vec<_> = all
            .iter()
            .zip(by_id)
            .filter(|(it, by_id)| *by_id || !takes_a_spare(&it.content))
            .map(|(it, _)| it)
            .collect();
        let own = self.edited_here(ticket).await?;
        let clashes = comments.extract_if(.., |it| own.contains_key(&it.external_id));
        let clashes = clashes.filter(|it| it.edited_at > own[&it.external_id]).count();
        self.merge_comments(ticket, comments, people).await.map(|()| clashes)
    }

    /// When each of the ticket's imported comments that a member has edited was last changed, by its id in the file.
    async fn edited_here(&mut self, ticket: &Ticket) -> Result<HashMap<String, Option<Timestamp>>> {
        let query = sql!(
            "SELECT m.external_id, m.edited_at, m.id FROM @messages m
             WHERE m.channel_id = ? AND m.external_id IS NOT NULL AND m.version > 1",
            ticket.id
        );
        let mut own = HashMap::new();
        for (external_id, edited_at, id) in self.db.all::<(_, _, MessageId)>(query).await? {
            let edits = sql!(
                "@events WHERE ticket_id = ? AND kind = ? AND actor_id IS NOT NULL AND content LIKE ?",
                ticket.id,
                EventKind::MessageEdited,
                format!("%{id}%")
            );
            if self.db.exists(edits).await? {
                own.insert(external_id, edited_at);
            }
        }
        Ok(own)
    }

    /// Adds those that the ticket lacks, and takes the new text of those that were edited since it last changed here.
    pub async fn merge_comments(
        &mut self,
        ticket: &Ticket,
        mut comments: Vec<&ImportedComment>,
        people: &mut People,
    ) -> Result<()> {
        let query = sql!(
            "SELECT m.external_id, m.position, {MESSAGE} FROM @messages m LEFT JOIN @all_principals p ON p.id = m.author_id
             WHERE m.channel_id = ?", ticket.id);
        let stored: Vec<(Option<String>, i64, Message)> = self.db.all(query).await?;
        let last_position = stored.iter().map(|&(_, position, _)| position).max().unwrap_or(0);
        let stored: HashMap<_, _> =
            stored.into_iter().filter_map(|(id, position, it)| Some((id?, (position, it)))).collect();

        for comment in &comments {
            let Some((position, before)) = stored.get(&comment.external_id) else { continue };
            if comment.content == before.content || comment.edited_at <= before.edited_at {
                continue;
            }
            let changes = [
                Change::added(Field::Message, before.id),
                Change::new(Field::Content, &before.content, &comment.content),
            ];
            self.record(Entry::on_ticket(EventKind::MessageEdited, ticket).changes(changes)).await?;
            let edited =
                columns! { content: comment.content, version: before.version + 1, edited_at: comment.edited_at };
            self.db.execute(sql!("UPDATE messages SET ? WHERE id = ?", edited.assignments(), before.id)).await?;
            self.index(Indexed::comment(ticket.number, *position, &comment.content))?;
        }
        comments.retain(|comment| !stored.contains_key(&comment.external_id));
        self.insert_comments(vec![NewComments { ticket, last_position, comments }], people).await
    }
}
