//! Runs `git` in one folder.

use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use baton_domain::coding::code_block;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use crate::agent::runner::process;

const PATIENCE: Duration = Duration::from_mins(10);
/// For a machine on which git knows nobody.
const STAND_IN: [&str; 4] = ["-c", "user.name=Baton runner", "-c", "user.email=runner@baton.invalid"];

pub struct Git {
    pub folder: PathBuf,
    knows_user: bool,
}

impl Git {
    pub async fn at(folder: &Path) -> Result<Self> {
        let git = Self { folder: folder.canonicalize()?, knows_user: true };
        Ok(Self { knows_user: git.holds(&["var", "GIT_COMMITTER_IDENT"]).await?, ..git })
    }

    pub fn within(&self, folder: PathBuf) -> Self {
        Self { folder, knows_user: self.knows_user }
    }

    pub async fn output(&self, arguments: &[&str], input: &str) -> Result<Output> {
        let mut command = process::command("git", &self.folder);
        // A worktree's hooks may be the agent's writing. A push is made from the person's checkout, and Git LFS needs its hook.
        if arguments.first() != Some(&"push") {
            command.args(["-c", "core.hooksPath=/dev/null"]);
        }
        command.args(if self.knows_user { &[][..] } else { &STAND_IN }).args(arguments);
        // Nobody is at the terminal: ssh is to fail where it would ask.
        command.env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0").kill_on_drop(true);
        // Ctrl+C at the runner must not break off a commit.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().context("git could not be run")?;
        if let Some(mut stdin) = child.stdin.take() {
            _ = stdin.write_all(input.as_bytes()).await;
        }
        Ok(timeout(PATIENCE, child.wait_with_output()).await.context("git did not finish in ten minutes")??)
    }

    /// What it prints, as it is. It must succeed.
    pub async fn feed(&self, arguments: &[&str], input: &str) -> Result<String> {
        let Output { status, stdout, stderr } = self.output(arguments, input).await?;
        let verb = arguments.first().unwrap_or(&"");
        ensure!(status.success(), "`git {verb}` failed.\n\n{}", code_block(&String::from_utf8_lossy(&stderr)));
        Ok(String::from_utf8_lossy(&stdout).into_owned())
    }

    pub async fn read(&self, arguments: &[&str]) -> Result<String> {
        Ok(self.feed(arguments, "").await?.trim_end_matches('\n').to_owned())
    }

    /// Nothing if it fails.
    pub async fn find(&self, arguments: &[&str]) -> Result<Option<String>> {
        let Output { status, stdout, .. } = self.output(arguments, "").await?;
        Ok(status.success().then(|| String::from_utf8_lossy(&stdout).trim_end().to_owned()))
    }

    pub async fn holds(&self, arguments: &[&str]) -> Result<bool> {
        Ok(self.find(arguments).await?.is_some())
    }

    pub async fn commit_at(&self, name: &str) -> Result<Option<String>> {
        self.find(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).await
    }

    pub async fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        self.holds(&["merge-base", "--is-ancestor", earlier, later]).await
    }

    pub async fn branch(&self) -> Result<Option<String>> {
        Ok(Some(self.read(&["branch", "--show-current"]).await?).filter(|branch| !branch.is_empty()))
    }

    /// Whether there are files that git ignores, and nothing was ever committed on the branch, so that they may be its whole work.
    pub async fn has_only_ignored_work(&self, branch: &str) -> Result<bool> {
        let commit = ["log", "--walk-reflogs", "--grep-reflog=^commit", "-1", "--format=%H", branch, "--"];
        let ignored =
            ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory"];
        Ok(self.read(&commit).await?.is_empty() && !self.read(&ignored).await?.is_empty())
    }

    pub async fn is_clean(&self) -> Result<bool> {
        Ok(self.read(&["status", "--porcelain", "--untracked-files=normal"]).await?.is_empty())
    }
}

/// The names in the output of `-z`.
pub fn names(listing: &str) -> impl Iterator<Item = &str> {
    listing.split_terminator('\0')
}
