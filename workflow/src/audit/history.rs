//! Reads a ticket as it stood at a past event.

use baton_domain::{
    Code, Refusal,
    audit::{Event, Order, Replay, Snapshot},
    ids::{TicketId, TicketRef},
    members::Actor,
};

use super::trail::stretch;
use crate::{Baton, Error, Result, store::Sql, transaction::Reader};

const BATCH: usize = 100;

impl Baton {
    /// The ticket just after event `seq`, which can be any event of the workspace since the ticket was created.
    pub async fn ticket_at(&self, actor: &Actor, ticket: &TicketRef, seq: i64) -> Result<Snapshot> {
        if !(1..=self.chain_head(actor).await?.seq).contains(&seq) {
            return Err(Refusal::not_found("event", seq).into());
        }
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?.tag();
        let own = reader.events_of(ticket.id);
        let Some(event) = reader.db.first::<Event>(stretch(own.clone(), Order::Newest, Some(seq + 1), 1)).await? else {
            let detail = format!("{} did not exist yet at event {seq}.", ticket.key);
            return Err(Refusal::new(Code::NotFound, detail).into());
        };
        let neighbours = sql!(
            "SELECT (SELECT MAX(e.seq) FROM events e WHERE ? AND e.seq < ?),
                    (SELECT MIN(e.seq) FROM events e WHERE ? AND e.seq > ?)",
            own,
            event.seq,
            own,
            event.seq
        );
        let (previous, next) = reader.db.one(neighbours).await?;

        let replay = reader.replay(ticket.id, ticket.key, seq).await?;
        let mut links = Vec::new();
        for link in &replay.links {
            links.extend(reader.replay(link.id, link.key.clone(), seq).await?.into_relation(link.kind));
        }
        let collaborators = replay.collaborators();
        Ok(Snapshot { ticket: replay.ticket, links, collaborators, event: event.abridged(), previous, next })
    }
}

impl Reader {
    fn events_of(&self, ticket: TicketId) -> Sql {
        sql!("e.workspace_id = ? AND e.ticket_id = ?", self.workspace, ticket)
    }

    async fn replay(&mut self, id: TicketId, key: String, until: i64) -> Result<Replay> {
        // Written as a concatenation so that neither database is tempted by the index on kinds.
        let changes = sql!("? AND e.kind || '' IN ? AND e.seq <= ?", self.events_of(id), Replay::KINDS, until);
        let (mut replay, mut last) = (Replay::new(id, key), None);
        loop {
            let events: Vec<Event> = self.db.all(stretch(changes.clone(), Order::Oldest, last, BATCH)).await?;
            last = events.get(BATCH - 1).map(|event| event.seq);
            events.into_iter().try_for_each(|event| replay.apply(event)).map_err(Error::fault)?;
            if last.is_none() {
                return Ok(replay);
            }
        }
    }
}
