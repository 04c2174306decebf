//! Browsers' sessions. Only a hash of the cookie is kept, so a copy of the database signs nobody in.

use std::time::Duration;

use jiff::Timestamp;

use crate::{Baton, Result, secrets::sha256};

/// How soon an end on another node, or by expiry, is noticed.
const RECHECK: Duration = Duration::from_secs(5);

impl Baton {
    /// Its data and its end, unless that has come.
    pub async fn session(&self, id: &str) -> Result<Option<(String, Timestamp)>> {
        let query =
            sql!("SELECT data, expires_at FROM sessions WHERE id_hash = ? AND expires_at > ?", sha256(id), self.now());
        self.pools().read().await?.first(query).await
    }

    /// Also clears away those that have expired.
    pub async fn save_session(&self, id: &str, data: &str, expires_at: Timestamp) -> Result<()> {
        let (key, rest) = (columns! { id_hash: sha256(id) }, columns! { expires_at: expires_at, data: data });
        let mut db = self.pools().begin().await?;
        db.execute(sql!("DELETE FROM sessions WHERE expires_at <= ?", self.now())).await?;
        db.execute(key.upsert_into("sessions", rest)).await?;
        db.commit().await
    }

    pub async fn end_session(&self, id: &str) -> Result<()> {
        self.pools().write(sql!("DELETE FROM sessions WHERE id_hash = ?", sha256(id))).await?;
        self.0.signed_out.notify_waiters();
        Ok(())
    }

    /// Returns once the session has ended, or cannot be checked.
    pub async fn session_ended(&self, id: &str) {
        loop {
            let signed_out = self.0.signed_out.notified();
            if !matches!(self.session(id).await, Ok(Some(_))) {
                return;
            }
            let _woken_or_due = tokio::time::timeout(RECHECK, signed_out).await;
        }
    }
}
