//! The session cookie, and the sessions' place in the database.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use baton_workflow::Pools;
use tokio_util::sync::CancellationToken;
use tower_sessions::cookie::{SameSite, time};
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::Result;
use tower_sessions::{ExpiredDeletion, Expiry, SessionManagerLayer, SessionStore};
use tower_sessions_sqlx_store::{PostgresStore, SqliteStore};

use crate::state::AppState;

const LIFETIME: time::Duration = time::Duration::days(30);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60 * 60);

pub async fn layer(state: &AppState) -> anyhow::Result<SessionManagerLayer<Store>> {
    let store = match state.baton.pools() {
        Pools::Sqlite { writer, readers } => {
            let writer = SqliteStore::new(writer.clone());
            writer.migrate().await?;
            Store::new(SqliteStore::new(readers.clone()), writer, &state.shutdown)
        }
        Pools::Postgres(pool) => {
            let store = PostgresStore::new(pool.clone());
            store.migrate().await?;
            Store::new(store.clone(), store, &state.shutdown)
        }
    };
    Ok(SessionManagerLayer::new(store)
        .with_name("baton_session")
        .with_http_only(true)
        .with_same_site(SameSite::Lax)
        .with_secure(state.public_url.scheme() == "https")
        .with_expiry(Expiry::OnInactivity(LIFETIME)))
}

/// Every page loads a session, and on SQLite that must not wait for the one connection that writes.
#[derive(Clone, Debug)]
pub struct Store {
    reader: Arc<dyn SessionStore>,
    writer: Arc<dyn SessionStore>,
}

impl Store {
    fn new<S: ExpiredDeletion + Clone>(reader: S, writer: S, shutdown: &CancellationToken) -> Self {
        tokio::spawn(shutdown.clone().run_until_cancelled_owned(sweep(writer.clone())));
        Self { reader: Arc::new(reader), writer: Arc::new(writer) }
    }
}

async fn sweep(store: impl ExpiredDeletion) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        if let Err(error) = store.delete_expired().await {
            tracing::warn!(%error, "could not delete expired sessions");
        }
    }
}

#[async_trait]
impl SessionStore for Store {
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.writer.create(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        self.writer.save(record).await
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        self.reader.load(id).await
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        self.writer.delete(id).await
    }
}
