//! What an operator watches.

use jiff::Timestamp;

use crate::{Baton, Effort, Result};

pub struct Vitals {
    /// On this node.
    pub agents_connected: i64,
    /// On this node.
    pub writes_waiting: i64,
    /// How long the oldest due timer has waited.
    pub timer_lag_seconds: i64,
    pub deliveries_pending: i64,
}

impl Baton {
    /// Succeeds if the database answers.
    pub async fn ping(&self) -> Result<()> {
        self.pools().read().await?.exists(sql!("workspaces")).await.map(drop)
    }

    /// Since this node started.
    pub fn effort(&self) -> Effort {
        self.pools().effort()
    }

    pub async fn vitals(&self) -> Result<Vitals> {
        let query = sql!(
            "SELECT (SELECT MIN(due_at) FROM timers), (SELECT COUNT(*) FROM webhook_deliveries WHERE due_at IS NOT NULL)"
        );
        let (first_due, deliveries_pending): (Option<Timestamp>, i64) = self.pools().read().await?.one(query).await?;
        Ok(Vitals {
            agents_connected: self.0.hubs.connected() as i64,
            writes_waiting: self.0.lanes.waiting() as i64,
            timer_lag_seconds: first_due.map_or(0, |due| self.now().duration_since(due).as_secs().max(0)),
            deliveries_pending,
        })
    }
}
