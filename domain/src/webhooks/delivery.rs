//! One event's way to one webhook, and when it is tried again.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    audit::EventKind,
    ids::{DeliveryId, RunId, WebhookId},
};

/// How long a receiver has to answer.
pub const ANSWER_TIME: SignedDuration = SignedDuration::from_secs(10);
pub const DELIVERIES_KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);
/// How long a secret that was replaced still signs, beside the new one.
pub const ROTATION: SignedDuration = SignedDuration::from_hours(24);
/// A receiver cannot put its deliveries off for longer with one answer.
const LONGEST_HOLD: SignedDuration = SignedDuration::from_hours(24);
/// For a 429 that does not say how long.
const USUAL_HOLD: SignedDuration = SignedDuration::from_mins(1);
/// After this, a delivery whose sender has not reported is taken by another.
const CLAIM: SignedDuration = SignedDuration::from_secs(30);
/// Seconds from each failure to the next try: about two days in all.
const BACKOFF: [i64; 8] = [5, 60, 300, 1_800, 7_200, 18_000, 36_000, 86_400];
/// A pipeline's step gives up within minutes, so that its owner hears of it.
const RETRIES_OF_A_STEP: usize = 3;
const TRIES_LISTED: usize = 20;

vocabulary! {
    pub enum DeliveryStatus("status of a delivery") {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct WebhookDelivery {
    /// Sent as `webhook-id`, the same in every try.
    pub id: DeliveryId,
    pub webhook_id: WebhookId,
    /// The event's.
    pub seq: i64,
    pub kind: EventKind,
    pub status: DeliveryStatus,
    pub created_at: Timestamp,
    pub next_try_at: Option<Timestamp>,
    /// Failures since it was last asked for.
    pub failures: usize,
    /// The latest 20, oldest first.
    pub tries: Vec<Try>,
    /// The run that waits for it.
    pub run_id: Option<RunId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Try {
    pub at: Timestamp,
    /// Null if the receiver did not answer.
    pub http_status: Option<u16>,
    /// Why it did not.
    pub error: Option<String>,
}

/// What a receiver answered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reception {
    pub status: u16,
    pub retry_after: Option<SignedDuration>,
}

impl Reception {
    /// For how long it asks to be sent nothing.
    pub fn hold(self) -> Option<SignedDuration> {
        let asked = self.retry_after.filter(|_| self.status >= 400).or((self.status == 429).then_some(USUAL_HOLD));
        asked.map(|wait| wait.clamp(SignedDuration::ZERO, LONGEST_HOLD))
    }
}

impl Try {
    /// The receiver has asked for no more.
    pub fn is_gone(&self) -> bool {
        self.http_status == Some(410)
    }
}

impl std::fmt::Display for Try {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.http_status {
            Some(status) => write!(f, "The receiver answered {status}."),
            None => f.write_str(self.error.as_deref().unwrap_or_default()),
        }
    }
}

impl WebhookDelivery {
    pub fn new(id: DeliveryId, webhook_id: WebhookId, seq: i64, kind: EventKind, now: Timestamp) -> Self {
        let (status, next_try_at, tries) = (DeliveryStatus::Pending, Some(now), Vec::new());
        Self { id, webhook_id, seq, kind, status, created_at: now, next_try_at, failures: 0, tries, run_id: None }
    }

    pub fn claim(&mut self, now: Timestamp) {
        self.next_try_at = Some(now + CLAIM);
    }

    pub fn resend(&mut self, now: Timestamp) {
        (self.status, self.next_try_at, self.failures) = (DeliveryStatus::Pending, Some(now), 0);
    }

    /// Its receiver wants nothing before then.
    pub fn put_off(&mut self, until: Option<Timestamp>) {
        self.next_try_at = self.next_try_at.and(self.next_try_at.max(until));
    }

    pub fn give_up(&mut self) {
        (self.status, self.next_try_at) = (DeliveryStatus::Failed, None);
    }

    pub fn note(&mut self, tried: Try) {
        let retries = if self.run_id.is_some() { &BACKOFF[..RETRIES_OF_A_STEP] } else { &BACKOFF };
        match retries.get(self.failures) {
            _ if matches!(tried.http_status, Some(200..300)) => {
                (self.status, self.next_try_at) = (DeliveryStatus::Delivered, None);
            }
            // Another node's try has settled it.
            _ if self.status != DeliveryStatus::Pending => {}
            Some(&wait) if !tried.is_gone() => {
                (self.next_try_at, self.failures) =
                    (Some(tried.at + SignedDuration::from_secs(wait)), self.failures + 1);
            }
            _ => self.give_up(),
        }
        self.tries.push(tried);
        self.tries.drain(..self.tries.len().saturating_sub(TRIES_LISTED));
    }
}

/// Sends a delivery again at once, whatever became of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResendDelivery {
    pub delivery: DeliveryId,
}

/// Takes the webhook's next due delivery, which no other node then sends for a while.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimDelivery {
    pub webhook: WebhookId,
}

/// Records the receiver's answer, or why it gave none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettleDelivery {
    pub delivery: DeliveryId,
    pub answer: Result<Reception, String>,
}
