//! Reads the audit trail: filtered for people, and whole for verification.

use baton_domain::Refusal;
use baton_domain::audit::{AuditFilter, ChainHead, ChainReport, Event, EventKind, Order, Record, Verifier};
use baton_domain::members::{Access, Actor};
use baton_domain::page::{Page, Paging};

use crate::command::Reader;
use crate::store::Sql;
use crate::{Baton, Error, Result};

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
        let (size, matches) = (paging.size()?, reader.matches_of(filter).await?);
        let query = matches.stretch(paging.position()?, size + 1);
        Ok(Page::cut(reader.all_shown(query).await?, size, |event: &Event| event.seq))
    }

    /// One event, with its texts whole.
    pub async fn event(&self, actor: &Actor, seq: i64) -> Result<Event> {
        let query = sql!("SELECT {RECORD} FROM @events e WHERE e.seq = ?", seq);
        Ok(self.reader(actor).await?.all_shown(query).await?.pop().ok_or_else(|| Refusal::not_found("event", seq))?)
    }

    /// Those of them that the actor sees, in no order.
    pub async fn events_at(&self, actor: &Actor, seqs: &[i64]) -> Result<Vec<Event>> {
        self.reader(actor).await?.all_shown(sql!("SELECT {RECORD} FROM @events e WHERE e.seq IN ?", seqs)).await
    }

    pub async fn chain_head(&self, actor: &Actor) -> Result<ChainHead> {
        let query = sql!("SELECT last_seq, last_hash FROM workspaces WHERE id = ?", actor.workspace.id);
        self.pools().read().await?.one(query).await
    }

    /// The stored records after seq `after`, oldest first.
    pub async fn audit_records(&self, actor: &Actor, after: i64, limit: usize) -> Result<Vec<Record>> {
        actor.authorize(Access::Admin)?;
        self.reader(actor).await?.db.all(stretch(sql!("TRUE"), Order::Oldest, Some(after), limit)).await
    }

    pub(crate) async fn events_after(&self, actor: &Actor, after: i64, limit: usize) -> Result<Vec<Event>> {
        self.reader(actor).await?.events_between(after, i64::MAX, limit).await
    }

    /// Checks the whole chain. `known_head` is a hash kept elsewhere, which catches a shortened or rebuilt log.
    pub async fn verify_chain(&self, actor: &Actor, known_head: Option<&str>) -> Result<ChainReport> {
        self.reader(actor).await?.refuse_guests("whole audit trail")?;
        // The report tells nothing of what the events hold.
        let actor = &Actor::system(actor.workspace.clone(), actor.via);
        loop {
            let head = self.chain_head(actor).await?;
            let report =
                self.check_log(actor, Verifier::new([head.hash.as_str()].into_iter().chain(known_head))).await?;
            // A redaction made meanwhile has rewritten events that were already read.
            if report.ok || !self.reader(actor).await?.was_redacted_after(head.seq).await? {
                return Ok(report);
            }
        }
    }

    async fn check_log(&self, actor: &Actor, mut verifier: Verifier) -> Result<ChainReport> {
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

/// The next events in `order` that meet `conditions`, after the one with seq `last`.
pub(super) fn stretch(mut conditions: Sql, order: Order, last: Option<i64>, limit: usize) -> Sql {
    let (beyond, direction) = match order {
        Order::Oldest => (">", "ASC"),
        Order::Newest => ("<", "DESC"),
    };
    if let Some(seq) = last {
        conditions.and(sql!("e.seq {beyond} ?", seq));
    }
    sql!("SELECT {RECORD} FROM @events e WHERE ? ORDER BY e.seq {direction} LIMIT ?", conditions, limit)
}

impl Reader {
    pub async fn events_between(&mut self, after: i64, last: i64, most: usize) -> Result<Vec<Event>> {
        self.all_shown(stretch(sql!("e.seq <= ?", last), Order::Oldest, Some(after), most)).await
    }
    pub(super) async fn was_redacted_after(&mut self, seq: i64) -> Result<bool> {
        let kind = EventKind::ContentRedacted;
        let redactions = sql!("@all_events WHERE kind = ? AND seq > ?", kind, seq);
        self.db.exists(redactions).await
    }
}
