//! The session cookie, and the sessions' place in the database.

use std::fmt;

use async_trait::async_trait;
use baton_workflow::Baton;
use jiff::Timestamp;
use tower_sessions::cookie::SameSite;
use tower_sessions::cookie::time::{Duration, OffsetDateTime};
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{Error, Result};
use tower_sessions::{Expiry, SessionManagerLayer, SessionStore};

use crate::state::AppState;

const LIFETIME: Duration = Duration::days(30);

pub fn layer(state: &AppState) -> SessionManagerLayer<Store> {
    SessionManagerLayer::new(Store(state.baton.clone()))
        .with_name("baton_session")
        .with_http_only(true)
        .with_same_site(SameSite::Lax)
        .with_secure(state.public_url.scheme() == "https")
        .with_expiry(Expiry::OnInactivity(LIFETIME))
}

#[derive(Clone)]
pub struct Store(Baton);

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Store")
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::Backend(cause.to_string())
}

#[async_trait]
impl SessionStore for Store {
    /// An id has 128 random bits, so no new one is taken.
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        let data = serde_json::to_string(&record.data).map_err(failed)?;
        let expires_at = Timestamp::from_second(record.expiry_date.unix_timestamp()).map_err(failed)?;
        self.0.save_session(&record.id.to_string(), &data, expires_at).await.map_err(failed)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        let Some((data, expires_at)) = self.0.session(&id.to_string()).await.map_err(failed)? else { return Ok(None) };
        let expiry_date = OffsetDateTime::from_unix_timestamp(expires_at.as_second()).map_err(failed)?;
        Ok(Some(Record { id: *id, data: serde_json::from_str(&data).map_err(failed)?, expiry_date }))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        self.0.end_session(&id.to_string()).await.map_err(failed)
    }
}
