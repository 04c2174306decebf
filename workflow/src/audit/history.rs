//! Reads a ticket as it stood at a past event.

use baton_domain::audit::{Event, Order, Replay, Snapshot};
use baton_domain::ids::{TicketId, TicketRef};
use baton_domain::members::Actor;
use baton_domain::{Code, Refusal};

use super::trail::stretch;
use crate::command::Reader;
use crate::{Baton, Error, Result};

const BATCH: usize = 100;

impl Baton {
    /// The ticket just after event `seq`, which can be any event of the workspace since the ticket was created.
    pub async fn ticket_at(&self, actor: &Actor, ticket: &TicketRef, seq: i64) -> Result<Snapshot> {
        if !(1..=self.chain_head(actor).await?.seq).contains(&seq) {
            return Err(Refusal::not_found("event", seq).into());
        }
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?.tag();
        let own = sql!("e.ticket_id = ?", ticket.id);
        let Some(event) = reader.all_shown::<Event>(stretch(own.clone(), Order::Newest, Some(seq + 1), 1)).await?.pop()
        else {
            let detail = format!("{} did not exist yet at event {seq}.", ticket.key);
            return Err(Refusal::new(Code::NotFound, detail).into());
        };
        let neighbours = sql!(
            "SELECT (SELECT MAX(e.seq) FROM @events e WHERE ? AND e.seq < ?),
                    (SELECT MIN(e.seq) FROM @events e WHERE ? AND e.seq > ?)",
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
    async fn replay(&mut self, id: TicketId, key: String, until: i64) -> Result<Replay> {
        // Written as a concatenation so that neither database is tempted by the index on kinds.
        let changes = sql!("e.ticket_id = ? AND e.kind || '' IN ? AND e.seq <= ?", id, Replay::KINDS, until);
        let (mut replay, mut last) = (Replay::new(id, key), None);
        loop {
            let events: Vec<Event> = self.all_shown(stretch(changes.clone(), Order::Oldest, last, BATCH)).await?;
            last = events.get(BATCH - 1).map(|event| event.seq);
            events.into_iter().try_for_each(|event| replay.apply(event)).map_err(Error::fault)?;
            if last.is_none() {
                replay.forget_hidden();
                return Ok(replay);
            }
        }
    }
}
