//! Merges an approved commit into the base branch. The merge is made apart from any checkout, which then only moves forward.

use anyhow::{Context, Result, bail, ensure};
use baton_domain::coding::{MergeOrder, MergeOutcome, check_commit, code_block};

use super::Repository;
use super::command::names;

/// The merged tree, or the files that conflict.
type Merged = Result<String, Vec<String>>;

impl Repository {
    pub async fn merge(&self, MergeOrder { branch, base, commit, .. }: &MergeOrder) -> Result<MergeOutcome> {
        check_commit(commit)?;
        ensure!(
            *base == self.base,
            "The work was made for {base}, and the agent's runner now merges into {}.",
            self.base
        );
        let (git, _turn) = (&self.git, self.turn.lock().await);
        git.commit_at(commit)
            .await?
            .context("The agent's runner is in a repository that does not have this commit.")?;
        let tip = self.tip().await?;
        if git.is_ancestor(commit, &tip).await? {
            return Ok(MergeOutcome::Merged);
        }
        let merged = match self.merged_tree(&tip, commit).await? {
            _ if git.is_ancestor(&tip, commit).await? => commit.clone(),
            Ok(tree) => git
                .feed(&["commit-tree", "-p", &tip, "-p", commit, &tree], &format!("Merge {branch}\n"))
                .await?
                .trim()
                .to_owned(),
            Err(files) => return Ok(MergeOutcome::Conflict { files }),
        };
        self.advance_base(&merged).await.map(|()| MergeOutcome::Merged)
    }

    /// Either way git refuses anything but a step forward, and overwrites nothing that is not committed.
    async fn advance_base(&self, commit: &str) -> Result<()> {
        let base = format!("refs/heads/{}", self.base);
        let checkout = self.git.read(&["for-each-ref", "--format=%(worktreepath)", &base]).await?;
        if checkout.is_empty() {
            return self
                .git
                .read(&["fetch", "--no-write-fetch-head", ".", &format!("{commit}:{base}")])
                .await
                .map(drop);
        }
        let forward = ["merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit];
        let moved = self.git.within(checkout.clone().into()).output(&forward, "").await?;
        let said = code_block(&String::from_utf8_lossy(&moved.stderr));
        ensure!(
            moved.status.success(),
            "The checkout in {checkout} is in the way. Clear that, and approve again.\n\n{said}"
        );
        Ok(())
    }

    /// Whether merging it would change nothing, as after a squash or a rebase too.
    pub(super) async fn has_all_of(&self, branch: &str) -> Result<bool> {
        let tip = self.tip().await?;
        Ok(self.git.is_ancestor(branch, &tip).await?
            || self.merged_tree(&tip, branch).await?
                == Ok(self.git.read(&["rev-parse", &format!("{tip}^{{tree}}")]).await?))
    }

    async fn merged_tree(&self, ours: &str, theirs: &str) -> Result<Merged> {
        let merge = self
            .git
            .output(&["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs], "")
            .await?;
        let listing = String::from_utf8_lossy(&merge.stdout);
        let mut names = names(&listing).map(str::to_owned);
        match (merge.status.code(), names.next()) {
            (Some(0), Some(tree)) => Ok(Ok(tree)),
            (Some(1), Some(_)) => Ok(Err(names.take(100).collect())),
            _ => bail!(
                "`git merge-tree` failed. It needs git 2.38.\n\n{}",
                code_block(&String::from_utf8_lossy(&merge.stderr))
            ),
        }
    }
}
