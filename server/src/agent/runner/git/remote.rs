//! Fetching from origin, and pushing to it.

use anyhow::{Context, Result, ensure};
use url::Url;

use super::Repository;
use crate::agent::secrets::Secrets;

pub const ORIGIN: &str = "origin";

/// `host/owner/repo`, without the credentials that an address may hold.
pub fn repository_in(address: &str) -> String {
    let place = match Url::parse(address) {
        Ok(url) if url.has_host() => format!("{}{}", url.host_str().unwrap_or_default(), url.path()),
        _ => address.rsplit('@').next().unwrap_or(address).replacen(':', "/", 1),
    };
    place.trim_end_matches('/').trim_end_matches(".git").to_owned()
}

impl Repository {
    /// Work that lands here can go on while origin is out of reach.
    pub(super) async fn fetch_base(&self) -> Result<()> {
        if self.origin.is_none() {
            return Ok(());
        }
        match self.fetch(&self.base).await {
            Err(cause) if self.pushes_to.is_none() => {
                tracing::warn!("{} may be out of date: {cause:#}", self.base);
                Ok(())
            }
            fetched => fetched.map(drop),
        }
    }

    /// Origin's copy of a ticket's branch, which someone else may have added to.
    pub(super) async fn fetch_if_pushed(&self, branch: &str) -> Result<Option<String>> {
        if self.pushes_to.is_none()
            || self.git.read(&["ls-remote", ORIGIN, &format!("refs/heads/{branch}")]).await?.is_empty()
        {
            return Ok(None);
        }
        self.fetch(branch).await.map(Some)
    }

    async fn fetch(&self, branch: &str) -> Result<String> {
        let (copy, _turn) = (format!("refs/remotes/{ORIGIN}/{branch}"), self.turn.lock().await);
        self.git
            .read(&["fetch", "--no-tags", "--no-write-fetch-head", ORIGIN, &format!("+refs/heads/{branch}:{copy}")])
            .await?;
        Ok(copy)
    }

    /// It is never forced. Nobody has reviewed it yet, and the review would show a secret masked.
    pub(super) async fn push(&self, fork: &str, commit: &str, branch: &str, secrets: &Secrets) -> Result<()> {
        let log = ["log", "--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--format=%B"];
        let history = self.git.read(&[&log[..], &[&format!("{fork}..{commit}")]].concat()).await?;
        ensure!(
            !history.lines().any(|line| !line.starts_with(['-', '@']) && secrets.is_surely_in(line)),
            "{branch} is not pushed, since a commit on it holds one of the runner's secrets. Take that out of its history."
        );
        let pushed = self.git.read(&["push", ORIGIN, &format!("{commit}:refs/heads/{branch}")]).await;
        pushed.map(drop).with_context(|| format!("The work is committed on {branch}, and could not be pushed"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_address_gives_the_repository_and_no_credential() {
        for address in [
            "https://ada:secret@git.example:8443/a/b.git",
            "git@git.example:a/b.git",
            "git.example:a/b",
            "ssh://git@git.example/a/b/",
        ] {
            assert_eq!(repository_in(address), "git.example/a/b");
        }
    }
}
