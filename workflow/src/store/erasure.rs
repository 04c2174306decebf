//! Clears SQLite's files of what rows used to hold. PostgreSQL leaves that to its own vacuum.

use sqlx::{Row, SqlitePool};

use super::Pools;
use super::pools::Database;
use crate::Result;

/// Rebuilding the file stops every write, and takes as much memory as the file is large.
const LARGEST_REBUILT: i64 = 256 * 1024 * 1024;

const TOO_LARGE: &str = "The database file is over 256 MB, so it was not rebuilt and may hold a stray copy of the text. \
    To clear that, stop Baton and run VACUUM on it with sqlite3.";
const HELD_UP: &str = "The database's files could not be cleared of the text, as happens during a backup. \
    Redact the same text again when that has ended.";

impl Pools {
    /// It follows a commit, which a failure here does not take back. Gives a warning if copies may remain.
    pub(crate) async fn erase_old_copies(&self) -> Option<&'static str> {
        let Database::Sqlite { writer, .. } = &self.database else { return None };
        erase(writer)
            .await
            .inspect_err(|cause| tracing::warn!(%cause, "redacted text was not erased"))
            .unwrap_or(Some(HELD_UP))
    }
}

async fn erase(writer: &SqlitePool) -> Result<Option<&'static str>> {
    let run = |statement: &'static str| sqlx::query(statement);
    // FTS5 only marks a row's old tokens as deleted, until it merges their segment.
    run("INSERT INTO search (search) VALUES ('optimize')").execute(writer).await?;
    // `secure_delete` zeroes what is freed, but a page that was split can keep a stray copy of a row that moved.
    let size = run("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    let size: i64 = size.fetch_one(writer).await?.try_get(0)?;
    if size <= LARGEST_REBUILT {
        run("VACUUM").execute(writer).await?;
    }
    let is_blocked: bool = run("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(writer).await?.try_get(0)?;
    Ok(is_blocked.then_some(HELD_UP).or((size > LARGEST_REBUILT).then_some(TOO_LARGE)))
}
