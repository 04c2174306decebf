//! Clears SQLite's files of what rows used to hold. PostgreSQL leaves that to its own vacuum.

use rusqlite::types::Value as Cell;

use super::{Pools, sqlite::Link};
use crate::{Error, Result};

/// Rebuilding the file stops every write, and takes as much memory as the file is large.
const LARGEST_REBUILT: i64 = 256 * 1024 * 1024;

impl Pools {
    /// It follows a commit, which a failure here does not take back, and so only the log hears of one.
    pub(crate) async fn erase_old_copies(&self) {
        let Self::Sqlite { writer, .. } = self else { return };
        let erased = async { erase(writer.acquire().await?).await };
        if let Err(cause) = erased.await {
            tracing::warn!(%cause, "redacted text may remain in SQLite's files; stop Baton and run VACUUM");
        }
    }
}

async fn erase(mut link: Link) -> Result<()> {
    let mut run = async |statement| -> Result<i64> {
        let rows = link.run_aside(statement).await?.rows;
        Ok(if let Some(&Cell::Integer(answer)) = rows.first().and_then(|row| row.first()) { answer } else { 0 })
    };
    // FTS5 only marks a row's old tokens as deleted, until it merges their segment.
    run(sql!("INSERT INTO search (search) VALUES ('optimize')")).await?;
    // `secure_delete` zeroes what is freed, but a page that was split can keep a stray copy of a row that moved.
    if run(sql!("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")).await? <= LARGEST_REBUILT {
        run(sql!("VACUUM")).await?;
    }
    match run(sql!("PRAGMA wal_checkpoint(TRUNCATE)")).await? {
        0 => Ok(()),
        _ => Err(Error::fault("another connection kept the write-ahead log from being emptied")),
    }
}
