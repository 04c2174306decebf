//! SQLite's pools, and its statements. sqlx runs each connection on a thread of its own.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Sqlite, SqliteConnection, SqlitePool};

use super::effort::Odometer;
use super::migrations::{explain, migrator};
use super::pools::{CACHED_STATEMENTS, PATIENCE};
use super::turns::CONNECTIONS;
use super::{Dialect, Sql, Value};
use crate::{Error, Result};

const STEPS_BETWEEN_LOOKS: u16 = 1000;

/// Gives the writer's pool and the readers'. SQLite takes one writer at a time, so writers queue for one connection
/// and not for the file.
pub(super) async fn open(path: &Path, odometer: &Arc<Odometer>) -> Result<(SqlitePool, SqlitePool)> {
    if let Some(folder) = path.parent() {
        let unusable = |error| Error::fault(format!("cannot create {}: {error}", folder.display()));
        tokio::fs::create_dir_all(folder).await.map_err(unusable)?;
    }
    let any = SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(PATIENCE)
        .statement_cache_capacity(CACHED_STATEMENTS)
        .row_buffer_size(256)
        .disable_statement_logging();
    let writing = any
        .clone()
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // A redaction cannot reach what earlier edits left in freed pages.
        .pragma("secure_delete", "ON")
        // A page that many commits touch is copied out of the log once.
        .pragma("wal_autocheckpoint", "4000")
        .pragma("journal_size_limit", "33554432")
        .pragma("cache_size", "-16000")
        .pragma("temp_store", "MEMORY");

    let pool = |size| {
        let odometer = odometer.clone();
        SqlitePoolOptions::new()
            .max_connections(size)
            .acquire_timeout(PATIENCE)
            // Under overload, sqlx would log a line for every request.
            .acquire_slow_threshold(PATIENCE)
            .test_before_acquire(false)
            .max_lifetime(None)
            .after_connect(move |connection, _| Box::pin(watch(connection, odometer.clone(), Arc::default())))
    };
    let writer = pool(1).idle_timeout(None).connect_with(writing).await?;
    migrator(Dialect::Sqlite).run(&writer).await.map_err(explain)?;
    Ok((writer, pool(CONNECTIONS).connect_lazy_with(any.pragma("query_only", "ON"))))
}

/// Counts the connection's steps, and breaks its statement off while `stop` is set.
pub(super) async fn watch(
    connection: &mut SqliteConnection,
    odometer: Arc<Odometer>,
    stop: Arc<AtomicBool>,
) -> sqlx::Result<()> {
    connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_LOOKS.into(), move || {
        odometer.count_steps(STEPS_BETWEEN_LOOKS.into());
        !stop.load(Relaxed)
    });
    Ok(())
}

/// SQLite may fit its plan to the value of a bare `?`, and then plans anew at each run, which takes ten times as long as
/// most runs. It does not look through a `+`, which changes no value.
pub(super) fn query(sql: Sql) -> Query<'static, Sqlite, SqliteArguments> {
    sql.values.into_iter().fold(sqlx::query(AssertSqlSafe(sql.text.replace('?', "+?"))), |query, value| match value {
        Value::Int(number) => query.bind(number),
        Value::Id(id) => query.bind(id),
        Value::Text(text) => query.bind(text),
        Value::Bytes(bytes) => query.bind(bytes),
        // Only PostgreSQL is given any.
        Value::Array(_) => query.bind(None::<i64>),
    })
}
