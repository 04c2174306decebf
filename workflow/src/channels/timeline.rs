//! Timelines: a stretch of the event log, with each message in the place of the event that posted it.

use baton_domain::{
    audit::{Event, EventKind},
    channels::{ChannelTag, Message, TimelineEntry},
    ids::{AssignmentId, ChannelRef, TicketRef},
    members::Actor,
    page::{Page, Paging},
};

use super::messages::MESSAGE;
use crate::{Baton, Result, audit::RECORD, command::Reader, store::Sql};

/// Bookkeeping that only an assignment's own run log shows. An edit shows as a mark on its message.
const DETAIL: [EventKind; 8] = [
    EventKind::AssignmentDispatched,
    EventKind::FollowUpTaken,
    EventKind::UsageReported,
    EventKind::MessageEdited,
    EventKind::PermissionRequested,
    EventKind::PermissionAnswered,
    EventKind::CheckRun,
    EventKind::ChecksChanged,
];

// Each gives the latest entries, oldest first, and a cursor that leads to earlier ones.
impl Baton {
    pub async fn timeline(&self, actor: &Actor, ticket: &TicketRef, paging: &Paging) -> Result<Page<TimelineEntry>> {
        let mut reader = self.reader(actor).await?;
        let channel = ChannelTag::from(&reader.ticket_even_in_trash(ticket).await?);
        reader.timeline(&channel, paging).await
    }

    pub async fn channel_timeline(
        &self,
        actor: &Actor,
        channel: &ChannelRef,
        paging: &Paging,
    ) -> Result<Page<TimelineEntry>> {
        let mut reader = self.reader(actor).await?;
        let channel = reader.channel(channel).await?;
        reader.timeline(&channel, paging).await
    }

    /// An assignment's states, updates, usage, artifacts and result, and all that its agent did under it.
    pub async fn run_log(
        &self,
        actor: &Actor,
        assignment: AssignmentId,
        paging: &Paging,
    ) -> Result<Page<TimelineEntry>> {
        let mut reader = self.reader(actor).await?;
        let id = reader.assignment(assignment).await?.id;
        reader.latest_entries(sql!("e.assignment_id = ?", id), paging).await
    }
}

/// The condition that `events e` happened in this channel.
fn within(channel: &ChannelTag) -> Sql {
    match channel.ticket_id {
        Some(ticket) => sql!("e.ticket_id = ?", ticket),
        None => sql!("e.channel_id = ?", channel.id),
    }
}

/// The condition that `events e` is a progress report with a later one. A run makes one a second, and its log has all.
fn superseded_progress() -> Sql {
    sql!(
        "(e.kind = ? AND EXISTS (
            SELECT 1 FROM @events later
            WHERE later.assignment_id = e.assignment_id AND later.seq > e.seq
                AND later.kind || '' = e.kind || ''))",
        EventKind::AssignmentUpdated
    )
}

impl Reader {
    pub async fn timeline(&mut self, channel: &ChannelTag, paging: &Paging) -> Result<Page<TimelineEntry>> {
        let shown = sql!("? AND e.kind NOT IN ? AND NOT ?", within(channel), DETAIL.as_slice(), superseded_progress());
        self.latest_entries(shown, paging).await
    }

    pub async fn latest_of_kinds(
        &mut self,
        channel: &ChannelTag,
        kinds: &[EventKind],
        most: usize,
    ) -> Result<Vec<TimelineEntry>> {
        // Written as a concatenation so that neither database is tempted by the index on kinds.
        let condition = sql!("? AND e.kind || '' IN ?", within(channel), kinds);
        Ok(self.entries_where(condition, most).await?.into_iter().rev().map(|(_, entry)| entry).collect())
    }

    async fn latest_entries(&mut self, condition: Sql, paging: &Paging) -> Result<Page<TimelineEntry>> {
        let (size, before) = (paging.size()?, paging.position()?.unwrap_or(i64::MAX));
        let rows = self.entries_where(sql!("? AND e.seq < ?", condition, before), size + 1).await?;
        let mut page = Page::cut(rows, size, |(seq, _)| *seq).map(|(_, entry)| entry);
        page.items.reverse();
        Ok(page)
    }

    /// Newest first, each with its seq.
    pub async fn entries_where(&mut self, condition: Sql, most: usize) -> Result<Vec<(i64, TimelineEntry)>> {
        let query = sql!(
            "SELECT {RECORD}, {MESSAGE} FROM @events e
             LEFT JOIN @messages m ON m.seq = e.seq
             LEFT JOIN @all_principals p ON p.id = m.author_id
             WHERE ? ORDER BY e.seq DESC LIMIT ?",
            condition,
            most
        );
        let entry = |(event, message): (Event, Option<Message>)| {
            (event.seq, message.map_or_else(|| TimelineEntry::Event(event.abridged()), TimelineEntry::Message))
        };
        let entries = self.db.all(query).await?.into_iter().map(entry).collect();
        self.shown(entries).await
    }
}
