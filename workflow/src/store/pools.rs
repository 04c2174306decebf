//! Where the database is, and opening it.

use std::{fmt, path::PathBuf, time::Duration};

use baton_domain::Refusal;
use sqlx::{
    ConnectOptions, PgPool, SqlitePool,
    migrate::MigrateError,
    postgres::{PgConnectOptions, PgPoolOptions},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use super::Connection;
use crate::{Error, Result};

/// How long a request waits for a connection, or for another process's write.
const PATIENCE: Duration = Duration::from_secs(30);
const CACHED_STATEMENTS: usize = 300;

#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(String),
}

impl Location {
    /// Reads `postgres://…` or `sqlite:PATH`.
    pub fn from_url(url: &str) -> Result<Self> {
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(url.to_owned())),
            Some(("sqlite", _)) => Ok(Self::Sqlite(url.parse::<SqliteConnectOptions>()?.get_filename().to_owned())),
            _ => Err(Refusal::invalid("A database URL starts with postgres:// or sqlite:.").into()),
        }
    }
}

/// Leaves out a URL, which may hold a password.
impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "SQLite at {}", path.display()),
            Self::Postgres(_) => f.write_str("PostgreSQL"),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Pools {
    /// SQLite takes one writer at a time, so writers queue for one connection and not for the file.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

impl Pools {
    pub(crate) async fn open(location: &Location) -> Result<Self> {
        match location {
            Location::Sqlite(path) => {
                if let Some(folder) = path.parent() {
                    let unusable = |error| Error::fault(format!("cannot create {}: {error}", folder.display()));
                    tokio::fs::create_dir_all(folder).await.map_err(unusable)?;
                }
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .busy_timeout(PATIENCE)
                    .statement_cache_capacity(CACHED_STATEMENTS)
                    .disable_statement_logging();
                let durable = options
                    .clone()
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .pragma("cache_size", "-16000")
                    // A redaction cannot reach the copies of a text that earlier edits have left in freed pages.
                    .pragma("secure_delete", "ON")
                    // Savepoints keep their undo pages in a temporary file otherwise.
                    .pragma("temp_store", "MEMORY");
                let pool = || SqlitePoolOptions::new().acquire_timeout(PATIENCE).test_before_acquire(false);
                let writer = pool().max_connections(1).connect_with(durable).await?;
                sqlx::migrate!("../migrations/sqlite").run(&writer).await.map_err(explain)?;
                let readers = pool().max_connections(8).connect_lazy_with(options.read_only(true));
                Ok(Self::Sqlite { writer, readers })
            }
            Location::Postgres(url) => {
                let options: PgConnectOptions = url.parse()?;
                let options = options.statement_cache_capacity(CACHED_STATEMENTS).disable_statement_logging();
                // A pool retries a refused connection in silence; a single connection says what is wrong.
                let mut first = options.connect().await?;
                sqlx::migrate!("../migrations/postgres").run_direct(None, &mut first, false).await.map_err(explain)?;
                let pool = PgPoolOptions::new().acquire_timeout(PATIENCE).max_connections(16);
                Ok(Self::Postgres(pool.connect_lazy_with(options)))
            }
        }
    }

    pub(crate) async fn read(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Connection::Sqlite(readers.acquire().await?),
            Self::Postgres(pool) => Connection::Postgres(pool.acquire().await?),
        })
    }

    pub(crate) async fn begin(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { writer, .. } => Connection::SqliteTransaction(writer.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres(pool) => Connection::PostgresTransaction(pool.begin().await?),
        })
    }

    pub(crate) async fn close(&self) {
        match self {
            Self::Sqlite { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

fn explain(error: MigrateError) -> Error {
    match error {
        MigrateError::VersionMissing(version) => Error::fault(format!(
            "this database was last used by a newer release of Baton (it has migration {version}); upgrade to open it"
        )),
        other => Error::fault(other),
    }
}
