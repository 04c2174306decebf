//! SQLite's connections.
//!
//! Most statements take a few microseconds, and handing one to another thread takes ten times that. So a statement runs
//! on its caller's thread, and goes aside to a blocking one only to wait for a lock or the disk, or if it is a long read.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use rusqlite::{
    ErrorCode, OpenFlags, ToSql,
    config::DbConfig,
    params_from_iter,
    types::{ToSqlOutput, Value as Cell, ValueRef},
};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::{coop::consume_budget, spawn_blocking},
    time::timeout,
};

use super::{
    Sql, Value,
    pools::{CACHED_STATEMENTS, PATIENCE},
};
use crate::{Error, Result};

/// How long a read may hold up the other tasks of its thread. It then starts again, aside.
const SLICE: Duration = Duration::from_millis(3);
const STEPS_BETWEEN_LOOKS: i32 = 1000;
const READERS: usize = 16;

/// In order: a commit is durable; a redaction cannot reach what earlier edits left in freed pages; savepoints need no
/// temporary file; and a page that many commits touch is copied out of the log once.
const WRITER: &str = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432; PRAGMA cache_size = -16000;
    PRAGMA foreign_keys = ON;";
const READER: &str = "PRAGMA query_only = ON;";

#[derive(Clone)]
pub(crate) struct Pool(Arc<Shared>);

struct Shared {
    path: PathBuf,
    settings: &'static str,
    /// The last one back is the first one out, so that few caches are kept warm.
    idle: Mutex<Vec<rusqlite::Connection>>,
    permits: Arc<Semaphore>,
}

/// A connection on loan. Work that has gone aside shares it, and so may outlive its caller.
pub(crate) struct Link(Arc<Loan>);

struct Loan {
    connection: Mutex<Option<rusqlite::Connection>>,
    pool: Arc<Shared>,
    _permit: OwnedSemaphorePermit,
}

pub(super) struct Outcome {
    pub rows: Vec<Vec<Cell>>,
    pub changed: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// SQLite takes one writer at a time, so writers queue for one connection and not for the file.
    pub(super) fn writer(path: &Path) -> Self {
        Self::new(path, WRITER, 1)
    }

    pub(super) fn readers(path: &Path) -> Self {
        Self::new(path, READER, READERS)
    }

    fn new(path: &Path, settings: &'static str, size: usize) -> Self {
        let permits = Arc::new(Semaphore::new(size));
        Self(Arc::new(Shared { path: path.to_owned(), settings, idle: Mutex::default(), permits }))
    }

    pub(super) async fn acquire(&self) -> Result<Link> {
        let permit = timeout(PATIENCE, self.0.permits.clone().acquire_owned()).await;
        let permit = permit.or(Err(sqlx::Error::PoolTimedOut))?.or(Err(sqlx::Error::PoolClosed))?;
        let idle = lock(&self.0.idle).pop();
        let connection = Mutex::new(Some(idle.map_or_else(|| self.connect(), Ok)?));
        Ok(Link(Arc::new(Loan { connection, pool: self.0.clone(), _permit: permit })))
    }

    fn connect(&self) -> rusqlite::Result<rusqlite::Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = rusqlite::Connection::open_with_flags(&self.0.path, flags)?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Otherwise a statement with a bound `LIMIT` is planned anew each time that it runs.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.execute_batch(self.0.settings).map(|()| connection)
    }

    /// A connection that is on loan closes when it comes back. The last to close empties the log into the file.
    pub(super) async fn close(&self) {
        self.0.permits.close();
        let idle = std::mem::take(&mut *lock(&self.0.idle));
        let _closed = spawn_blocking(|| drop(idle)).await;
    }
}

impl Link {
    pub(super) async fn run(&mut self, sql: Sql) -> Result<Outcome> {
        consume_budget().await;
        match self.0.run(&sql, Some(Instant::now() + SLICE)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
                self.run_aside(sql).await
            }
            outcome => Ok(outcome?),
        }
    }

    pub(super) async fn run_aside(&mut self, sql: Sql) -> Result<Outcome> {
        let loan = self.0.clone();
        Ok(spawn_blocking(move || loan.run(&sql, None)).await.map_err(Error::fault)??)
    }
}

impl Loan {
    fn run(&self, sql: &Sql, deadline: Option<Instant>) -> rusqlite::Result<Outcome> {
        let mut connection = lock(&self.connection);
        let connection = connection.as_mut().ok_or(rusqlite::Error::InvalidQuery)?;
        // Only a read can be broken off without undoing its transaction.
        let deadline = deadline.filter(|_| sql.text.starts_with("SELECT") || sql.text.starts_with("WITH"));
        connection.progress_handler(STEPS_BETWEEN_LOOKS, deadline.map(|at| move || Instant::now() > at))?;
        let mut statement = connection.prepare_cached(&sql.text)?;
        let width = statement.column_count();
        let rows = statement.query_map(params_from_iter(&sql.values), |row| {
            let mut cells = Vec::with_capacity(width);
            (0..width).try_for_each(|column| row.get(column).map(|cell| cells.push(cell))).map(|()| cells)
        });
        Ok(Outcome { rows: rows?.collect::<Result<_, _>>()?, changed: connection.changes() })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some(mut connection) = lock(&self.connection).take() else { return };
        let sound = connection.progress_handler(0, None::<fn() -> bool>).is_ok()
            && (connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok());
        if sound && !self.pool.permits.is_closed() {
            lock(&self.pool.idle).push(connection);
        }
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Int(Some(number)) => ValueRef::Integer(*number),
            Self::Text(Some(text)) => ValueRef::Text(text.as_bytes()),
            Self::Id(Some(id)) => ValueRef::Blob(id.as_bytes()),
            Self::Int(None) | Self::Text(None) | Self::Id(None) => ValueRef::Null,
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Backend, Fixture};

    #[tokio::test]
    async fn a_long_read_goes_aside_and_leaves_its_transaction_whole() {
        let app = Fixture::new(Backend::Sqlite).await;
        let mut db = app.pools().begin().await.unwrap();
        db.execute(sql!("UPDATE workspaces SET name = 'Kept'")).await.unwrap();
        let long = sql!(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500000) SELECT MAX(i) FROM n"
        );
        assert_eq!(db.one::<i64>(long).await.unwrap(), 500_000);
        db.commit().await.unwrap();
        assert!(app.pools().read().await.unwrap().exists(sql!("workspaces WHERE name = 'Kept'")).await.unwrap());
    }

    #[tokio::test]
    async fn a_commit_is_synced_to_the_disk() {
        let app = Fixture::new(Backend::Sqlite).await;
        let mut db = app.pools().begin().await.unwrap();
        assert_eq!(db.one::<i64>(sql!("PRAGMA synchronous")).await.unwrap(), 2);
        assert_eq!(db.one::<String>(sql!("PRAGMA journal_mode")).await.unwrap(), "wal");
    }
}
