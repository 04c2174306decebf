//! `baton agent`.

use std::ffi::OsString;

use anyhow::{Context, Result};
use baton_domain::members::Secret;
use url::Url;

use super::Storage;
use super::serve::origin;
use super::signals::stop_signal;
use crate::agent::{self, Ledger, Runner};

#[derive(clap::Subcommand)]
pub enum Agent {
    /// Make any program an agent
    ///
    /// Starts COMMAND once for each assignment, with the prompt on stdin. Its stdout is the result and its exit code
    /// the outcome. Its stderr lines are status updates, and one that starts with `/escalate ` asks for a person.
    /// Files that it leaves in the folder $BATON_ARTIFACTS are shared in the channel.
    Run {
        /// The server's address
        #[arg(long, env = "BATON_URL", default_value = "http://127.0.0.1:3000", value_parser = origin)]
        url: Url,
        /// The agent's API token. In the environment, other users of this machine cannot see it
        #[arg(long, env = "BATON_TOKEN", hide_env_values = true)]
        token: String,
        /// How many assignments to run at once. They share this folder. The rest wait, and do not time out
        #[arg(long, env = "BATON_PARALLEL", default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
        parallel: u32,
        /// The program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

impl Agent {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let Self::Run { url, token, parallel, command } = self;
        let (token, mut words) = (Secret(token), command.into_iter());
        let program = words.next().context("give a command after --")?;
        let runner = Runner { server: url.clone(), program, arguments: words.collect() };
        let ledger = storage.data_folder().map(|folder| Ledger::within(folder.join("runs"))).unwrap_or_else(|cause| {
            tracing::warn!("runs will not outlast a kill of this runner: {cause:#}");
            Ledger::default()
        });
        agent::serve(runner, &url, token, Some(parallel), ledger, stop_signal()?).await
    }
}
