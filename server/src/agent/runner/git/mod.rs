//! A worktree and a branch for each ticket, through the `git` command. Nothing from a ticket but its key is an argument.

mod command;
mod diff;
mod merge;
mod remote;
mod worktree;

use std::fs::{self, File};
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::sync::Mutex;

use self::command::Git;
use self::remote::ORIGIN;
pub use self::worktree::Worktree;

const TIDY_EVERY: Duration = Duration::from_mins(5);

pub struct Repository {
    /// In the person's own checkout.
    git: Git,
    base: String,
    /// Its address, which may hold a credential.
    pub origin: Option<String>,
    /// Origin's `host/owner/repo`, if branches are pushed there.
    pushes_to: Option<String>,
    worktrees: PathBuf,
    /// Held for what touches more than one worktree's own branch.
    turn: Mutex<()>,
}

fn branch_of(name: &str) -> String {
    format!("baton/{name}")
}

impl Repository {
    /// Its worktrees go in a folder of their own below `home`.
    pub async fn open(checkout: &Path, base: Option<String>, push: bool, home: &Path) -> Result<Self> {
        let git = Git::at(checkout).await?;
        let shared = git.read(&["rev-parse", "--path-format=absolute", "--git-common-dir"]).await?;
        let mut hash = fnv::FnvHasher::default();
        hash.write(shared.as_bytes());
        let name = git.folder.file_name().unwrap_or_default().to_string_lossy();
        let worktrees = home.join(format!("{name}-{:08x}", hash.finish() as u32));
        fs::create_dir_all(&worktrees)?;

        let origin = git.find(&["remote", "get-url", "--push", ORIGIN]).await?;
        ensure!(origin.is_some() || !push, "--push needs a remote that is called {ORIGIN}");
        let repository = Self {
            base: match base {
                Some(base) => base,
                None => usual_base(&git).await?,
            },
            pushes_to: origin.as_deref().filter(|_| push).map(remote::repository_in),
            origin,
            worktrees: worktrees.canonicalize()?,
            turn: Mutex::default(),
            git,
        };
        repository.fetch_base().await?;
        repository.tip().await?;
        tracing::info!("work starts from {}, in worktrees in {}", repository.base, repository.worktrees.display());
        Ok(repository)
    }

    /// The commit that work starts from: origin's if that is where it lands or is further on, and else this repository's.
    async fn tip(&self) -> Result<String> {
        let own = self.git.commit_at(&format!("refs/heads/{}", self.base)).await?.filter(|_| self.pushes_to.is_none());
        let origins = self.git.commit_at(&format!("refs/remotes/{ORIGIN}/{}", self.base)).await?;
        match (own, origins) {
            (Some(own), Some(origins)) if self.git.is_ancestor(&own, &origins).await? => Ok(origins),
            (own, origins) => {
                own.or(origins).with_context(|| format!("there is no branch {} with a commit on it", self.base))
            }
        }
    }

    /// Nothing if a run has that worktree, here or in another runner.
    fn lock(&self, name: &str) -> Result<Option<File>> {
        let lock = File::create(self.worktrees.join(format!(".{name}.lock")))?;
        Ok(lock.try_lock().is_ok().then_some(lock))
    }

    /// Work can be merged elsewhere at any time.
    pub async fn keep_tidy(&self) -> ! {
        loop {
            tokio::time::sleep(TIDY_EVERY).await;
            if !self.names().is_empty() && self.fetch_base().await.is_ok() {
                self.tidy().await;
            }
        }
    }

    /// Removes each worktree, and its branch, that holds nothing which the base lacks.
    pub async fn tidy(&self) {
        for name in self.names() {
            if let Err(cause) = self.remove_if_merged(&name).await {
                tracing::warn!("the worktree {name} stays: {cause:#}");
            }
        }
    }

    fn names(&self) -> Vec<String> {
        let entries = self.worktrees.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|it| it.path().join(".git").exists())
            .filter_map(|it| it.file_name().into_string().ok())
            .collect()
    }

    async fn remove_if_merged(&self, name: &str) -> Result<()> {
        let Some(_lock) = self.lock(name)? else { return Ok(()) };
        let (inside, branch, _turn) =
            (self.git.within(self.worktrees.join(name)), branch_of(name), self.turn.lock().await);
        if inside.folder.exists()
            && inside.branch().await?.as_ref() == Some(&branch)
            && self.has_all_of(&format!("refs/heads/{branch}")).await?
            && inside.is_clean().await?
            && !inside.has_only_ignored_work(&branch).await?
        {
            self.git.read(&["worktree", "remove", &inside.folder.to_string_lossy()]).await?;
            self.git.read(&["branch", "-D", &branch]).await?;
        }
        Ok(())
    }
}

/// Origin's default branch, or else `main`, `master`, or the one that is checked out.
async fn usual_base(git: &Git) -> Result<String> {
    let origins = git.find(&["symbolic-ref", "--quiet", &format!("refs/remotes/{ORIGIN}/HEAD")]).await?;
    let mut base = origins.and_then(|it| it.strip_prefix(&format!("refs/remotes/{ORIGIN}/")).map(str::to_owned));
    for usual in ["main", "master"] {
        base = base.or(git.commit_at(&format!("refs/heads/{usual}")).await?.map(|_| usual.to_owned()));
    }
    base.or(git.branch().await?).context("say with --base which branch work starts from")
}
