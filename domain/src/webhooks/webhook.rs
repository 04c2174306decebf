//! A subscription, and the commands on it.

use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    audit::{Event, EventKind},
    ids::WebhookId,
    limits,
    members::{Secret, Via},
};

pub const MOST_WEBHOOKS: usize = 50;

vocabulary! {
    #[derive(Default)]
    pub enum WebhookFormat("format") {
        /// The event, for a program.
        #[default]
        Json = "json" | "standard",
        /// A line for people, in the form of Slack's incoming webhooks.
        Slack = "slack",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Webhook {
    pub id: WebhookId,
    #[serde(default = "crate::versions::first")]
    pub version: i64,
    pub name: String,
    /// The rest of the address is never shown, since it is often a credential.
    pub host: String,
    pub format: WebhookFormat,
    /// With none, only pipelines call it.
    pub kinds: Vec<EventKind>,
    pub enabled: bool,
}

impl Webhook {
    pub fn wants(&self, event: &Event) -> bool {
        // Nobody reads the thousands of lines of an import.
        self.kinds.contains(&event.kind) && (self.format, event.via) != (WebhookFormat::Slack, Via::Import)
    }

    pub fn check_enabled(&self) -> Result<(), Refusal> {
        match self.enabled {
            true => Ok(()),
            false => Err(Refusal::invalid(format!("The webhook {} is off. Turn it on first.", self.name))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct KeyedWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// What deliveries are signed with. Shown once: a repeat under the same idempotency key leaves it out.
    pub secret: Option<crate::members::NewSecret>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateWebhook {
    pub url: Secret,
    /// The address's host by default.
    pub name: Option<String>,
    pub format: Option<WebhookFormat>,
    /// Required for `json`. For `slack` the default is `DecisionRequested`: escalations, approvals and all else that
    /// waits for a person.
    pub kinds: Option<Vec<EventKind>>,
}

impl CreateWebhook {
    /// The webhook, and its checked address.
    pub fn webhook(self, id: WebhookId) -> Result<(Webhook, Secret), Refusal> {
        let Self { url, name, format, kinds } = self;
        let kinds = kinds.or((format == Some(WebhookFormat::Slack)).then(|| vec![EventKind::DecisionRequested]));
        let kinds = kinds.ok_or_else(|| Refusal::invalid("Give `kinds`: the kinds of event to send."))?;
        let (url, host) = read_address(&url)?;
        let name = name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| format!("{host:.100}"));
        let format = format.unwrap_or_default();
        let mut webhook =
            Webhook { id, version: 1, name: String::new(), host, format, kinds: Vec::new(), enabled: true };
        WebhookPatch { name: Some(name), kinds: Some(kinds), ..WebhookPatch::default() }.apply(&mut webhook)?;
        Ok((webhook, url))
    }
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct WebhookPatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    pub url: Option<Secret>,
    pub name: Option<String>,
    pub format: Option<WebhookFormat>,
    pub kinds: Option<Vec<EventKind>>,
    /// Turning it off fails the deliveries that wait. What happens while it is off is not sent.
    pub enabled: Option<bool>,
}

impl WebhookPatch {
    /// Returns the new address, if there is one.
    pub fn apply(self, webhook: &mut Webhook) -> Result<Option<Secret>, Refusal> {
        if let Some(name) = &self.name {
            webhook.name = limits::line("name", name, limits::NAME_CHARS)?;
        }
        if let Some(kinds) = self.kinds {
            webhook.kinds = EventKind::ALL.iter().copied().filter(|kind| kinds.contains(kind)).collect();
        }
        webhook.format = self.format.unwrap_or(webhook.format);
        webhook.enabled = self.enabled.unwrap_or(webhook.enabled);
        let Some((url, host)) = self.url.as_ref().map(read_address).transpose()? else { return Ok(None) };
        webhook.host = host;
        Ok(Some(url))
    }
}

/// The address, and its host and port.
fn read_address(Secret(url): &Secret) -> Result<(Secret, String), Refusal> {
    let url = limits::web_address("address", url)?;
    let authority = url.split(['/', '\\', '?', '#']).nth(2).unwrap_or_default();
    let host = authority.rsplit('@').next().filter(|host| !host.is_empty() && !host.starts_with(':'));
    let host = host.ok_or_else(|| Refusal::invalid("The address has no host."))?.to_owned();
    Ok((Secret(url), host))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditWebhook {
    pub webhook: WebhookId,
    pub patch: WebhookPatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteWebhook {
    pub webhook: WebhookId,
}

/// The old secret signs beside the new one for a day, so that a receiver can change over without missing a delivery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RotateWebhookSecret {
    pub webhook: WebhookId,
}

/// Sends it a `WebhookPinged` event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PingWebhook {
    pub webhook: WebhookId,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_host_of_an_address_is_shown() {
        let host = |url: &str| read_address(&Secret(url.into())).map(|(_, host)| host).ok();
        assert_eq!(host("https://me:secret@example.com:8/a/secret").as_deref(), Some("example.com:8"));
        assert_eq!(host("http://example.com?secret").as_deref(), Some("example.com"));
        assert_eq!([host("https:///path"), host("ftp://example.com")], [None, None]);
    }
}
