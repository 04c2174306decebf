//! Clears SQLite's files of what rows used to hold. PostgreSQL leaves that to its own vacuum.

use rusqlite::types::Value as Cell;

use super::{Pools, sqlite::Link};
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
        let Self::Sqlite { writer, .. } = self else { return None };
        let erased = async { erase(writer.acquire().await?).await };
        erased
            .await
            .inspect_err(|cause| tracing::warn!(%cause, "redacted text was not erased"))
            .unwrap_or(Some(HELD_UP))
    }
}

async fn erase(mut link: Link) -> Result<Option<&'static str>> {
    let mut run = async |statement| -> Result<i64> {
        let rows = link.run_aside(statement).await?.rows;
        Ok(if let Some(&Cell::Integer(answer)) = rows.first().and_then(|row| row.first()) { answer } else { 0 })
    };
    // FTS5 only marks a row's old tokens as deleted, until it merges their segment.
    run(sql!("INSERT INTO search (search) VALUES ('optimize')")).await?;
    // `secure_delete` zeroes what is freed, but a page that was split can keep a stray copy of a row that moved.
    let size = run(sql!("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")).await?;
    if size <= LARGEST_REBUILT {
        run(sql!("VACUUM")).await?;
    }
    let is_blocked = run(sql!("PRAGMA wal_checkpoint(TRUNCATE)")).await? != 0;
    Ok(is_blocked.then_some(HELD_UP).or((size > LARGEST_REBUILT).then_some(TOO_LARGE)))
}
