//! The two ways in which a call ends badly: Baton refuses it, or Baton fails.

use std::sync::Arc;

use baton_domain::{Code, Refusal};
use sqlx::sqlite::SqliteError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Faults are shared, because one failed commit is the answer to every command in its batch.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Database(Arc<sqlx::Error>),
    #[error("{0}")]
    Fault(String),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

const DISK_FULL: &str = "The database's disk is full, so nothing was changed. Ask the operator to make room.";
const NO_ANSWER: &str = "The database is not answering. Try again shortly.";

impl Error {
    pub(crate) fn fault(cause: impl ToString) -> Self {
        Self::Fault(cause.to_string())
    }

    /// Turns a refusal into `None`, and leaves a fault an error.
    pub(crate) fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Self::Refused(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    /// What to tell the caller. A fault's cause is logged, not shown.
    pub fn into_refusal(self) -> Refusal {
        if let Self::Refused(refusal) = self {
            return refusal;
        }
        tracing::error!(cause = %self, "a request failed");
        match self.outage() {
            Some(detail) => Refusal::new(Code::Unavailable, detail),
            None => Refusal::new(Code::Internal, "Baton failed to do this. The server's log has the cause."),
        }
    }

    /// What is wrong, if it is the database's condition and no mistake of Baton's.
    pub(crate) fn outage(&self) -> Option<&'static str> {
        let Self::Database(cause) = self else { return None };
        if matches!(**cause, sqlx::Error::PoolTimedOut | sqlx::Error::Io(_)) {
            return Some(NO_ANSWER);
        }
        let cause = cause.as_database_error()?;
        let code = cause.code()?;
        if cause.try_downcast_ref::<SqliteError>().is_some() {
            // The low byte is the primary code: SQLITE_BUSY, SQLITE_IOERR and SQLITE_FULL.
            return match code.parse::<u32>().ok()? & 0xff {
                5 => Some(NO_ANSWER),
                10 => Some("The database's disk has failed, or is full. Tell the operator."),
                13 => Some(DISK_FULL),
                _ => None,
            };
        }
        match &*code {
            "53100" => Some(DISK_FULL),
            // Connections, resources, shutting down or starting, and a transaction that was left idle.
            code => ["08", "53", "57", "25P03"].iter().any(|class| code.starts_with(class)).then_some(NO_ANSWER),
        }
    }
}
