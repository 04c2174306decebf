//! GitHub's REST API for pull requests, and the places where Gitea's differs.

use std::time::Duration;

use async_trait::async_trait;
use baton_domain::coding::{Branch, Checks, PullState, RemotePullRequest, check_commit};
use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Forge;
use super::api::LATEST_CHANGE_FIRST;
use super::item::Named;
use crate::remote::{Batch, PullRequests, RemoteError, Result};

const MOST_PAGES: usize = 50;
/// Gitea will not merge while it works out whether it can, which it does after each push to either branch.
const SETTLING: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(6)];

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    title: String,
    body: Option<String>,
    state: String,
    #[serde(default)]
    draft: bool,
    head: End,
    base: End,
    user: Option<Named>,
    /// GitHub's.
    author_association: Option<String>,
    updated_at: Timestamp,
    merged_at: Option<Timestamp>,
    closed_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct End {
    r#ref: String,
    /// Gitea keeps a branch's name here when it is deleted.
    label: Option<String>,
    sha: String,
    repo: Option<Repository>,
}

#[derive(Deserialize, PartialEq)]
struct Repository {
    id: u64,
    default_branch: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MergeStyles {
    /// Gitea's.
    default_merge_style: Option<String>,
    allow_merge_commit: Option<bool>,
    allow_squash_merge: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CombinedStatus {
    state: String,
    /// With none, the state is `pending`.
    total_count: u64,
}

#[derive(Default, Deserialize)]
struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
struct CheckRun {
    conclusion: Option<String>,
}

fn verdict(word: Option<&str>) -> Checks {
    match word {
        None | Some("pending") => Checks::Pending,
        Some("success" | "neutral" | "skipped") => Checks::Passing,
        Some(_) => Checks::Failing,
    }
}

impl Forge {
    /// For what a token may lack the permission to read.
    async fn read_or_default<T: DeserializeOwned + Default>(&self, path: &str, query: Option<&str>) -> Result<T> {
        let mut url = self.url(path);
        url.set_query(query);
        match self.get(url).await {
            Err(RemoteError::Refused(_)) => Ok(T::default()),
            answer => answer?.json(),
        }
    }

    /// Gitea does not say what an author is to the repository, but lists those who can be assigned, as writers can.
    async fn is_by_outsider(&self, pull: &Pull) -> Result<bool> {
        if !self.is_gitea() {
            return Ok(!matches!(pull.author_association.as_deref(), Some("OWNER" | "MEMBER" | "COLLABORATOR")));
        }
        let ask = || async {
            let writers: Vec<Named> = self.read_or_default("/assignees", None).await?;
            Result::<_>::Ok(writers.iter().filter_map(Named::name).collect())
        };
        let writers = self.writers.get_or_try_init(ask).await?;
        Ok(pull.user.as_ref().and_then(Named::name).is_none_or(|author| !writers.contains(&author)))
    }

    async fn pull_request(&self, pull: Pull) -> Result<RemotePullRequest> {
        Ok(RemotePullRequest {
            is_outsiders: self.is_by_outsider(&pull).await?,
            is_into_default_branch: pull.base.repo.as_ref().is_some_and(|it| it.default_branch == pull.base.r#ref),
            is_from_fork: pull.head.repo != pull.base.repo,
            state: match pull.state.as_str() {
                _ if pull.merged_at.is_some() => PullState::Merged,
                "open" if pull.draft => PullState::Draft,
                "open" => PullState::Open,
                _ => PullState::Closed,
            },
            url: pull.html_url,
            number: pull.number,
            title: pull.title,
            body: pull.body.unwrap_or_default(),
            branch: pull.head.label.filter(|_| self.is_gitea()).unwrap_or(pull.head.r#ref),
            commit: pull.head.sha,
            checks: None,
            updated_at: pull.updated_at,
            ended_at: pull.merged_at.or(pull.closed_at),
        })
    }
}

#[async_trait]
impl PullRequests for Forge {
    async fn changed(&self, since: Option<Timestamp>) -> Result<Vec<RemotePullRequest>> {
        let mut query = vec![("state", if since.is_some() { "all" } else { "open" })];
        query.extend(self.is_gitea().then_some(("sort", "recentupdate")));
        let (mut found, mut page) = (Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let Batch { items, next, .. } =
                self.list::<Pull>("/pulls", &query, LATEST_CHANGE_FIRST, None, page).await?;
            page = next.filter(|_| items.iter().all(|pull| Some(pull.updated_at) >= since));
            for pull in items.into_iter().filter(|pull| Some(pull.updated_at) >= since) {
                found.push(self.pull_request(pull).await?);
            }
            if page.is_none() {
                break;
            }
        }
        Ok(found)
    }

    async fn numbered(&self, number: u64) -> Result<RemotePullRequest> {
        let pull = self.get(self.url(&format!("/pulls/{number}"))).await?.json()?;
        self.pull_request(pull).await
    }

    async fn checks(&self, commit: &str) -> Result<Option<Checks>> {
        if check_commit(commit).is_err() {
            return Ok(None);
        }
        let status: CombinedStatus = self.read_or_default(&format!("/commits/{commit}/status"), None).await?;
        let runs: CheckRuns = match self.is_gitea() {
            true => CheckRuns::default(),
            false => self.read_or_default(&format!("/commits/{commit}/check-runs"), Some("per_page=100")).await?,
        };
        let runs = runs.check_runs.iter().map(|run| verdict(run.conclusion.as_deref()));
        Ok(runs.chain((status.total_count > 0).then(|| verdict(Some(&status.state)))).max())
    }

    async fn open(&self, branch: &Branch, title: &str, body: &str) -> Result<RemotePullRequest> {
        let new = json!({ "head": branch.name, "base": branch.base, "title": title, "body": body });
        let pull = self.write(Method::POST, "/pulls", new).await?.json()?;
        self.pull_request(pull).await
    }

    async fn merge(&self, number: u64, commit: &str) -> Result<()> {
        let styles: MergeStyles = self.read_or_default("", None).await?;
        let (method, order) = match styles {
            MergeStyles { default_merge_style, .. } if self.is_gitea() => (
                Method::POST,
                json!({ "Do": default_merge_style.as_deref().unwrap_or("merge"), "head_commit_id": commit }),
            ),
            MergeStyles { allow_merge_commit: Some(false), allow_squash_merge, .. } => {
                let style = if allow_squash_merge == Some(true) { "squash" } else { "rebase" };
                (Method::PUT, json!({ "merge_method": style, "sha": commit }))
            }
            _ => (Method::PUT, json!({ "merge_method": "merge", "sha": commit })),
        };
        let (path, mut pauses) = (format!("/pulls/{number}/merge"), SETTLING.into_iter());
        loop {
            match (self.write(method.clone(), &path, order.clone()).await, pauses.next()) {
                (Err(RemoteError::Refused(why)), pause) if why.contains("try again later") => match pause {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => {
                        return Err(RemoteError::Refused(
                            "Gitea cannot merge it as it is. It may conflict with its base.".into(),
                        ));
                    }
                },
                (answer, _) => return answer.map(drop),
            }
        }
    }
}
