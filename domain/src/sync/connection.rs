//! What ties a workspace to a repository or a team, and when it is next synced.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Provider;
use crate::{Refusal, ids::ConnectionId, limits, members::Secret};

pub const POLL: SignedDuration = SignedDuration::from_mins(1);
/// Edits that come this close together are pushed together.
pub const PUSH_DELAY: SignedDuration = SignedDuration::from_secs(2);
/// A list of changes says nothing of what was deleted or moved, so everything is listed this often.
pub const SWEEP: SignedDuration = SignedDuration::from_hours(24);
pub const MOST_CONNECTIONS: usize = 50;

/// The wait after so many failed runs in a row: a minute, doubling up to about an hour.
pub fn backoff(failures: i64) -> SignedDuration {
    SignedDuration::from_mins(1 << (failures - 1).clamp(0, 6))
}

/// It never holds a credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Connection {
    pub id: ConnectionId,
    pub provider: Provider,
    pub base_url: String,
    /// `owner/repo`, or a team's key.
    pub target: String,
    /// Nothing is pushed, and the mirror fields are locked.
    pub read_only: bool,
    /// False if it serves only pull requests.
    #[serde(default = "yes")]
    pub sync_issues: bool,
    /// Whether approving a change in Baton merges its pull request.
    #[serde(default)]
    pub merges: bool,
    pub has_webhook_secret: bool,
    pub last_run_at: Option<Timestamp>,
    /// Why the last run failed, if it did.
    pub last_error: Option<String>,
}

const fn yes() -> bool {
    true
}

impl Connection {
    pub fn name(&self) -> String {
        format!("{} {}", self.provider.label(), self.target)
    }

    pub fn check_writable(&self) -> Result<(), Refusal> {
        let obstacle = match self {
            Self { read_only: true, .. } => "is read-only",
            Self { sync_issues: false, .. } => "serves only pull requests",
            _ => return Ok(()),
        };
        Err(Refusal::forbidden(format!("The connection to {} {obstacle}.", self.name())))
    }

    /// Whether `host/owner/repo` has its target's name and, if so, whether it is on its host too.
    pub fn likeness(&self, repository: &str) -> Option<bool> {
        let host_in =
            |address: &str| address.split(['/', ':']).next().unwrap_or_default().trim_start_matches("api.").to_owned();
        let (own, repository) = (self.base_url.split_once("://")?.1.to_lowercase(), repository.to_lowercase());
        let site = repository.strip_suffix(&self.target)?.strip_suffix('/')?;
        (self.provider != Provider::Linear).then(|| host_in(site) == host_in(&own))
    }

    /// The one for a repository that a runner has pushed to. Over SSH a host can go by any name.
    pub fn serving<'a>(all: &'a [Self], repository: &str) -> Option<&'a Self> {
        all.iter().filter(|it| it.likeness(repository).is_some()).max_by_key(|it| it.likeness(repository))
    }

    fn checked(self) -> Result<Self, Refusal> {
        match self {
            Self { provider: Provider::Linear, .. } if !self.sync_issues || self.merges => {
                Err(Refusal::invalid("Linear has no pull requests. Its connection syncs issues, and merges nothing."))
            }
            Self { read_only: true, merges: true, .. } => Err(Refusal::invalid("A read-only connection cannot merge.")),
            _ => Ok(self),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateConnection {
    pub provider: Provider,
    /// For GitHub Enterprise, `https://HOST/api/v3`. For Gitea or Forgejo, the site's address.
    pub base_url: Option<String>,
    /// `owner/repo`, or a team's key.
    pub target: String,
    /// It can be left out if the server's environment seeded one for this provider.
    pub token: Option<Secret>,
    pub webhook_secret: Option<Secret>,
    #[serde(default)]
    pub read_only: bool,
    /// True by default. False serves only pull requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sync_issues: Option<bool>,
    /// Whether approving a change in Baton merges its pull request. False by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merges: Option<bool>,
}

impl CreateConnection {
    pub fn connection(&self, id: ConnectionId) -> Result<Connection, Refusal> {
        let Some(base_url) = self.base_url.as_deref().or(self.provider.usual_url()) else {
            return Err(Refusal::invalid("Give the address of the Gitea or Forgejo site, its base URL."));
        };
        Connection {
            id,
            provider: self.provider,
            base_url: check_base_url(base_url)?,
            target: check_target(self.provider, &self.target)?,
            read_only: self.read_only,
            sync_issues: self.sync_issues.unwrap_or(true),
            merges: self.merges.unwrap_or(false),
            has_webhook_secret: self.webhook_secret.is_some(),
            last_run_at: None,
            last_error: None,
        }
        .checked()
    }
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ConnectionPatch {
    /// A new address needs a `token` with it.
    pub base_url: Option<String>,
    pub token: Option<Secret>,
    pub webhook_secret: Option<Secret>,
    pub read_only: Option<bool>,
    pub sync_issues: Option<bool>,
    pub merges: Option<bool>,
}

impl ConnectionPatch {
    pub fn applied_to(&self, before: &Connection) -> Result<Connection, Refusal> {
        let base_url = self.base_url.as_deref().map_or_else(|| Ok(before.base_url.clone()), check_base_url)?;
        if base_url != before.base_url && self.token.is_none() {
            return Err(Refusal::invalid("A token is never sent to another address than its own. Give it again."));
        }
        let read_only = self.read_only.unwrap_or(before.read_only);
        let has_webhook_secret = before.has_webhook_secret || self.webhook_secret.is_some();
        let (sync_issues, merges) =
            (self.sync_issues.unwrap_or(before.sync_issues), self.merges.unwrap_or(before.merges));
        Connection { base_url, read_only, sync_issues, merges, has_webhook_secret, ..before.clone() }.checked()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditConnection {
    pub connection: ConnectionId,
    pub patch: ConnectionPatch,
}

/// Its tickets stay, with their external keys, by which a new connection adopts them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteConnection {
    pub connection: ConnectionId,
}

/// The credential without the white space that pasting adds.
pub fn check_credential(what: &str, Secret(text): &Secret) -> Result<Secret, Refusal> {
    let text = limits::line(what, text, limits::URL_CHARS)?;
    match text.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
        true => Ok(Secret(text)),
        false => Err(Refusal::invalid(format!("The {what} can hold only printable ASCII."))),
    }
}

fn check_base_url(url: &str) -> Result<String, Refusal> {
    let url = limits::web_address("address", url)?;
    // It is shown and recorded, so it must have no room for a credential.
    if url.contains(['@', '?', '#']) {
        return Err(Refusal::invalid("The address cannot hold a user, a password, a query or a fragment."));
    }
    Ok(url.trim_end_matches('/').to_owned())
}

fn check_target(provider: Provider, target: &str) -> Result<String, Refusal> {
    let target = limits::line("repository or team", target, 2 * limits::NAME_CHARS)?;
    let is_name = |name: &str| {
        !name.trim_matches('.').is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
    };
    match (provider, target.split_once('/')) {
        (Provider::Linear, None) if is_name(&target) => Ok(target.to_ascii_uppercase()),
        (Provider::Linear, _) => Err(Refusal::invalid("Give the Linear team's key, such as ENG.")),
        (_, Some((owner, repository))) if is_name(owner) && is_name(repository) => Ok(target.to_ascii_lowercase()),
        _ => Err(Refusal::invalid("Give the repository as owner/repo.")),
    }
}
