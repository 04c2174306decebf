//! Browsers' sessions. Only a hash of the cookie is kept, so a copy of the database signs nobody in.

use jiff::Timestamp;

use crate::{Baton, Result, secrets::sha256};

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
        self.pools().write(sql!("DELETE FROM sessions WHERE id_hash = ?", sha256(id))).await.map(drop)
    }
}
