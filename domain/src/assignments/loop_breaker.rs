//! Stops agents that keep each other busy with no person involved.
//!
//! A hop is a dispatch, or an agent's mention of an agent. Hops count in their channel and under their chain's root,
//! until a person acts there.

use jiff::SignedDuration;

use crate::{Code, Refusal, agents::Policy, channels::ChannelTag};

/// One of the two counts that a hop adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopBreaker {
    /// The count at which it trips.
    pub limit: u32,
    /// How long a hop counts, if not for ever.
    pub window: Option<SignedDuration>,
}

impl LoopBreaker {
    pub fn of_channel(channel: &ChannelTag, policy: &Policy) -> Self {
        match channel.ticket_id {
            Some(_) => Self { limit: policy.ticket_loop_limit, window: None },
            None => Self { limit: policy.channel_loop_limit, window: Some(SignedDuration::from_mins(10)) },
        }
    }

    pub fn of_chain(policy: &Policy) -> Self {
        Self { limit: policy.chain_loop_limit, window: None }
    }

    pub fn refusal() -> Refusal {
        let detail = "The loop breaker has stopped work between agents here: too much has passed with no person involved. \
                      A person has been told, and work resumes when one acts. Do not retry.";
        Refusal::new(Code::LoopBreaker, detail)
    }
}
