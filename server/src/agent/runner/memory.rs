//! What a run leaves for the one that continues it.

use std::fs;
use std::path::PathBuf;

use baton_domain::assignments::Briefing;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memo {
    /// The name of its worktree.
    pub worktree: Option<String>,
    pub session: Option<String>,
    /// What the agent has last said that its whole session has cost.
    pub dollars: f64,
}

/// A file for each run. Without it a run only starts afresh, so no fault here is an error.
#[derive(Default)]
pub struct Memory(pub Option<PathBuf>);

impl Memory {
    /// The run's own, or else that of the run that it continues.
    pub(super) fn recall(&self, briefing: &Briefing) -> Memo {
        let read = |run: _| serde_json::from_slice(&fs::read(self.0.as_ref()?.join(format!("{run}"))).ok()?).ok();
        read(briefing.assignment_id).or_else(|| read(briefing.continues?)).unwrap_or_default()
    }

    pub(super) fn revise(&self, briefing: &Briefing, change: impl FnOnce(&mut Memo)) {
        let (Some(folder), mut memo) = (&self.0, self.recall(briefing)) else { return };
        change(&mut memo);
        let write = || {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(briefing.assignment_id.to_string()), serde_json::to_vec(&memo)?)
        };
        match write() {
            Ok(()) => _ = briefing.continues.map(|earlier| fs::remove_file(folder.join(earlier.to_string()))),
            Err(cause) => {
                tracing::warn!("the next run will start afresh: cannot write in {}: {cause}", folder.display())
            }
        }
    }
}
