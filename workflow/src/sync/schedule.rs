//! When each connection runs, and how far it has come. None of this takes a workspace's lock or writes an event.

use baton_domain::{
    Code, Refusal,
    ids::ConnectionId,
    members::{Actor, Secret, Via, Workspace},
    sync::{Connection, POLL, Provider, SWEEP, backoff},
};
use jiff::{SignedDuration, Timestamp};

use super::connections::CONNECTION;
use crate::{Baton, Result, credentials::Slot, members::WORKSPACE, secrets::sha256, store::Sql};

/// A longer run may be joined by another node's. That wastes requests, and harms nothing.
const LEASE: SignedDuration = SignedDuration::from_mins(2);
const DELIVERIES_KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Leave to run a connection.
pub struct Lease {
    pub actor: Actor,
    pub connection: Connection,
    /// Absent when everything is to be listed.
    pub since: Option<Timestamp>,
    /// Whether it is the daily run, or one that was asked for, which take nothing as known.
    pub is_sweep: bool,
    /// The latest change to a pull request that has been seen. Absent on the first run.
    pub pulls_since: Option<Timestamp>,
    failures: i64,
}

/// Why a run ended early.
pub struct Setback {
    pub reason: String,
    /// The end of a rate limit.
    pub limited_until: Option<Timestamp>,
}

impl Baton {
    pub async fn due_connections(&self) -> Result<Vec<ConnectionId>> {
        let now = self.now();
        let query = sql!(
            "SELECT id FROM connections WHERE due_at <= ? AND leased_until <= ? AND held_until <= ?",
            now,
            now,
            now
        );
        self.pools().read().await?.all(query).await
    }

    /// A `thorough` run lists everything, and not just what has changed.
    pub async fn lease(&self, id: ConnectionId, thorough: bool) -> Result<Lease> {
        let (now, mut db) = (self.now(), self.pools().begin().await?);
        let query = sql!(
            "SELECT {WORKSPACE}, {CONNECTION}, c.pulled_until, c.swept_at, c.limited_until, c.failures, c.pulls_seen_until
             FROM connections c JOIN workspaces w ON w.id = c.workspace_id WHERE c.id = ?",
            id
        );
        type Progress = (Option<Timestamp>, Option<Timestamp>, Timestamp, i64);
        let found: Option<(Workspace, Connection, Progress, Option<Timestamp>)> = db.first(query).await?;
        let (workspace, connection, (pulled_until, swept_at, limited_until, failures), pulls_since) =
            found.ok_or_else(|| Refusal::not_found("connection", id))?;
        if limited_until > now {
            let detail =
                format!("{} has asked for no more requests until {limited_until:.0}.", connection.provider.label());
            return Err(Refusal::new(Code::RateLimited, detail).into());
        }
        let take = sql!(
            "UPDATE connections SET leased_until = ?, due_at = ? WHERE id = ? AND leased_until <= ?",
            now + LEASE,
            now + POLL,
            id,
            now
        );
        if db.execute(take).await? == 0 {
            return Err(Refusal::new(Code::Unavailable, "A sync is under way. Try again shortly.").into());
        }
        db.commit().await?;
        let is_sweep = thorough || swept_at.is_none_or(|at| now >= at + SWEEP);
        let since = pulled_until.filter(|_| !is_sweep);
        Ok(Lease { actor: Actor::system(workspace, Via::Sync), connection, since, is_sweep, pulls_since, failures })
    }

    /// Call it only once all that changed remotely up to `until` is stored.
    pub async fn advance(&self, lease: &Lease, until: Option<Timestamp>) -> Result<()> {
        let swept_at = lease.is_sweep.then(|| self.now());
        let progress = sql!(
            "pulled_until = COALESCE(?, pulled_until), swept_at = COALESCE(?, swept_at), leased_until = ?",
            until,
            swept_at,
            self.now() + LEASE
        );
        self.update_connection(lease.connection.id, progress).await
    }

    pub async fn renew(&self, lease: &Lease) -> Result<()> {
        self.update_connection(lease.connection.id, sql!("leased_until = ?", self.now() + LEASE)).await
    }

    pub async fn advance_pull_requests(&self, lease: &Lease, until: Timestamp) -> Result<()> {
        self.update_connection(lease.connection.id, sql!("pulls_seen_until = ?", until)).await
    }

    pub async fn end_lease(&self, lease: Lease, setback: Option<Setback>) -> Result<()> {
        let (now, never) = (self.now(), Timestamp::UNIX_EPOCH);
        let (failures, held_until, limited_until) = match &setback {
            None => (0, never, never),
            Some(Setback { limited_until: Some(until), .. }) => (lease.failures + 1, *until, *until),
            Some(_) => (lease.failures + 1, now + backoff(lease.failures + 1), never),
        };
        let outcome = columns! {
            leased_until: never,
            held_until: held_until,
            limited_until: limited_until,
            failures: failures,
            last_run_at: now,
            last_error: setback.map(|it| it.reason.replace('\0', "")),
        };
        self.update_connection(lease.connection.id, outcome.assignments()).await
    }

    /// What a delivery to this connection must be signed with, if it takes any.
    pub async fn webhook_secret(&self, id: ConnectionId) -> Result<Option<(Provider, Secret)>> {
        let mut db = self.pools().read().await?;
        let query = sql!("SELECT workspace_id, provider FROM connections WHERE id = ?", id);
        let Some((workspace, provider)) = db.first(query).await? else { return Ok(None) };
        Ok(self.credential(&mut db, workspace, &Slot::webhook_secret(id)).await?.map(|secret| (provider, secret)))
    }

    /// Makes the connection due, unless this body has been delivered before. A `sweep` finds what has gone.
    pub async fn take_delivery(&self, id: ConnectionId, body: &str, sweep: bool) -> Result<bool> {
        let (now, mut db) = (self.now(), self.pools().begin().await?);
        db.execute(sql!("DELETE FROM deliveries WHERE connection_id = ? AND at < ?", id, now - DELIVERIES_KEPT))
            .await?;
        let row = columns! { connection_id: id, digest: sha256(body), at: now };
        let is_new = db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("deliveries"))).await? == 1;
        if is_new {
            let swept_at = if sweep { "NULL" } else { "swept_at" };
            db.execute(sql!("UPDATE connections SET due_at = ?, swept_at = {swept_at} WHERE id = ?", now, id)).await?;
        }
        db.commit().await.map(|()| is_new)
    }

    async fn update_connection(&self, id: ConnectionId, assignments: Sql) -> Result<()> {
        self.pools().write(sql!("UPDATE connections SET ? WHERE id = ?", assignments, id)).await.map(drop)
    }
}
