//! Sends a webhook's delivery, signed as Standard Webhooks.

use baton_domain::members::Secret;
use baton_domain::webhooks::ANSWER_TIME;
use jiff::Timestamp;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook};

use super::http::unanswered;
use super::{Gateway, RemoteError, Result};

impl Gateway {
    /// Returns the receiver's status. A redirect is not followed, and the answer's body is never read.
    pub async fn deliver(&self, url: &Secret, secret: &Secret, id: &str, now: Timestamp, body: String) -> Result<u16> {
        let signature = Webhook::new(&secret.0).and_then(|key| key.sign(id, now.as_second(), body.as_bytes()));
        let signature = signature.map_err(|why| RemoteError::Stopped(format!("It could not be signed: {why}.")))?;
        let (client, url) = self.client_for(&url.0)?;
        let request = client
            .post(url)
            .timeout(ANSWER_TIME.unsigned_abs())
            .header("content-type", "application/json")
            .header(HEADER_WEBHOOK_ID, id)
            .header(HEADER_WEBHOOK_TIMESTAMP, now.as_second())
            .header(HEADER_WEBHOOK_SIGNATURE, signature);
        Ok(request.body(body).send().await.map_err(|error| unanswered("receiver", error))?.status().as_u16())
    }
}
