//! Reads the audit trail: filtered for people, and whole for export and verification.

use baton_domain::{
    audit::{AuditFilter, ChainHead, ChainReport, Event, Order, Record, Verifier},
    members::Actor,
    page::{Page, Paging},
    tickets::TicketFilter,
};

use crate::{Baton, Error, Result, store::Sql, transaction::Reader};

/// The columns of a [`Record`], from `events e`.
pub(crate) const RECORD: &str = "e.workspace_id, e.seq, e.at, e.kind, e.actor_kind, e.actor_id, e.via, \
    e.assignment_id, e.ticket_id, e.project_id, e.channel_id, e.content, e.salt, e.digest, e.hash";

load_fields!(Record {
    workspace_id,
    seq,
    at,
    kind,
    actor_kind,
    actor_id,
    via,
    assignment_id,
    ticket_id,
    project_id,
    channel_id,
    content,
    salt,
    digest,
    hash,
});

impl crate::store::Load for Event {
    fn load(row: &mut crate::store::Row) -> Result<Self> {
        row.take::<Record>()?.to_event().map_err(Error::fault)
    }
}

impl Baton {
    pub async fn audit(&self, actor: &Actor, filter: &AuditFilter, paging: &Paging) -> Result<Page<Event>> {
        let mut reader = self.reader(actor).await?;
        let mut conditions = reader.audit_conditions(filter).await?;
        let (beyond, direction) = match filter.order.unwrap_or_default() {
            Order::Oldest => (">", "ASC"),
            Order::Newest => ("<", "DESC"),
        };
        if let Some(seq) = paging.position::<i64>()? {
            conditions.and(sql!("e.seq {beyond} ?", seq));
        }
        let size = paging.size()?;
        let query =
            sql!("SELECT {RECORD} FROM events e WHERE ? ORDER BY e.seq {direction} LIMIT ?", conditions, size + 1);
        Ok(Page::cut(reader.db.all(query).await?, size, |event: &Event| event.seq))
    }

    pub async fn chain_head(&self, actor: &Actor) -> Result<ChainHead> {
        let query = sql!("SELECT last_seq, last_hash FROM workspaces WHERE id = ?", actor.workspace.id);
        self.pools().read().await?.one(query).await
    }

    /// The stored records after seq `after`, oldest first.
    pub async fn audit_records(&self, actor: &Actor, after: i64, limit: usize) -> Result<Vec<Record>> {
        self.pools().read().await?.all(log_after(actor, after, limit)).await
    }

    pub(crate) async fn events_after(&self, actor: &Actor, after: i64, limit: usize) -> Result<Vec<Event>> {
        self.pools().read().await?.all(log_after(actor, after, limit)).await
    }

    /// Checks the whole chain. `known_head` is a hash kept elsewhere, which catches a shortened or rebuilt log.
    pub async fn verify_chain(&self, actor: &Actor, known_head: Option<&str>) -> Result<ChainReport> {
        let stored_head = self.chain_head(actor).await?;
        let mut verifier = Verifier::new([stored_head.hash.as_str()].into_iter().chain(known_head));
        let mut after = i64::MIN;
        loop {
            let records = self.audit_records(actor, after, 500).await?;
            match records.last() {
                Some(last) if records.iter().all(|record| verifier.push(record)) => after = last.seq,
                _ => return Ok(verifier.finish()),
            }
        }
    }
}

fn log_after(actor: &Actor, after: i64, limit: usize) -> Sql {
    let workspace = actor.workspace.id;
    sql!(
        "SELECT {RECORD} FROM events e WHERE e.workspace_id = ? AND e.seq > ? ORDER BY e.seq LIMIT ?",
        workspace,
        after,
        limit
    )
}

impl Reader {
    async fn audit_conditions(&mut self, filter: &AuditFilter) -> Result<Sql> {
        let mut conditions = sql!("e.workspace_id = ?", self.workspace);
        match &filter.actor {
            Some(actor) if actor.as_str() == TicketFilter::NONE => conditions.and(sql!("e.actor_id IS NULL")),
            Some(actor) => {
                let id = self.principal_past_or_present(actor).await?;
                conditions.and(sql!("e.actor_id = ?", id));
            }
            None => {}
        }
        if let Some(ticket) = &filter.ticket {
            let id = self.ticket_even_in_trash(ticket).await?.id;
            conditions.and(sql!("e.ticket_id = ?", id));
        }
        if let Some(project) = &filter.project {
            let id = self.project_tag(project).await?.id;
            conditions.and(sql!("e.project_id = ?", id));
        }
        if let Some(kinds) = &filter.kind {
            conditions.and(sql!("e.kind IN ?", kinds.0.as_slice()));
        }
        if let Some(since) = filter.since {
            conditions.and(sql!("e.at >= ?", since));
        }
        if let Some(until) = filter.until {
            conditions.and(sql!("e.at < ?", until));
        }
        Ok(conditions)
    }
}
