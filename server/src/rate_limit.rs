//! The limit on how fast one token may call. Each node counts for itself.

use std::num::NonZeroU32;
use std::sync::Arc;

use baton_domain::ids::TokenId;
use baton_domain::{Code, Refusal};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

/// It is keyed by tokens that passed authentication, so made-up ones cannot fill it.
#[derive(Clone)]
pub struct RateLimit {
    per_second: u32,
    limiter: Option<Arc<DefaultKeyedRateLimiter<TokenId>>>,
}

impl RateLimit {
    /// A whole second's allowance may be spent at once. 0 is no limit.
    pub fn per_second(per_second: u32) -> Self {
        let limiter = NonZeroU32::new(per_second).map(|rate| Arc::new(RateLimiter::keyed(Quota::per_second(rate))));
        Self { per_second, limiter }
    }

    /// Returns when the token may make its next call.
    pub async fn wait_for(&self, token: TokenId) {
        if let Some(limiter) = &self.limiter {
            limiter.until_key_ready(&token).await;
        }
    }

    pub fn admit(&self, token: TokenId) -> Result<(), Refusal> {
        if self.limiter.as_ref().is_some_and(|limiter| limiter.check_key(&token).is_err()) {
            let detail = format!("A token may make {} requests a second. Wait, then try again.", self.per_second);
            return Err(Refusal::new(Code::RateLimited, detail));
        }
        Ok(())
    }
}
