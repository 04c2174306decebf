//! Where the database is, and opening it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use baton_domain::Refusal;
use baton_domain::ids::WorkspaceId;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{PgPool, SqlitePool};

use super::effort::Odometer;
use super::link::{Link, Loan};
use super::turns::{CONNECTIONS, Purpose, Turn, Turns};
use super::{Connection, Effort, Sql, postgres, sqlite};
use crate::Result;

/// How long a request waits for a connection, or for another process's write.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
/// How long a reader may keep its connection.
const LONGEST_READ: Duration = Duration::from_secs(5);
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

pub(crate) struct Pools {
    pub(super) database: Database,
    turns: Turns,
    odometer: Arc<Odometer>,
}

pub(super) enum Database {
    Sqlite { writer: SqlitePool, readers: SqlitePool },
    Postgres(PgPool),
}

impl Pools {
    pub async fn open(location: &Location) -> Result<Self> {
        let odometer = Arc::default();
        let database = match location {
            Location::Sqlite(path) => {
                let (writer, readers) = sqlite::open(path, &odometer).await?;
                Database::Sqlite { writer, readers }
            }
            Location::Postgres(url) => Database::Postgres(postgres::open(url).await?),
        };
        Ok(Self { database, turns: Turns::default(), odometer })
    }

    pub fn postgres(&self) -> Option<&PgPool> {
        if let Database::Postgres(pool) = &self.database { Some(pool) } else { None }
    }

    pub fn effort(&self) -> Effort {
        self.odometer.read()
    }

    /// For Baton's own reads, which are short or must not be cut short.
    pub async fn read(&self) -> Result<Connection> {
        self.lend(None).await
    }

    /// For what someone asks of a workspace, which may be slow. It waits its turn, and has a deadline.
    pub async fn read_in_turn(&self, workspace: WorkspaceId) -> Result<Connection> {
        let turn = self.turns.wait(workspace, Purpose::Read).await?;
        let mut db = self.lend(Some(turn)).await?;
        db.stop_after(LONGEST_READ);
        Ok(db)
    }

    async fn lend(&self, turn: Option<Turn>) -> Result<Connection> {
        let stop = Arc::<AtomicBool>::default();
        Ok(self.on(match &self.database {
            Database::Sqlite { readers, .. } => {
                let mut connection = readers.acquire().await?;
                if turn.is_some() {
                    sqlite::watch(&mut connection, self.odometer.clone(), stop.clone()).await?;
                }
                Link::Sqlite(Loan::new(connection, stop, turn))
            }
            Database::Postgres(pool) => {
                Link::Postgres(Loan::new(pool.acquire().await?, stop, turn), Some(pool.clone()))
            }
        }))
    }

    /// A transaction whose reads all see one moment, and which holds up no write.
    pub async fn snapshot(&self) -> Result<Connection> {
        match &self.database {
            Database::Sqlite { readers, .. } => Ok(self.on(Link::SqliteTransaction(readers.begin().await?))),
            Database::Postgres(pool) => {
                let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
                    SET LOCAL idle_in_transaction_session_timeout = 0";
                self.begin_on(pool, begin).await
            }
        }
    }

    pub async fn begin(&self) -> Result<Connection> {
        match &self.database {
            Database::Sqlite { writer, .. } => {
                Ok(self.on(Link::SqliteTransaction(writer.begin_with("BEGIN IMMEDIATE").await?)))
            }
            Database::Postgres(pool) => self.begin_on(pool, "BEGIN").await,
        }
    }

    /// For a write that will not be committed, and so waits in no lane.
    pub async fn begin_in_turn(&self, workspace: WorkspaceId) -> Result<Connection> {
        let turn = self.turns.wait(workspace, Purpose::Trial).await?;
        Ok(self.begin().await?.holding(turn))
    }

    async fn begin_on(&self, pool: &PgPool, begin: &'static str) -> Result<Connection> {
        let mut spares = 0..CONNECTIONS;
        loop {
            match pool.begin_with(begin).await {
                Err(error) if postgres::is_lost(&error) && spares.next().is_some() => {}
                begun => return Ok(self.on(Link::PostgresTransaction(begun?))),
            }
        }
    }

    fn on(&self, link: Link) -> Connection {
        Connection::on(link, self.odometer.clone())
    }

    /// Commits one statement, without any workspace's lock, and returns how many rows it changed.
    pub async fn write(&self, statement: Sql) -> Result<u64> {
        let mut db = self.begin().await?;
        let changed = db.execute(statement).await?;
        db.commit().await.map(|()| changed)
    }

    /// The last of SQLite's connections to close empties the log into the file.
    pub async fn close(&self) {
        match &self.database {
            Database::Sqlite { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
            Database::Postgres(pool) => pool.close().await,
        }
    }
}
