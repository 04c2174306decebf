//! A run's worktree: bringing it up to date, committing what the agent has left, and reporting that.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use baton_domain::coding::{Branch, code_block};

use super::command::{Git, names};
use super::{Repository, branch_of, diff};
use crate::agent::runner::run::Run;
use crate::agent::work::Stopped;
use crate::bridge::frames::FromAgent;

const LOCK_PAUSE: Duration = Duration::from_millis(250);

pub struct Worktree<'a> {
    repository: &'a Repository,
    git: Git,
    branch: String,
    /// The files at which a merge into it had stopped when the run began.
    pub conflicts: Vec<String>,
    /// Why what an earlier run had left could not be committed then.
    pub disorder: Option<String>,
    _lock: File,
}

/// The ticket's key. Work in a channel goes by its first run.
fn name_for(run: &Run) -> Result<String> {
    let (memory, briefing) = (&run.runner.memory, &run.job.briefing);
    let known = briefing.ticket.as_ref().map(|ticket| ticket.key.clone()).or_else(|| memory.recall(briefing).worktree);
    let name = known.unwrap_or_else(|| format!("run-{}", briefing.assignment_id));
    ensure!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "{name:?} cannot name a branch");
    memory.revise(briefing, |memo| memo.worktree = Some(name.clone()));
    Ok(name)
}

impl Repository {
    pub(in crate::agent::runner) async fn check_out(&self, run: &Run<'_>) -> Result<Worktree<'_>> {
        let name = name_for(run)?;
        let lock = run.job.unless_stopped(self.wait_for(&name, run)).await?;
        self.fetch_base().await?;
        self.tidy().await;

        let (branch, tip) = (branch_of(&name), self.tip().await?);
        let pushed = self.fetch_if_pushed(&branch).await?;
        let mut worktree = Worktree {
            repository: self,
            git: self.git.within(self.worktrees.join(&name)),
            branch,
            conflicts: Vec::new(),
            disorder: None,
            _lock: lock,
        };
        if !worktree.path().join(".git").exists() {
            worktree.add(pushed.as_ref().unwrap_or(&tip)).await?;
        }
        worktree.catch_up(run, pushed.iter().chain([&tip])).await?;
        run.notice(&format!("Working on the branch {}, from {} at {tip:.8}.", worktree.branch, self.base));
        Ok(worktree)
    }

    async fn wait_for(&self, name: &str, run: &Run<'_>) -> Result<File> {
        loop {
            if let Some(lock) = self.lock(name)? {
                return Ok(lock);
            }
            run.reports.update("Waiting for another run to leave the worktree");
            tokio::time::sleep(LOCK_PAUSE).await;
        }
    }
}

impl Worktree<'_> {
    pub fn path(&self) -> &Path {
        &self.git.folder
    }

    pub fn branch(&self) -> &str {
        &self.branch
    }

    async fn add(&self, start: &str) -> Result<()> {
        let (git, path, _turn) =
            (&self.repository.git, self.path().to_string_lossy(), self.repository.turn.lock().await);
        // Git still knows of one whose folder was deleted.
        git.holds(&["worktree", "remove", &path]).await?;
        match git.commit_at(&format!("refs/heads/{}", self.branch)).await? {
            Some(_) => git.read(&["worktree", "add", &path, &self.branch]).await.map(drop),
            None => git.read(&["worktree", "add", "--no-track", "-b", &self.branch, &path, start]).await.map(drop),
        }
    }

    /// Commits what a killed run has left, and merges these in, as far as the first that conflicts.
    async fn catch_up(&mut self, run: &Run<'_>, others: impl Iterator<Item = &String>) -> Result<()> {
        self.conflicts = self.unmerged().await?;
        if !self.conflicts.is_empty() {
            return Ok(());
        }
        if let Err(why) = self.commit(run).await {
            self.disorder = Some(format!("{why:#}"));
            return Ok(());
        }
        for other in others {
            let subject = format!("Bring {} up to date", self.branch);
            if let Err(error) =
                self.git.read(&["merge", "--ff", "--no-verify", "--no-autostash", "-m", &subject, other]).await
            {
                self.conflicts = self.unmerged().await?;
                return if self.conflicts.is_empty() { Err(error) } else { Ok(()) };
            }
        }
        Ok(())
    }

    /// The files at which a merge has stopped. A binary or a deleted one has no markers.
    async fn unmerged(&self) -> Result<Vec<String>> {
        let listing = self.git.read(&["diff", "--name-only", "--diff-filter=U", "-z"]).await?;
        Ok(names(&listing).map(str::to_owned).collect())
    }

    /// During a merge, the files that still have its markers.
    async fn unresolved(&self) -> Result<Vec<String>> {
        if !self.is_merging().await? {
            return Ok(Vec::new());
        }
        let marked = self.git.read(&["diff", "--name-only", "-z", "-G^<{7} ", "HEAD"]).await?;
        Ok(names(&marked).map(str::to_owned).collect())
    }

    async fn is_merging(&self) -> Result<bool> {
        Ok(self.git.commit_at("MERGE_HEAD").await?.is_some())
    }

    pub(in crate::agent::runner) async fn commit(&self, run: &Run<'_>) -> Result<()> {
        let (path, branch) = (self.path().display(), &self.branch);
        if self.git.branch().await?.as_ref() != Some(branch) {
            let follows_on = self.git.is_ancestor(&format!("refs/heads/{branch}"), "HEAD").await?;
            ensure!(
                follows_on,
                "The agent has left the branch {branch}. Its work is in {path}: put it back on that branch."
            );
            self.git.read(&["checkout", "-B", branch]).await?;
        }
        let unresolved = self.unresolved().await?;
        ensure!(
            unresolved.is_empty(),
            "Conflicts are left in these files, for the next run:\n\n{}",
            code_block(&unresolved.join("\n"))
        );
        let untracked = self.git.read(&["ls-files", "--others", "--exclude-standard", "-z"]).await?;
        if let Some(nested) = names(&untracked).find(|name| name.ends_with('/')) {
            bail!(
                "{nested} is a repository of its own, whose files git would leave out. Delete its .git, or ignore it."
            );
        }
        self.git.read(&["add", "--all"]).await?;
        if self.is_merging().await? || !self.git.holds(&["diff", "--cached", "--quiet"]).await? {
            let briefing = &run.job.briefing;
            let subject =
                briefing.ticket.as_ref().map_or("Work from a channel".into(), |it| format!("{}: {}", it.key, it.title));
            let message = format!("{subject}\n\nBaton-Assignment: {}\n", briefing.assignment_id);
            self.git.feed(&["commit", "--no-verify", "--cleanup=whitespace", "--file=-"], &message).await?;
        }
        Ok(())
    }

    /// Puts it back to its commit.
    pub async fn discard(&self) -> Result<()> {
        self.git.read(&["reset", "--hard"]).await?;
        self.git.read(&["clean", "--force", "-d"]).await.map(drop)
    }

    /// Commits, and reports the branch with its diff. Only a ticket's finished work is pushed.
    pub(in crate::agent::runner) async fn hand_in(&self, run: &Run<'_>, is_finished: bool) -> Result<()> {
        let (repository, assignment_id) = (self.repository, run.job.briefing.assignment_id);
        ensure!(is_finished || self.unmerged().await?.is_empty(), "The merge is left for the next run to finish.");
        self.commit(run).await.inspect_err(|why| run.notice(&format!("{why:#}")))?;
        let commit = self.git.commit_at("HEAD").await?.context("the branch has no commit")?;
        run.notice(&format!("The work is on the branch {}, at {commit:.8}.", self.branch));
        ensure!(!run.job.stop.is_cancelled(), Stopped);

        let fork = self.git.read(&["merge-base", &repository.tip().await?, &commit]).await?;
        let mut branch =
            Branch { name: self.branch.clone(), base: repository.base.clone(), commit, ..Branch::default() };
        diff::report(&self.git, &fork, &mut branch, run).await?;
        let pushed = match &repository.pushes_to {
            Some(place) if is_finished && branch.files > 0 && run.job.briefing.ticket.is_some() => repository
                .push(&fork, &branch.commit, &self.branch, &run.secrets)
                .await
                .map(|()| branch.repository = Some(place.clone())),
            _ => Ok(()),
        };
        run.report(FromAgent::Branch { assignment_id, branch }).await.and(pushed)
    }
}
