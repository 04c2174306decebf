//! Who a browser is signed in as.

use axum::http::request::Parts;
use baton_domain::ids::{PrincipalId, UserId};
use baton_domain::members::{Account, Actor, Identity};
use baton_domain::{Code, Refusal};
use baton_workflow::Baton;
use jiff::{SignedDuration, Timestamp};
use leptos::prelude::with_context;
use serde::{Deserialize, Serialize};
use std::net::IpAddr;
use tower_sessions::cookie::time::OffsetDateTime;
use tower_sessions::{Expiry, Session};

use super::{Host, Visit, abandoned, fault};
use crate::Failure;

const KEY: &str = "account";
/// An account, and the provider's identity that becomes a way into it when this browser has signed in to it.
const UNPROVEN: &str = "unproven";
/// How long the provider's word holds where passwords are off, and so how long someone who has left keeps a browser.
const VOUCHED: SignedDuration = SignedDuration::from_hours(24);

/// Where a request comes from, if that is known.
#[derive(Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

#[derive(Serialize, Deserialize)]
struct SignedIn {
    account: UserId,
    epoch: i64,
    /// Set where passwords are off.
    until: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Unproven {
    account: UserId,
    identity: Identity,
    vouched_at: Timestamp,
}

/// The browser behind a request.
pub struct Visitor {
    pub host: Host,
    session: Session,
    address: Option<IpAddr>,
    visit: Option<Visit>,
}

/// The first line of every server function that works in a workspace.
pub async fn enter(slug: &str) -> Result<(Baton, Actor), Failure> {
    let visitor = Visitor::current()?;
    let actor = visitor.actor(slug).await?;
    Ok((visitor.host.baton, actor))
}

/// As [`enter`], for a page that guests do not have.
pub async fn enter_beyond_projects(slug: &str) -> Result<(Baton, Actor), Failure> {
    let (baton, actor) = enter(slug).await?;
    match actor.role.sees_beyond_projects() {
        true => Ok((baton, actor)),
        false => Err(Refusal::new(Code::NotFound, "A guest has no such page.").into()),
    }
}

/// As [`enter`], to write for a page that was made for `author`. Someone else may have signed in since, in another tab.
pub async fn enter_as(slug: &str, author: Option<PrincipalId>) -> Result<(Baton, Actor), Failure> {
    let (baton, actor) = enter(slug).await?;
    if author.is_some_and(|author| actor.id() != Some(author)) {
        let detail = format!("Nothing was saved: this browser is now signed in as {}. Reload the page.", actor.name());
        return Err(Refusal::forbidden(detail).into());
    }
    Ok((baton, actor))
}

impl Visitor {
    pub fn new(host: Host, request: &Parts) -> Result<Self, Failure> {
        let session = request.extensions.get().cloned().ok_or_else(|| fault("the session layer is missing"))?;
        let address = request.extensions.get().map(|&ClientAddress(address)| address);
        Ok(Self { host, session, address, visit: request.extensions.get().cloned() })
    }

    pub(crate) fn current() -> Result<Self, Failure> {
        let host = Host::current()?;
        with_context(|request: &Parts| Self::new(host, request)).ok_or_else(abandoned)?
    }

    async fn record(&self) -> Result<Option<SignedIn>, Failure> {
        let record: Option<SignedIn> = self.session.get(KEY).await.map_err(fault)?;
        Ok(record.filter(|it| self.host.has_passwords || it.until > Some(self.host.baton.now())))
    }

    /// The account, unless its password has changed since this browser signed in.
    pub async fn signed_in(&self) -> Result<Option<Account>, Failure> {
        let Some(SignedIn { account, epoch, .. }) = self.record().await? else { return Ok(None) };
        Ok(self.host.baton.account(account).await?.filter(|account| account.session_epoch == epoch))
    }

    pub async fn account(&self) -> Result<Account, Failure> {
        self.signed_in().await?.ok_or_else(|| Refusal::new(Code::Unauthenticated, "Sign in to continue.").into())
    }

    pub async fn actor(&self, slug: &str) -> Result<Actor, Failure> {
        Ok(self.actor_among_all(slug).await?.0)
    }

    /// The visitor in this workspace, and in each of theirs.
    pub(crate) async fn actor_among_all(&self, slug: &str) -> Result<(Actor, Vec<Actor>), Failure> {
        let look_up = || async {
            match self.record().await? {
                Some(SignedIn { account, epoch, .. }) => Ok(self.host.baton.actors_for_session(account, epoch).await?),
                None => Ok::<_, Failure>(Vec::new()),
            }
        };
        let all = match &self.visit {
            Some(visit) => visit.actors.get_or_try_init(look_up).await?.clone(),
            None => look_up().await?,
        };
        match all.iter().find(|actor| actor.workspace.slug == slug).cloned() {
            Some(actor) => Ok((actor, all)),
            None => self.account().await.and(Err(Refusal::not_found("workspace", slug).into())),
        }
    }

    /// For someone who has shown the account's password. Where those are off, that only proves an account to be theirs
    /// whom the provider has just vouched for.
    pub async fn sign_in(&self, account: &Account) -> Result<(), Failure> {
        let Some(unproven) = self.awaited_proof().await?.filter(|it| it.account == account.id) else {
            self.host.check_has_passwords()?;
            return self.admit(account).await;
        };
        self.host.baton.sign_in_as(&unproven.identity, None, Some(account.id)).await?;
        self.begin(account, unproven.vouched_at).await
    }

    /// For someone whom the provider, or the operator's own link, vouches for.
    pub async fn admit(&self, account: &Account) -> Result<(), Failure> {
        self.begin(account, self.host.baton.now()).await
    }

    /// Under a new session id, so that one planted beforehand is worthless.
    async fn begin(&self, account: &Account, vouched_at: Timestamp) -> Result<(), Failure> {
        self.session.remove_value(UNPROVEN).await.map_err(fault)?;
        self.session.cycle_id().await.map_err(fault)?;
        let until = (!self.host.has_passwords).then(|| vouched_at + VOUCHED);
        if let Some(until) = until {
            // An open page's stream ends with the stored session.
            let end = OffsetDateTime::from_unix_timestamp(until.as_second()).map_err(fault)?;
            self.session.set_expiry(Some(Expiry::AtDateTime(end)));
        }
        let record = SignedIn { account: account.id, epoch: account.session_epoch, until };
        self.session.insert(KEY, record).await.map_err(fault)
    }

    /// Links the identity to the account when this browser next signs in to that.
    pub async fn await_proof(&self, account: &Account, identity: Identity) -> Result<(), Failure> {
        let unproven = Unproven { account: account.id, identity, vouched_at: self.host.baton.now() };
        self.session.insert(UNPROVEN, unproven).await.map_err(fault)
    }

    async fn awaited_proof(&self) -> Result<Option<Unproven>, Failure> {
        let unproven: Option<Unproven> = self.session.get(UNPROVEN).await.map_err(fault)?;
        Ok(unproven.filter(|it| it.vouched_at + VOUCHED > self.host.baton.now()))
    }

    /// The address of the account that a provider's identity waits to be linked to.
    pub(crate) async fn unproven(&self) -> Result<Option<String>, Failure> {
        Ok(self.awaited_proof().await?.and_then(|it| it.identity.email))
    }

    /// Returns once this browser has signed out, or in again.
    pub fn signed_out(&self) -> impl Future<Output = ()> + use<> {
        let (baton, id) = (self.host.baton.clone(), self.session.id().map(|id| id.to_string()));
        async move { baton.session_ended(&id.unwrap_or_default()).await }
    }

    pub(crate) async fn sign_out(&self) -> Result<(), Failure> {
        self.session.flush().await.map_err(fault)
    }

    /// Counts a request for a mail with a link, and refuses if there have been many to that address or from this one.
    pub(crate) fn slow_mail_to(&self, email: &str) -> Result<(), Failure> {
        let refusal =
            |seconds| Refusal::new(Code::RateLimited, format!("Many mails were asked for. Try again in {seconds} s."));
        Ok(self.host.mail_throttle.admit(email, self.address, self.host.baton.now()).map_err(refusal)?)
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
