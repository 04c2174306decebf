//! The driver's end of a [`super::Connection`].

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::TryStreamExt;
use sqlx::pool::PoolConnection;
use sqlx::{Connection, Database, Either, Executor, PgPool, Postgres, Sqlite, Transaction};

use super::row::Native;
use super::turns::{CONNECTIONS, Turn};
use super::{Sql, postgres, sqlite};

/// How long a statement that nobody waits for gets to end, before its connection is closed under it.
const GRACE: Duration = Duration::from_millis(200);

pub(super) enum Link {
    Sqlite(Loan<Sqlite>),
    SqliteTransaction(Transaction<'static, Sqlite>),
    /// With its pool, until it has answered once.
    Postgres(Loan<Postgres>, Option<PgPool>),
    PostgresTransaction(Transaction<'static, Postgres>),
}

/// A connection for reading. If it is dropped in the middle of a statement, that is stopped.
pub(super) struct Loan<DB: Database> {
    connection: Option<PoolConnection<DB>>,
    is_busy: bool,
    /// Which SQLite watches.
    stop: Arc<AtomicBool>,
    turn: Option<Turn>,
}

impl Link {
    // PostgreSQL's futures are boxed: they are large, and every statement of SQLite's would copy the room for them.
    pub async fn rows(&mut self, sql: Sql) -> sqlx::Result<Vec<Native>> {
        match self {
            Self::Sqlite(loan) => {
                let rows = sqlite::query(sql).fetch_all(loan.begin()?).await;
                loan.is_busy = false;
                Ok(rows?.into_iter().map(Native::Sqlite).collect())
            }
            Self::SqliteTransaction(link) => {
                Ok(sqlite::query(sql).fetch_all(&mut **link).await?.into_iter().map(Native::Sqlite).collect())
            }
            Self::Postgres(loan, pool) => {
                let (pool, mut spares) = (pool.take(), 0..CONNECTIONS);
                loop {
                    let rows = Box::pin(postgres::query(sql.clone()).fetch_all(loan.begin()?)).await;
                    loan.is_busy = false;
                    match (rows, &pool) {
                        (Err(error), Some(pool)) if postgres::is_lost(&error) && spares.next().is_some() => {
                            loan.connection = None;
                            loan.connection = Some(Box::pin(pool.acquire()).await?);
                        }
                        (rows, _) => return Ok(rows?.into_iter().map(Native::Postgres).collect()),
                    }
                }
            }
            Self::PostgresTransaction(link) => Ok(Box::pin(postgres::query(sql).fetch_all(&mut **link))
                .await?
                .into_iter()
                .map(Native::Postgres)
                .collect()),
        }
    }

    /// The rows of each of several statements. Handing work to SQLite's thread and back costs more than most of them do.
    pub async fn rows_of_each(loan: &mut Loan<Sqlite>, statements: Sql) -> sqlx::Result<Vec<Vec<Native>>> {
        let (mut all, mut rows) = (Vec::new(), Vec::new());
        let gather = |step| {
            match step {
                Either::Left(_end) => all.push(std::mem::take(&mut rows)),
                Either::Right(row) => rows.push(Native::Sqlite(row)),
            }
            ready(Ok(()))
        };
        let outcome = loan.begin()?.fetch_many(sqlite::query(statements)).try_for_each(gather).await;
        loan.is_busy = false;
        outcome.map(|()| all)
    }

    /// Gives the number of rows that it changed.
    pub async fn execute(&mut self, sql: Sql) -> sqlx::Result<u64> {
        Ok(match self {
            Self::SqliteTransaction(link) => sqlite::query(sql).execute(&mut **link).await?.rows_affected(),
            Self::PostgresTransaction(link) => postgres::query(sql).execute(&mut **link).await?.rows_affected(),
            Self::Sqlite(_) | Self::Postgres(..) => {
                return Err(sqlx::Error::InvalidArgument("a write needs a transaction".into()));
            }
        })
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        match self {
            Self::SqliteTransaction(transaction) => transaction.commit().await,
            Self::PostgresTransaction(transaction) => transaction.commit().await,
            Self::Sqlite(_) | Self::Postgres(..) => Ok(()),
        }
    }
}

impl<DB: Database> Loan<DB> {
    pub fn new(connection: PoolConnection<DB>, stop: Arc<AtomicBool>, turn: Option<Turn>) -> Self {
        Self { connection: Some(connection), is_busy: false, stop, turn }
    }

    fn begin(&mut self) -> sqlx::Result<&mut DB::Connection> {
        self.is_busy = true;
        self.connection.as_deref_mut().ok_or(sqlx::Error::PoolClosed)
    }
}

impl<DB: Database> Drop for Loan<DB> {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take().filter(|_| self.is_busy) else { return };
        let (stop, turn) = (self.stop.clone(), self.turn.take());
        stop.store(true, Relaxed);
        tokio::spawn(async move {
            match tokio::time::timeout(GRACE, connection.ping()).await {
                Ok(_) => stop.store(false, Relaxed),
                Err(_) => drop(connection.close().await),
            }
            drop(turn);
        });
    }
}
