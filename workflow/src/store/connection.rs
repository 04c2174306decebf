//! A connection or a transaction on either database, and running [`Sql`] on it.

use std::fmt::Write;
use std::sync::Arc;

use baton_domain::ids::{PrincipalId, WorkspaceId};
use baton_domain::limits;
use baton_domain::scope::Scope;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Postgres, Transaction};

use super::row::Native;
use super::sources::Sources;
use super::{Columns, Json, Load, Row, Sql, Value, sqlite};
use crate::Result;

/// Queries differ by dialect only for locking, search and wake-ups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

/// A transaction that is dropped without [`Self::commit`] is rolled back.
pub(crate) struct Connection {
    link: Link,
    /// Absent where Baton works across workspaces, for nobody: signing in, timers and backups.
    sources: Option<Sources>,
}

pub(super) enum Link {
    Sqlite(sqlite::Link),
    Postgres(PoolConnection<Postgres>),
    PostgresTransaction(Transaction<'static, Postgres>),
}

impl Connection {
    pub(super) fn on(link: Link) -> Self {
        Self { link, sources: None }
    }

    /// From now on its queries see only this much.
    pub fn confine(&mut self, workspace: WorkspaceId, reader: Option<PrincipalId>, scope: Arc<Scope>) {
        self.sources = Some(Sources { workspace, reader, scope, dialect: self.dialect() });
    }

    pub fn dialect(&self) -> Dialect {
        match self.link {
            Link::Sqlite(_) => Dialect::Sqlite,
            Link::Postgres(_) | Link::PostgresTransaction(_) => Dialect::Postgres,
        }
    }

    /// Runs a statement, and returns how many rows it changed.
    pub fn execute(&mut self, sql: Sql) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move {
            let sql = self.checked(sql)?;
            Ok(match &mut self.link {
                Link::Sqlite(link) => link.run(sql).await?.changed,
                Link::Postgres(link) => prepare(sql).execute(&mut **link).await?.rows_affected(),
                Link::PostgresTransaction(link) => prepare(sql).execute(&mut **link).await?.rows_affected(),
            })
        })
    }

    /// Inserts rows that have the same columns. `conflict` is an `ON CONFLICT` clause, or empty.
    pub async fn insert_all(&mut self, table: &'static str, rows: Vec<Columns>, conflict: &'static str) -> Result<()> {
        let Some(names) = rows.first().map(Columns::names) else { return Ok(()) };
        for batch in Sql::batches(&rows.iter().map(Columns::values).collect::<Vec<_>>()) {
            self.execute(sql!("INSERT INTO {table} ({names}) VALUES ? {conflict}", batch)).await?;
        }
        Ok(())
    }

    pub async fn all<T: Load>(&mut self, sql: Sql) -> Result<Vec<T>> {
        self.all_by(sql, Row::take).await
    }

    /// For rows whose columns are known only at run time.
    pub async fn all_by<T>(&mut self, sql: Sql, load: impl Fn(&mut Row) -> Result<T>) -> Result<Vec<T>> {
        self.rows(sql).await?.into_iter().map(|native| load(&mut Row::new(native))).collect()
    }

    pub async fn first<T: Load>(&mut self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    /// For a query of one column of JSON.
    pub async fn records<T: DeserializeOwned>(&mut self, sql: Sql) -> Result<Vec<T>> {
        Ok(self.all(sql).await?.into_iter().map(|Json(record)| record).collect())
    }

    /// For a query that always has a row.
    pub async fn one<T: Load>(&mut self, sql: Sql) -> Result<T> {
        self.first(sql).await?.ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    /// Whether `SELECT 1 FROM` these `rows` finds any.
    pub async fn exists(&mut self, rows: Sql) -> Result<bool> {
        Ok(!self.rows(sql!("SELECT 1 FROM ? LIMIT 1", rows)).await?.is_empty())
    }

    pub async fn commit(self) -> Result<()> {
        match self.link {
            Link::Sqlite(mut link) => link.run_aside(sql!("COMMIT")).await.map(drop)?,
            Link::PostgresTransaction(transaction) => transaction.commit().await?,
            Link::Postgres(_) => {}
        }
        Ok(())
    }

    fn checked(&self, sql: Sql) -> Result<Sql> {
        refuse_nul(&sql)?;
        match &self.sources {
            Some(sources) => sources.expand(sql),
            None => Ok(sql),
        }
    }

    // Boxed, so that the drivers' large futures are compiled once and not into every caller.
    fn rows(&mut self, sql: Sql) -> BoxFuture<'_, Result<Vec<Native>>> {
        Box::pin(async move {
            let sql = self.checked(sql)?;
            let rows = match &mut self.link {
                Link::Sqlite(link) => return Ok(link.run(sql).await?.rows.into_iter().map(Native::Sqlite).collect()),
                Link::Postgres(link) => prepare(sql).fetch_all(&mut **link).await?,
                Link::PostgresTransaction(link) => prepare(sql).fetch_all(&mut **link).await?,
            };
            Ok(rows.into_iter().map(Native::Postgres).collect())
        })
    }
}

/// PostgreSQL fails on a NUL, even in a name that is only looked up. Both databases must answer alike.
fn refuse_nul(sql: &Sql) -> Result<()> {
    for value in &sql.values {
        if let Value::Text(Some(text)) = value {
            limits::refuse_nul("request", text)?;
        }
    }
    Ok(())
}

/// Turns each `?` into PostgreSQL's `$1`, `$2` and so on, and binds the values.
fn prepare(sql: Sql) -> Query<'static, Postgres, PgArguments> {
    let mut text = String::with_capacity(sql.text.len() + 3 * sql.values.len());
    for (index, piece) in sql.text.split('?').enumerate() {
        if index > 0 {
            let _infallible = write!(text, "${index}");
        }
        text.push_str(piece);
    }
    sql.values.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, value| match value {
        Value::Int(number) => query.bind(number),
        Value::Id(id) => query.bind(id),
        Value::Text(text) => query.bind(text),
    })
}
