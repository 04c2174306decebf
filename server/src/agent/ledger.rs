//! The runs that the server has yet to hear the end of, on disk, so that a runner which is killed drops none.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use baton_domain::ids::{AssignmentId, PrincipalId};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// What to tell the server of a run.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub success: bool,
    pub result: String,
}

impl Report {
    /// Stands for a run while it goes on. Only another process of the runner ever reads it.
    pub fn lost() -> Self {
        Self { success: false, result: "The agent's runner was killed, and lost this run.".into() }
    }
}

/// A file for each run. If it has no folder or cannot write there, it warns, and the runner works on from memory.
#[derive(Clone, Default)]
pub struct Ledger(Option<PathBuf>);

impl Ledger {
    pub fn within(folder: PathBuf) -> Self {
        Self(Some(folder))
    }

    #[must_use]
    pub fn of(&self, agent: PrincipalId) -> Self {
        Self(self.0.as_ref().map(|folder| folder.join(agent.to_string())))
    }

    pub fn unreported(&self) -> Vec<(AssignmentId, Report)> {
        let files = self.0.iter().flat_map(fs::read_dir).flatten().flatten();
        let read = |file: fs::DirEntry| {
            Some((file.file_name().to_str()?.parse().ok()?, serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?))
        };
        files.filter_map(read).collect()
    }

    pub fn keep(&self, run: AssignmentId, report: &Report) {
        let Some(folder) = &self.0 else { return };
        let write = || -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec(report)?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(folder.join(run.to_string())).map(drop)?)
        };
        if let Err(cause) = write() {
            tracing::warn!("assignment {run} would not outlast a kill: cannot write in {}: {cause}", folder.display());
        }
    }

    pub fn strike(&self, run: AssignmentId) {
        // One that stays is reported again, which changes nothing.
        _ = self.0.as_ref().map(|folder| fs::remove_file(folder.join(run.to_string())));
    }
}
