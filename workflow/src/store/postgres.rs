//! PostgreSQL's pool, and its statements.

use std::fmt::Write;

use sqlx::postgres::{PgArguments, PgConnectOptions, PgPoolOptions};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool, Postgres};

use super::migrations::{explain, migrator};
use super::pools::{CACHED_STATEMENTS, PATIENCE};
use super::turns::CONNECTIONS;
use super::{Dialect, Sql, Value};
use crate::Result;

/// A node that freezes in a write, or stops taking an answer, loses its connection and with it the workspace's lock.
const TIME_LIMITS: &str = "SET idle_in_transaction_session_timeout = '10s'; SET tcp_user_timeout = '10s'";
/// Each query is written to follow an index, and is short. The planner would often read a whole table in its stead, above
/// all one that was filled since its statistics were taken. Compiling a query, or starting workers, takes longer than it runs.
const PLANNING: &str =
    "SET enable_seqscan = off; SET random_page_cost = 1.1; SET jit = off; SET max_parallel_workers_per_gather = 0";
/// Ends a query whose connection has been closed. A server before version 14, or on Windows, refuses it.
const NOTICE_HANG_UPS: &str = "SET client_connection_check_interval = '250ms'";

pub(super) async fn open(url: &str) -> Result<PgPool> {
    // PgBouncer refuses most settings in a connection's first message.
    let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
    let options = options.statement_cache_capacity(CACHED_STATEMENTS).disable_statement_logging();
    // A pool retries a refused connection in silence; a single connection says what is wrong.
    options.connect().await?.close().await?;
    let pool = PgPoolOptions::new()
        .max_connections(CONNECTIONS)
        .acquire_timeout(PATIENCE)
        // Under overload, sqlx would log a line for every request.
        .acquire_slow_threshold(PATIENCE)
        .test_before_acquire(false)
        .after_connect(|connection, _| Box::pin(set_up(connection)))
        .connect_lazy_with(options);
    // Migrating takes an advisory lock, so of nodes that start together one migrates and the others wait.
    migrator(Dialect::Postgres).run(&pool).await.map_err(explain)?;
    Ok(pool)
}

async fn set_up(connection: &mut PgConnection) -> sqlx::Result<()> {
    connection.execute(TIME_LIMITS).await?;
    connection.execute(PLANNING).await?;
    if let Err(cause) = connection.execute(NOTICE_HANG_UPS).await {
        tracing::debug!(%cause, "PostgreSQL will run an abandoned query to its end");
    }
    Ok(())
}

/// Whether the connection is gone. One that lay in the pool may be, since none is tested before it is lent.
pub(super) fn is_lost(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(_) => true,
        other => other.as_database_error().and_then(|it| it.code()).is_some_and(|code| code.starts_with("57P")),
    }
}

/// Turns each `?` into PostgreSQL's `$1`, `$2` and so on, and binds the values.
pub(super) fn query(sql: Sql) -> Query<'static, Postgres, PgArguments> {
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
        Value::Bytes(bytes) => query.bind(bytes),
        Value::Array(values) => {
            macro_rules! all {
                ($kind:path) => {
                    values.into_iter().map(|it| if let $kind(it) = it { it } else { None }).collect::<Vec<_>>()
                };
            }
            match values.first() {
                Some(Value::Id(_)) => query.bind(all!(Value::Id)),
                Some(Value::Text(_)) => query.bind(all!(Value::Text)),
                _ => query.bind(all!(Value::Int)),
            }
        }
    })
}
