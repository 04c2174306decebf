//! Pipelines and webhooks follow the event log.
//!
//! The workspace's cursor moves in the same transaction that starts the runs and queues the deliveries. So each event is
//! acted on once, however many nodes try and wherever one is killed.

use baton_domain::audit::Event;
use baton_domain::members::{Actor, Via};
use baton_domain::pipelines::{FollowLog, Pipeline};
use baton_domain::versions::Versioned;
use baton_domain::webhooks::Webhook;
use futures::future::join_all;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::audit::RECORD;
use crate::command::{Handle, Reader, Writer};
use crate::members::WORKSPACE;
use crate::store::{Columns, Json, Sql};
use crate::{Baton, Result};

/// Events that one transaction looks at.
const STRETCH: i64 = 200;

/// What follows the log. Each is a row with a `record`, and the `after_seq` from which it follows.
pub(crate) trait Subscriber: Versioned + DeserializeOwned {
    const TABLE: &str;

    fn is_enabled(&self) -> bool;

    /// What else its table holds of it.
    fn more_columns(&self) -> Columns {
        Columns(Vec::new())
    }
}

impl Baton {
    /// Takes each workspace that is behind a stretch further. True if one has more to come.
    pub async fn follow_logs(&self) -> Result<bool> {
        self.follow_logs_where(&sql!("TRUE")).await
    }

    pub(crate) async fn follow_logs_where(&self, workspaces: &Sql) -> Result<bool> {
        let behind = sql!(
            "SELECT {WORKSPACE} FROM log_cursors c CROSS JOIN workspaces w
             WHERE w.id = c.workspace_id AND c.seq < w.last_seq AND ?",
            workspaces
        );
        let behind = self.pools().read().await?.all(behind).await?;
        let follow = async |workspace| self.execute(&Actor::system(workspace, Via::Pipeline), FollowLog).await;
        join_all(behind.into_iter().map(follow)).await.into_iter().try_fold(false, |any, more| Ok(any | more?))
    }
}

impl Reader {
    /// Oldest first.
    pub async fn subscribers<S: Subscriber>(&mut self) -> Result<Vec<S>> {
        let table = S::TABLE;
        self.db.records(sql!("SELECT record FROM @{table} ORDER BY id")).await
    }

    pub async fn subscriber<S: Subscriber>(&mut self, id: impl Into<Uuid>) -> Result<Option<S>> {
        let table = S::TABLE;
        let query = sql!("SELECT record FROM @{table} WHERE id = ?", id.into());
        Ok(self.db.records(query).await?.pop())
    }

    async fn following<S: Subscriber>(&mut self) -> Result<Vec<(i64, Json<S>)>> {
        let table = S::TABLE;
        let query = sql!("SELECT after_seq, record FROM @{table} WHERE after_seq IS NOT NULL ORDER BY id");
        self.db.all(query).await
    }
}

impl Writer {
    /// One that is new, or is turned on again, follows from now.
    pub async fn store_subscriber<S: Subscriber>(&mut self, subscriber: &S) -> Result<()> {
        let (table, id, head) = (S::TABLE, subscriber.id(), self.counters.head.seq);
        let after_seq = match subscriber.is_enabled() {
            true => sql!("COALESCE((SELECT after_seq FROM @{table} WHERE id = ?), ?)", id, head),
            false => sql!("?", None::<i64>),
        };
        let row = columns! { workspace_id: self.workspace, after_seq: after_seq, record: Json(subscriber) };
        self.db.execute(columns! { id: id }.upsert_into(table, row.and(subscriber.more_columns()))).await?;
        let cursor = columns! { workspace_id: self.workspace, seq: head }.insert_into("log_cursors");
        self.db.execute(sql!("? ON CONFLICT DO NOTHING", cursor)).await.map(drop)
    }
}

impl Handle for FollowLog {
    async fn handle(self, writer: &mut Writer) -> Result<bool> {
        let (workspace, head) = (writer.workspace, writer.counters.head.seq);
        let from: i64 = writer.db.one(sql!("SELECT seq FROM @log_cursors")).await?;
        let to = head.min(from + STRETCH);
        writer.db.execute(sql!("UPDATE log_cursors SET seq = ? WHERE workspace_id = ?", to, workspace)).await?;

        let (pipelines, webhooks) = (writer.following::<Pipeline>().await?, writer.following::<Webhook>().await?);
        let triggers = pipelines.iter().map(|(_, Json(pipeline))| pipeline.trigger.kind());
        let mut kinds: Vec<_> = triggers.chain(webhooks.iter().flat_map(|(_, Json(it))| it.kinds.clone())).collect();
        kinds.sort_unstable();
        kinds.dedup();
        let wanted = sql!(
            "SELECT {RECORD} FROM @events e WHERE e.seq > ? AND e.seq <= ? AND e.kind || '' IN ?
             ORDER BY e.seq",
            from,
            to,
            kinds.as_slice()
        );
        for event in writer.db.all::<Event>(wanted).await? {
            for (_, Json(pipeline)) in pipelines.iter().filter(|(after, _)| event.seq > *after) {
                writer.trigger(pipeline, &event).await?;
            }
            for (_, Json(webhook)) in webhooks.iter().filter(|(after, Json(it))| event.seq > *after && it.wants(&event))
            {
                writer.queue_delivery(webhook.id, event.seq, event.kind, None).await?;
            }
        }
        Ok(to < head)
    }
}
