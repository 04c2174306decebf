//! A connection or a transaction on either database, and running [`Sql`] on it.

use std::sync::Arc;
use std::time::Duration;

use baton_domain::ids::{PrincipalId, WorkspaceId};
use baton_domain::scope::Scope;
use baton_domain::{Code, Refusal, limits};
use futures::channel::mpsc;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use super::branches::Question;
use super::effort::Odometer;
use super::link::Link;
use super::row::Native;
use super::sources::Sources;
use super::turns::Turn;
use super::unwritten::Unwritten;
use super::{Bulk, Columns, Fork, Json, Load, Row, Sql, Value};
use crate::{Error, Result};

/// Queries differ by dialect only for locking, search, wake-ups and lists of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

/// A transaction that is dropped without [`Self::commit`] is rolled back.
pub(crate) struct Connection {
    way: Way,
    /// Absent where Baton works across workspaces, for nobody: signing in, timers and backups.
    sources: Option<Sources>,
    unwritten: Unwritten,
    deadline: Option<Instant>,
    writes: u64,
    /// The database's first error. PostgreSQL would then take a commit for a rollback, and say nothing.
    failure: Option<Error>,
    _turn: Option<Turn>,
}

enum Way {
    Direct(Link, Arc<Odometer>),
    Branch(Fork),
}

impl Fork {
    pub fn branch(&self) -> Connection {
        Connection { sources: self.sources.clone(), ..Connection::by(Way::Branch(self.clone())) }
    }
}

impl Connection {
    pub(super) fn on(link: Link, odometer: Arc<Odometer>) -> Self {
        Self::by(Way::Direct(link, odometer))
    }

    fn by(way: Way) -> Self {
        Self {
            way,
            sources: None,
            unwritten: Unwritten::default(),
            deadline: None,
            writes: 0,
            failure: None,
            _turn: None,
        }
    }

    pub(super) fn holding(self, turn: Turn) -> Self {
        Self { _turn: Some(turn), ..self }
    }

    /// From now on its queries see only this much.
    pub fn confine(&mut self, workspace: WorkspaceId, reader: Option<PrincipalId>, scope: Arc<Scope>) {
        self.sources = Some(Sources { workspace, reader, scope, dialect: self.dialect() });
    }

    pub fn stop_after(&mut self, time: Duration) {
        self.deadline = Some(Instant::now() + time);
    }

    pub fn fork(&self) -> (Fork, mpsc::UnboundedReceiver<Question>) {
        let (own, asked) = mpsc::unbounded();
        // A branch's branches ask the trunk.
        let questions = if let Way::Branch(trunk) = &self.way { trunk.questions.clone() } else { own };
        (Fork { questions, dialect: self.dialect(), sources: self.sources.clone() }, asked)
    }

    pub fn dialect(&self) -> Dialect {
        match &self.way {
            Way::Direct(Link::Sqlite(_) | Link::SqliteTransaction(_), _) => Dialect::Sqlite,
            Way::Direct(Link::Postgres(..) | Link::PostgresTransaction(_), _) => Dialect::Postgres,
            Way::Branch(fork) => fork.dialect,
        }
    }

    /// Rises with each write that was not left for [`Self::later`].
    pub fn writes(&self) -> u64 {
        self.writes
    }

    /// Runs a statement, and returns how many rows it changed.
    pub fn execute(&mut self, sql: Sql) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move {
            let sql = self.checked(sql)?;
            self.make_way_for(&sql).await?;
            self.send(vec![sql]).await
        })
    }

    pub async fn execute_for_each(&mut self, bulk: &Bulk, rows: Vec<Vec<Value>>) -> Result<()> {
        for statement in bulk.statements(rows, self.dialect()) {
            self.execute(statement).await?;
        }
        Ok(())
    }

    /// Inserts rows that have the same columns. `conflict` is an `ON CONFLICT` clause, or empty.
    pub async fn insert_all(&mut self, table: &'static str, rows: Vec<Columns>, conflict: &'static str) -> Result<()> {
        let Some(insert) = rows.first().map(|row| row.bulk_insert(table, conflict)) else { return Ok(()) };
        self.execute_for_each(&insert, rows.into_iter().map(Columns::into_values).collect()).await
    }

    /// Leaves a write until a statement names its table, or the commit. It must not depend on another that waits, nor
    /// touch the same row as another statement that does.
    pub fn later(&mut self, bulk: Bulk, rows: Vec<Vec<Value>>) -> Result<()> {
        rows.iter().try_for_each(|row| refuse_nul(row))?;
        self.unwritten.add(bulk, rows);
        Ok(())
    }

    pub fn insert_later(&mut self, table: &'static str, rows: Vec<Columns>, conflict: &'static str) -> Result<()> {
        let Some(insert) = rows.first().map(|row| row.bulk_insert(table, conflict)) else { return Ok(()) };
        self.later(insert, rows.into_iter().map(Columns::into_values).collect())
    }

    /// Writes all that waits. On PostgreSQL the query `then` runs with it.
    pub async fn catch_up(&mut self, then: Option<Sql>) -> Result<()> {
        let statements = self.unwritten.all(self.dialect(), then);
        self.send(statements).await.map(drop)
    }

    /// Starts a part of the transaction that can be undone alone.
    pub fn begin_part(&mut self) {
        self.unwritten.begin_part();
    }

    pub async fn end_part(&mut self, keep: bool) -> Result<()> {
        let statements = self.unwritten.end_part(keep);
        self.writes += statements.len() as u64;
        self.send(statements).await.map(drop)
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

    /// For a query of the one column `number`. They come as one text, since a row costs far more than a number.
    pub async fn numbers(&mut self, sql: Sql) -> Result<Vec<i64>> {
        let all: Option<String> =
            self.one(sql!("SELECT string_agg(CAST(number AS TEXT), ' ') FROM (?) it", sql)).await?;
        all.unwrap_or_default().split_terminator(' ').map(|number| number.parse().map_err(Error::fault)).collect()
    }

    /// For a query that always has a row.
    pub async fn one<T: Load>(&mut self, sql: Sql) -> Result<T> {
        self.first(sql).await?.ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    /// Whether `SELECT 1 FROM` these `rows` finds any.
    pub async fn exists(&mut self, rows: Sql) -> Result<bool> {
        Ok(!self.rows(sql!("SELECT 1 FROM ? LIMIT 1", rows)).await?.is_empty())
    }

    pub async fn commit(mut self) -> Result<()> {
        self.catch_up(None).await?;
        match self.way {
            Way::Direct(link, _) => Ok(link.commit().await?),
            Way::Branch(_) => Ok(()),
        }
    }

    fn checked(&self, sql: Sql) -> Result<Sql> {
        refuse_nul(&sql.values)?;
        match &self.sources {
            Some(sources) => sources.expand(sql),
            None => Ok(sql),
        }
    }

    async fn make_way_for(&mut self, statement: &Sql) -> Result<()> {
        self.writes += u64::from(!statement.is_read());
        let due = self.unwritten.due_before(statement, self.dialect());
        self.send(due).await.map(drop)
    }

    /// Gives the number of rows that the last one changed.
    async fn send(&mut self, statements: Vec<Sql>) -> Result<u64> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let mut changed = 0;
        for statement in statements {
            let Way::Direct(link, odometer) = &mut self.way else { return Err(Error::fault("a branch cannot write")) };
            odometer.count_statement();
            changed = link.execute(statement).await.map_err(|cause| self.failure.insert(cause.into()).clone())?;
        }
        Ok(changed)
    }

    // Boxed, so that the drivers' large futures are compiled once and not into every caller.
    fn rows(&mut self, sql: Sql) -> BoxFuture<'_, Result<Vec<Native>>> {
        Box::pin(async move { self.run_expanded(self.checked(sql)?).await })
    }

    pub(super) async fn run_expanded(&mut self, sql: Sql) -> Result<Vec<Native>> {
        self.make_way_for(&sql).await?;
        let (link, odometer) = match &mut self.way {
            Way::Direct(link, odometer) => (link, odometer),
            Way::Branch(fork) => return fork.ask(sql).await,
        };
        odometer.count_statement();
        in_time(self.deadline, link.rows(sql)).await.map_err(|cause| self.failure.insert(cause).clone())
    }

    /// For SQLite. A reader hands it all the queries at once.
    pub(super) async fn run_each(&mut self, queries: Vec<Sql>) -> Result<Vec<Vec<Native>>> {
        if let Way::Direct(Link::Sqlite(loan), odometer) = &mut self.way {
            queries.iter().for_each(|_| odometer.count_statement());
            return in_time(self.deadline, Link::rows_of_each(loan, Sql::join(queries, "; "))).await;
        }
        let mut all = Vec::new();
        for query in queries {
            all.push(self.run_expanded(query).await?);
        }
        Ok(all)
    }
}

async fn in_time<T>(deadline: Option<Instant>, read: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    match deadline {
        Some(deadline) if deadline <= Instant::now() => Err(too_slow()),
        Some(deadline) => timeout_at(deadline, read).await.map_or(Err(too_slow()), |rows| Ok(rows?)),
        None => Ok(read.await?),
    }
}

fn too_slow() -> Error {
    let detail = "Reading this took too long, and was stopped. Ask for less with a filter, or try again shortly.";
    Refusal::new(Code::Unavailable, detail).into()
}

/// PostgreSQL fails on a NUL, even in a name that is only looked up. Both databases must answer alike.
fn refuse_nul(values: &[Value]) -> Result<()> {
    values.iter().try_for_each(|value| match value {
        Value::Text(Some(text)) => Ok(limits::refuse_nul("request", text)?),
        Value::Array(values) => refuse_nul(values),
        _ => Ok(()),
    })
}
