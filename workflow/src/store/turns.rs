//! Shares the connections out. Readers never have them all, and one workspace's readers never have all of theirs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use baton_domain::ids::WorkspaceId;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::pools::PATIENCE;
use crate::Result;

pub(super) const CONNECTIONS: u32 = 16;
/// The rest are for signing in, writes, timers and the feed.
const FOR_READERS: usize = 11;
const FOR_ONE_WORKSPACE: usize = 8;

pub(super) struct Turns {
    all: Arc<Semaphore>,
    by_workspace: Mutex<HashMap<(WorkspaceId, Purpose), Arc<Semaphore>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Read,
    /// A write that is only tried. It takes the workspace's lock, so a second would hold a connection just to wait.
    Trial,
}

/// The right to hold a connection.
pub(super) struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Default for Turns {
    fn default() -> Self {
        Self { all: Arc::new(Semaphore::new(FOR_READERS)), by_workspace: Mutex::default() }
    }
}

impl Turns {
    pub async fn wait(&self, workspace: WorkspaceId, purpose: Purpose) -> Result<Turn> {
        let own = {
            let most = if purpose == Purpose::Read { FOR_ONE_WORKSPACE } else { 1 };
            let mut by_workspace = self.by_workspace.lock().unwrap_or_else(PoisonError::into_inner);
            by_workspace.entry((workspace, purpose)).or_insert_with(|| Arc::new(Semaphore::new(most))).clone()
        };
        let both = async { Some([own.acquire_owned().await.ok()?, self.all.clone().acquire_owned().await.ok()?]) };
        Ok(Turn { _permits: timeout(PATIENCE, both).await.ok().flatten().ok_or(sqlx::Error::PoolTimedOut)? })
    }
}
