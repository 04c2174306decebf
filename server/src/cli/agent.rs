//! `baton agent`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use baton_domain::members::Secret;
use futures::future::OptionFuture;
use url::Url;

use super::Storage;
use super::remote::USUAL_URL;
use super::serve::origin;
use super::signals::stop_signal;
use crate::agent::{self, Acp, Allowance, Checker, Ledger, Memory, Repository, Runner};

#[derive(clap::Subcommand)]
pub enum Agent {
    /// Make any program an agent
    ///
    /// Starts COMMAND once for each assignment, with the prompt on stdin. Its stdout is the result and its exit code
    /// the outcome. Its stderr is the transcript, and a line of it that starts with `/escalate ` asks for a person.
    /// Files that it leaves in the folder $BATON_ARTIFACTS are shared in the channel.
    ///
    /// With --acp it is a coding agent, as in: baton agent run --repo . --acp -- opencode acp
    Run(Box<Run>),
}

#[derive(clap::Args)]
pub struct Run {
    /// The server's address
    #[arg(long, env = "BATON_URL", default_value = USUAL_URL, value_parser = origin)]
    url: Url,
    /// The agent's API token. In the environment, other users of this machine cannot see it
    #[arg(long, env = "BATON_TOKEN", hide_env_values = true)]
    token: String,
    /// How many assignments to run at once. Without --repo they share this folder. The rest wait, and do not time out
    #[arg(long, env = "BATON_PARALLEL", default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    parallel: u32,

    /// Speak the Agent Client Protocol with COMMAND
    #[arg(long)]
    acp: bool,
    /// What the agent may do unasked: all, a kind of tool such as read or edit, or execute:COMMAND. Repeat it for more
    #[arg(long, requires = "acp", value_name = "WHAT", num_args = 0..=1, default_missing_value = "all")]
    allow: Vec<Allowance>,
    /// A run fails when it would call more tools than this
    #[arg(long, requires = "acp", default_value_t = 300, value_name = "N")]
    max_tool_calls: usize,

    /// Give each ticket a worktree of this git repository, on a branch of its own
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The branch that work starts from and is merged into [default: origin's, or else main or master]
    #[arg(long, requires = "repo", value_name = "BRANCH")]
    base: Option<String>,
    /// Push each finished branch to origin, for a pull request. Without it, approved work is merged here
    #[arg(long, requires = "repo")]
    push: bool,

    /// A shell command to run after the agent. Its failure goes back to the agent
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// How often a failed check goes back
    #[arg(long, requires = "check", default_value_t = 2, value_name = "N")]
    check_retries: u32,

    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Agent {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let Self::Run(run) = self;
        let (parallel, runner) = (run.parallel, run.runner(storage).await?);
        let ledger = storage.data_folder().map(|folder| Ledger::within(folder.join("runs"))).unwrap_or_else(|cause| {
            tracing::warn!("runs will not outlast a kill of this runner: {cause:#}");
            Ledger::default()
        });
        let serving =
            agent::serve(&runner, &runner.server, runner.token.clone(), Some(parallel), ledger, stop_signal()?);
        tokio::select! {
            outcome = serving => outcome,
            Some(never) = OptionFuture::from(runner.repository.as_ref().map(Repository::keep_tidy)) => never,
        }
    }
}

impl Run {
    async fn runner(self, storage: &Storage) -> Result<Runner> {
        let mut words = self.command.into_iter();
        let mut program = PathBuf::from(words.next().context("give a command after --")?);
        let mut repository = None;
        if let Some(checkout) = &self.repo {
            let opened =
                Repository::open(checkout, self.base, self.push, &storage.data_folder()?.join("worktrees")).await;
            repository = Some(opened.with_context(|| format!("cannot work in {}", checkout.display()))?);
            // It is started in a worktree, where the agent could have replaced it.
            if program.components().count() > 1 {
                program = std::path::absolute(program)?;
            }
        }
        Ok(Runner {
            server: self.url,
            token: Secret(self.token),
            program,
            arguments: words.collect(),
            acp: self.acp.then_some(Acp { allowed: self.allow, most_tool_calls: self.max_tool_calls }),
            repository,
            checker: self.check.map(|command| Checker { command, retries: self.check_retries }),
            memory: Memory(storage.data_folder().ok().map(|folder| folder.join("conversations"))),
        })
    }
}
