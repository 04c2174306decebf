//! Sends a webhook's delivery, signed as Standard Webhooks.

use baton_domain::members::Secret;
use baton_domain::webhooks::{ANSWER_TIME, Reception};
use jiff::Timestamp;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook};

use super::http::{retry_after, unanswered};
use super::{Gateway, RemoteError, Result};

impl Gateway {
    /// Each secret signs it. A redirect is not followed, and the answer's body is never read.
    pub async fn deliver(
        &self,
        url: &Secret,
        secrets: &[Secret],
        id: &str,
        now: Timestamp,
        body: String,
    ) -> Result<Reception> {
        let sign = |secret: &Secret| Webhook::new(&secret.0)?.sign(id, now.as_second(), body.as_bytes());
        let signatures: Result<Vec<_>, _> = secrets.iter().map(sign).collect();
        let signatures = signatures.map_err(|why| RemoteError::Stopped(format!("It could not be signed: {why}.")))?;
        let (client, url) = self.client_for(&url.0)?;
        let request = client
            .post(url)
            .timeout(ANSWER_TIME.unsigned_abs())
            .header("content-type", "application/json")
            .header(HEADER_WEBHOOK_ID, id)
            .header(HEADER_WEBHOOK_TIMESTAMP, now.as_second())
            .header(HEADER_WEBHOOK_SIGNATURE, signatures.join(" "));
        let answer = request.body(body).send().await.map_err(|error| unanswered("receiver", error))?;
        let retry_after = retry_after(answer.headers()).and_then(|wait| wait.seen_from(now));
        Ok(Reception { status: answer.status().as_u16(), retry_after })
    }
}
