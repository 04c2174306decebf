//! Makes any program an agent: a plain command, or a coding agent that speaks ACP. It gets a process for each assignment.

mod acp;
mod artifacts;
mod check;
mod git;
mod memory;
mod plain;
mod process;
mod reports;
mod run;
mod text;

use std::ffi::OsString;
use std::path::PathBuf;

use baton_domain::coding::{MergeOrder, MergeOutcome};
use baton_domain::members::Secret;
use url::Url;

pub use self::acp::{Acp, Allowance};
pub use self::check::Checker;
pub use self::git::Repository;
pub use self::memory::Memory;
use super::work::{Ending, Job, Stopped, Worker};

pub struct Runner {
    pub server: Url,
    /// The agent's own, which no command is given.
    pub token: Secret,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub acp: Option<Acp>,
    pub repository: Option<Repository>,
    pub checker: Option<Checker>,
    pub memory: Memory,
}

impl Worker for &Runner {
    async fn work(&self, job: &Job) -> Ending {
        match run::carry_out(self, job).await {
            Ok(ending) => ending,
            Err(error) if error.is::<Stopped>() => Ending::Stopped,
            Err(error) => Ending::Failed(format!("{error:#}")),
        }
    }

    async fn merge(&self, order: &MergeOrder) -> MergeOutcome {
        let Some(repository) = &self.repository else {
            return MergeOutcome::Blocked {
                reason: "The agent's runner has no --repo now, so it cannot merge.".into(),
            };
        };
        let merged = repository.merge(order).await;
        repository.tidy().await;
        merged.unwrap_or_else(|error| MergeOutcome::Blocked { reason: text::printable(&format!("{error:#}")) })
    }
}
