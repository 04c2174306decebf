//! Checks a tracker's webhook. A delivery is only a cue to pull, so nothing else in it needs to be trusted.

use baton_domain::members::Secret;
use baton_domain::sync::Provider;
use jiff::Timestamp;
use reqwest::header::HeaderMap;
use ring::hmac;
use serde::Deserialize;

/// How far from now Linear's signed time may be.
const LINEAR_WINDOW_MS: u64 = 60_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Delivery {
    action: String,
    webhook_timestamp: i64,
}

impl Delivery {
    /// Nothing if it is forged or, where the time is signed, stale.
    pub fn verified(
        provider: Provider,
        secret: &Secret,
        headers: &HeaderMap,
        body: &str,
        now: Timestamp,
    ) -> Option<Self> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let signature = match provider {
            Provider::Linear => header("linear-signature")?,
            Provider::GitHub | Provider::Gitea => header("x-hub-signature-256")?.strip_prefix("sha256=")?,
        };
        let key = hmac::Key::new(hmac::HMAC_SHA256, secret.0.as_bytes());
        hmac::verify(&key, body.as_bytes(), &hex::decode(signature).ok()?).ok()?;
        // GitHub can be set to send a form, which is as good a cue.
        let delivery: Self = serde_json::from_str(body).unwrap_or_default();
        let is_fresh = delivery.webhook_timestamp.abs_diff(now.as_millisecond()) <= LINEAR_WINDOW_MS;
        (provider != Provider::Linear || is_fresh).then_some(delivery)
    }

    /// Whether something has gone, which a list of changes would not show.
    pub fn tells_of_removal(&self) -> bool {
        matches!(self.action.as_str(), "deleted" | "transferred" | "remove")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn githubs_own_example_verifies_and_no_other_body_does() {
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        let headers = HeaderMap::from_iter([("x-hub-signature-256".parse().unwrap(), signature.parse().unwrap())]);
        let secret = Secret("It's a Secret to Everybody".into());
        let verifies =
            |body| Delivery::verified(Provider::GitHub, &secret, &headers, body, Timestamp::UNIX_EPOCH).is_some();
        assert_eq!((verifies("Hello, World!"), verifies("Hello, World")), (true, false));
    }
}
