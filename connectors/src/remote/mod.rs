//! The way out: the one interface to other trackers' APIs, and webhooks' deliveries.

mod answers;
mod deliver;
mod guard;
mod http;
pub mod webhook;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use baton_domain::audit::Field;
use baton_domain::coding::{Branch, Checks, RemotePullRequest};
use baton_domain::members::Secret;
use baton_domain::sync::{Connection, Fate, Mirror, RemoteComment, RemoteName, RemoteTicket};
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

pub(crate) use self::http::{Answer, Http};

pub type Result<T, E = RemoteError> = std::result::Result<T, E>;

/// No message holds a credential.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RemoteError {
    #[error("The tracker's rate limit is used up. Sync goes on when it ends.")]
    RateLimited(Wait),
    /// This request is refused, though others may pass.
    #[error("{0}")]
    Refused(String),
    /// Nothing more can be done for now: the token is bad, or the tracker is not answering.
    #[error("{0}")]
    Stopped(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Wait {
    For(SignedDuration),
    Until(Timestamp),
    /// The tracker did not say.
    Unknown,
}

impl Wait {
    pub fn seen_from(self, now: Timestamp) -> Option<SignedDuration> {
        match self {
            Self::For(wait) => Some(wait),
            Self::Until(end) => Some(now.duration_until(end)),
            Self::Unknown => None,
        }
    }
}

/// Asked before every request, so that a new token counts at once.
#[async_trait]
pub trait Credential: Send + Sync {
    async fn token(&self) -> Result<Secret>;
}

/// A page, and what to ask for the next with.
pub struct Batch<T> {
    pub items: Vec<T>,
    pub next: Option<String>,
    /// How far it has got in time, counting what it leaves out. Each list says which time that is.
    pub reached: Option<Timestamp>,
}

pub enum Found {
    Here(Box<RemoteTicket>),
    Gone(Fate),
}

#[async_trait]
pub trait Tracker: Send + Sync {
    fn pull_requests(&self) -> Option<&dyn PullRequests> {
        None
    }

    /// Succeeds if the token can read the repository or the team.
    async fn check(&self) -> Result<()>;

    /// Those that changed at or after `since`. A page reaches its latest change, which on the first is from before the
    /// listing began.
    async fn tickets(&self, since: Option<Timestamp>, page: Option<String>) -> Result<Batch<RemoteTicket>>;

    /// If they come oldest first, a page reaches the making of its last.
    async fn comments(&self, since: Option<Timestamp>, page: Option<String>) -> Result<Batch<RemoteComment>>;

    async fn ticket(&self, id: &str, handle: &str) -> Result<Found>;

    /// With its title and description only. It carries `token` whenever it is listed.
    async fn create(&self, token: Uuid, mirror: &Mirror) -> Result<RemoteTicket>;

    /// Sets `fields` and no others.
    async fn update(&self, ticket: &RemoteName, mirror: &Mirror, fields: &[Field]) -> Result<RemoteTicket>;

    async fn comment(&self, ticket: &RemoteName, token: Uuid, content: &str) -> Result<()>;
}

/// A forge's. None that is given has its checks.
#[async_trait]
pub trait PullRequests: Send + Sync {
    /// Those that changed at or after `since` or, without it, all that are open.
    async fn changed(&self, since: Option<Timestamp>) -> Result<Vec<RemotePullRequest>>;

    async fn numbered(&self, number: u64) -> Result<RemotePullRequest>;

    /// The worst of a commit's, if it has any that the token may read.
    async fn checks(&self, commit: &str) -> Result<Option<Checks>>;

    async fn open(&self, branch: &Branch, title: &str, body: &str) -> Result<RemotePullRequest>;

    /// In the repository's own style. The forge refuses if its branch is at another commit.
    async fn merge(&self, number: u64, commit: &str) -> Result<()>;
}

/// The way out to addresses that users configure.
pub struct Gateway {
    allow_private: bool,
    /// Made on first use, since it needs the system's certificates, which a server without sync may lack.
    client: OnceLock<Result<reqwest::Client>>,
    answers: Arc<answers::Answers>,
}

impl Gateway {
    pub fn new(allow_private: bool) -> Self {
        Self { allow_private, client: OnceLock::new(), answers: Arc::new(answers::none()) }
    }

    fn client_for(&self, url: &str) -> Result<(reqwest::Client, url::Url)> {
        let url = url.parse().map_err(|why| RemoteError::Stopped(format!("The address is invalid: {why}.")))?;
        if !self.allow_private {
            guard::check_literal(&url)?;
        }
        Ok((self.client.get_or_init(|| http::client(self.allow_private)).clone()?, url))
    }

    pub(crate) fn http(&self, connection: &Connection, credential: Arc<dyn Credential>) -> Result<Http> {
        let (client, base) = self.client_for(&connection.base_url)?;
        let answers = self.answers.clone();
        Ok(Http { client, base, provider: connection.provider, credential, connection: connection.id, answers })
    }
}
