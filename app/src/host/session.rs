//! Who a browser is signed in as.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::request::Parts;
use baton_domain::ids::UserId;
use baton_domain::members::{Account, Actor, Via};
use baton_domain::{Code, Refusal};
use baton_workflow::Baton;
use leptos::prelude::with_context;
use serde::{Deserialize, Serialize};
use tower_sessions::Session;

use super::{Host, abandoned, fault};
use crate::Failure;

const KEY: &str = "account";

#[derive(Serialize, Deserialize)]
struct SignedIn {
    account: UserId,
    epoch: i64,
}

/// The browser behind a request.
pub struct Visitor {
    pub host: Host,
    session: Session,
    address: IpAddr,
}

/// The first line of every server function that works in a workspace.
pub async fn enter(slug: &str) -> Result<(Baton, Actor), Failure> {
    let visitor = Visitor::current()?;
    let actor = visitor.actor(slug).await?;
    Ok((visitor.host.baton, actor))
}

impl Visitor {
    pub fn new(host: Host, request: &Parts) -> Result<Self, Failure> {
        let session = request.extensions.get().cloned().ok_or_else(|| fault("the session layer is missing"))?;
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
        Ok(Self { host, session, address: peer.map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip()) })
    }

    pub(crate) fn current() -> Result<Self, Failure> {
        let host = Host::current()?;
        with_context(|request: &Parts| Self::new(host, request)).ok_or_else(abandoned)?
    }

    /// The account, unless its password has changed since this browser signed in.
    pub async fn signed_in(&self) -> Result<Option<Account>, Failure> {
        let Some(SignedIn { account, epoch }) = self.session.get(KEY).await.map_err(fault)? else { return Ok(None) };
        Ok(self.host.baton.account(account).await?.filter(|account| account.session_epoch == epoch))
    }

    pub async fn account(&self) -> Result<Account, Failure> {
        self.signed_in().await?.ok_or_else(|| Refusal::new(Code::Unauthenticated, "Sign in to continue.").into())
    }

    pub async fn actor(&self, slug: &str) -> Result<Actor, Failure> {
        Ok(self.host.baton.actor_for_user(self.account().await?.id, slug, Via::Page).await?)
    }

    /// Signs in under a new session id, so that one planted beforehand is worthless.
    pub async fn sign_in(&self, account: &Account) -> Result<(), Failure> {
        self.session.cycle_id().await.map_err(fault)?;
        self.session.insert(KEY, SignedIn { account: account.id, epoch: account.session_epoch }).await.map_err(fault)
    }

    pub(crate) async fn sign_out(&self) -> Result<(), Failure> {
        self.session.flush().await.map_err(fault)
    }

    /// Runs a check of an account's password, unless too many have failed lately.
    pub(crate) async fn throttled<T>(
        &self,
        email: &str,
        check: impl Future<Output = Result<T, baton_workflow::Error>>,
    ) -> Result<T, Failure> {
        let Host { throttle, baton, .. } = &self.host;
        throttle.admit(email, self.address, baton.now()).map_err(|seconds| {
            Refusal::new(Code::RateLimited, format!("Too many attempts have failed. Try again in {seconds} s."))
        })?;
        let passed = check.await?;
        throttle.forgive(email, self.address);
        Ok(passed)
    }
}
