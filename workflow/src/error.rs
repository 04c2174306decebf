//! The two ways in which a call ends badly: Baton refuses it, or Baton fails.

use std::sync::Arc;

use baton_domain::{Code, Refusal};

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
        match &self {
            Self::Database(cause) if matches!(**cause, sqlx::Error::PoolTimedOut | sqlx::Error::Io(_)) => {
                Refusal::new(Code::Unavailable, "The database is not answering. Try again shortly.")
            }
            _ => Refusal::new(Code::Internal, "Baton failed to do this. The server's log has the cause."),
        }
    }
}
