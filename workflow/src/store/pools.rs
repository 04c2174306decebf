//! Where the database is, and opening it.

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use baton_domain::Refusal;
use sqlx::{
    ConnectOptions, Connection as _, PgPool,
    migrate::MigrateError,
    postgres::{PgConnectOptions, PgPoolOptions},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions},
};

use super::connection::Link;
use super::{Connection, Sql, sqlite};
use crate::{Error, Result};

/// How long a request waits for a connection, or for another process's write.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
pub(super) const CACHED_STATEMENTS: usize = 300;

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

#[derive(Clone)]
pub(crate) enum Pools {
    Sqlite { writer: sqlite::Pool, readers: sqlite::Pool },
    Postgres(PgPool),
}

impl Pools {
    pub async fn open(location: &Location) -> Result<Self> {
        match location {
            Location::Sqlite(path) => Self::open_sqlite(path).await,
            Location::Postgres(url) => Self::open_postgres(url).await,
        }
    }

    async fn open_sqlite(path: &Path) -> Result<Self> {
        if let Some(folder) = path.parent() {
            let unusable = |error| Error::fault(format!("cannot create {}: {error}", folder.display()));
            tokio::fs::create_dir_all(folder).await.map_err(unusable)?;
        }
        let options = SqliteConnectOptions::new().filename(path).create_if_missing(true).busy_timeout(PATIENCE);
        let options = options.journal_mode(SqliteJournalMode::Wal).disable_statement_logging();
        let first = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
        sqlx::migrate!("../migrations/sqlite").run(&first).await.map_err(explain)?;
        first.close().await;
        Ok(Self::Sqlite { writer: sqlite::Pool::writer(path), readers: sqlite::Pool::readers(path) })
    }

    async fn open_postgres(url: &str) -> Result<Self> {
        let options: PgConnectOptions = url.parse()?;
        let options = options.statement_cache_capacity(CACHED_STATEMENTS).disable_statement_logging();
        // A pool retries a refused connection in silence; a single connection says what is wrong.
        options.connect().await?.close().await?;
        let pool = PgPoolOptions::new().acquire_timeout(PATIENCE).max_connections(16).connect_lazy_with(options);
        // Migrating takes an advisory lock, so of nodes that start together one migrates and the others wait.
        sqlx::migrate!("../migrations/postgres").run(&pool).await.map_err(explain)?;
        Ok(Self::Postgres(pool))
    }

    pub async fn read(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Connection::on(Link::Sqlite(readers.acquire().await?)),
            Self::Postgres(pool) => Connection::on(Link::Postgres(pool.acquire().await?)),
        })
    }

    /// A transaction whose reads all see one moment, and which holds up no write.
    pub async fn snapshot(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { readers, .. } => {
                let mut link = readers.acquire().await?;
                link.run(sql!("BEGIN")).await?;
                Connection::on(Link::Sqlite(link))
            }
            Self::Postgres(pool) => Connection::on(Link::PostgresTransaction(
                pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
            )),
        })
    }

    pub async fn begin(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite { writer, .. } => {
                let mut link = writer.acquire().await?;
                link.run_aside(sql!("BEGIN IMMEDIATE")).await?;
                Connection::on(Link::Sqlite(link))
            }
            Self::Postgres(pool) => Connection::on(Link::PostgresTransaction(pool.begin().await?)),
        })
    }

    /// Commits one statement, without any workspace's lock, and returns how many rows it changed.
    pub async fn write(&self, statement: Sql) -> Result<u64> {
        let mut db = self.begin().await?;
        let changed = db.execute(statement).await?;
        db.commit().await.map(|()| changed)
    }

    pub async fn close(&self) {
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
