//! An issue, a pull request or a comment, as the REST API or `gh` writes it. `gh` has only the fields it was asked for.

use baton_domain::import::ImportedComment;
use baton_domain::tickets::Status;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item {
    pub id: Value,
    pub number: Option<u64>,
    pub title: Option<String>,
    pub body: Option<String>,
    pub state: Option<String>,
    #[serde(alias = "stateReason")]
    state_reason: Option<String>,
    closed: Option<bool>,
    #[serde(alias = "author")]
    pub user: Option<Named>,
    pub assignees: Option<Vec<Named>>,
    pub assignee: Option<Named>,
    pub labels: Option<Vec<Named>>,
    pub milestone: Option<Named>,
    html_url: Option<String>,
    url: Option<String>,
    /// On a comment, its issue.
    pub issue_url: Option<String>,
    pub parent_issue_url: Option<String>,
    /// Absent on GitHub's issues, and null on Gitea's.
    pull_request: Option<IgnoredAny>,
    #[serde(alias = "createdAt")]
    pub created_at: Option<Timestamp>,
    #[serde(alias = "updatedAt")]
    pub updated_at: Option<Timestamp>,
    #[serde(alias = "closedAt")]
    pub closed_at: Option<Timestamp>,
    pub due_date: Option<String>,
    pub comments: Option<Comments>,
    /// What the search API, or a script, wraps its results in.
    #[serde(alias = "issues")]
    pub items: Option<Vec<Item>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Comments {
    Count(usize),
    All(Vec<Item>),
}

/// A user, a label or a milestone.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Named {
    Text(String),
    Fields { login: Option<String>, name: Option<String>, title: Option<String> },
}

impl Named {
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Text(name) => Some(name.clone()),
            Self::Fields { login, name, title } => {
                [login, name, title].into_iter().flatten().find(|it| !it.is_empty()).cloned()
            }
        }
    }
}

impl Item {
    /// In REST, `url` is the API's.
    pub fn page(&self) -> Option<&str> {
        self.html_url.as_deref().or(self.url.as_deref())
    }

    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
            || self.page().and_then(|url| url.rsplit('/').nth(1)).is_some_and(|kind| kind.starts_with("pull"))
    }

    /// With Baton's line endings.
    pub fn text(&self) -> String {
        self.body.as_deref().unwrap_or_default().replace("\r\n", "\n")
    }

    pub fn labels(&self) -> Vec<String> {
        self.labels.iter().flatten().filter_map(Named::name).collect()
    }

    /// Its status, and GitHub's word for it. Nothing if the file does not say.
    pub fn status(&self) -> Option<(Status, String)> {
        let closed = self.state.as_ref().map(|state| !state.eq_ignore_ascii_case("open"));
        let reason = self.state_reason.as_deref().unwrap_or_default().to_ascii_lowercase();
        // `gh` has written the first day of the year 1 for an issue that is open.
        Some(match closed.or(self.closed).or(self.closed_at.map(|at| at > Timestamp::UNIX_EPOCH))? {
            false => (Status::Open, "open".to_owned()),
            true if matches!(reason.as_str(), "not_planned" | "duplicate") => (Status::Cancelled, reason),
            true => (Status::Done, "closed".to_owned()),
        })
    }

    /// `gh` has no number for a comment but in its link.
    pub fn comment(&self, content: String) -> ImportedComment {
        let in_link = || Some(self.page()?.rsplit_once("#issuecomment-")?.1.to_owned());
        let id =
            self.id.as_u64().map(|id| id.to_string()).or_else(in_link).or_else(|| self.id.as_str().map(str::to_owned));
        ImportedComment {
            external_id: id.unwrap_or_default(),
            author: self.user.as_ref().and_then(Named::name),
            content,
            kind: None,
            created_at: self.created_at,
            edited_at: self.updated_at.filter(|_| self.updated_at > self.created_at),
        }
    }
}

/// `owner/repo#12`, from the address of an issue's page or of its place in the API.
pub fn key_in(url: &str) -> Option<String> {
    match url.split('#').next()?.rsplit('/').take(4).collect::<Vec<_>>()[..] {
        [number, "issues", repository, owner] => Some(format!("{owner}/{repository}#{number}").to_ascii_lowercase()),
        _ => None,
    }
}
