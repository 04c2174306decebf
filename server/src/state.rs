//! What every route of a running server shares.

use baton_domain::ids::UserId;
use baton_workflow::{Baton, Error, random_secret};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

use crate::artifacts::Store;
use crate::metrics::Metrics;
use crate::oidc::Provider;
use crate::rate_limit::RateLimit;
use crate::signing::Signer;
use crate::sync::Syncer;

#[derive(Clone)]
pub struct AppState {
    pub baton: Baton,
    /// Where people reach this server, which differs from where it listens when it is behind a proxy.
    pub public_url: Url,
    pub public_url_is_given: bool,
    pub artifacts: Store,
    pub signer: Signer,
    pub syncer: Syncer,
    pub entry: Entry,
    pub provider: Option<Provider>,
    pub rate_limit: RateLimit,
    pub metrics: Metrics,
    /// Cancelled when the server stops. Whatever outlives a request must end with it.
    pub shutdown: CancellationToken,
    /// What outlives a request, and needs the database until it has ended.
    pub tasks: TaskTracker,
}

/// How the first visitor gets in. It holds secrets, so it is not `Debug`.
#[derive(Clone)]
pub enum Entry {
    /// Accounts exist, and people sign in.
    Normal,
    /// The server is empty, and whoever has the secret makes the first account.
    SetUp { secret: String },
    /// The data is a throwaway demo, and whoever has the secret is signed in to it.
    Demo { secret: String, account: UserId, workspace: String },
}

impl Entry {
    /// The way into a server with this data: set-up while it is empty, and sign-in after that.
    pub async fn of(baton: &Baton) -> Result<Self, Error> {
        Ok(if baton.is_empty().await? {
            Self::SetUp { secret: baton.shared_secret("set-up").await? }
        } else {
            Self::Normal
        })
    }

    /// Fills `baton` with the demo, and gives the way into it.
    pub async fn demo(baton: &Baton) -> Result<Self, Error> {
        let (account, workspace) = baton.demo().await?;
        Ok(Self::Demo { secret: random_secret(), account: account.id, workspace: workspace.slug })
    }
}
