//! An agent that keeps failing, as one does when its quota is used up, rests while its fallback goes first.

use jiff::SignedDuration;

use super::{Assignment, AssignmentStatus, TimeLimits, Trigger};
use crate::agents::{Agent, Delivery, Policy};
use crate::delegation::Cleared;

const FAILURES_TO_REST: i64 = 2;
const FIRST_REST: SignedDuration = SignedDuration::from_mins(15);
const MOST_DOUBLINGS: i64 = 3;

/// How long an agent rests after this many failures in a row.
pub fn rest_after(failures: i64) -> Option<SignedDuration> {
    (failures >= FAILURES_TO_REST).then(|| FIRST_REST * (1 << (failures - FAILURES_TO_REST).min(MOST_DOUBLINGS)))
}

impl Agent {
    /// Whether work is better off with it than with an agent that rests.
    pub fn can_stand_in(&self, policy: &Policy) -> bool {
        self.rests_until.is_none()
            && !self.is_paused(policy)
            && (self.online || self.profile.delivery == Delivery::Pull)
    }
}

impl Assignment {
    /// Whether its end adds to its agent's failures in a row, or ends the row. Other ends say nothing of the agent.
    pub fn counts_as_failure(&self) -> Option<bool> {
        match self.status {
            _ if !self.is_an_agents() => None,
            AssignmentStatus::Completed => Some(false),
            AssignmentStatus::Failed if self.accepted_at.is_none() => None,
            _ => self.was_dropped().then_some(true),
        }
    }

    /// Work stays with an agent that was called on for what it is or what it knows.
    pub fn may_go_to(&self, stand_in: &Agent) -> bool {
        let is_personal = matches!(
            self.trigger,
            Trigger::Claim | Trigger::Mention | Trigger::Team | Trigger::FollowUp | Trigger::Rejection
        );
        !is_personal
            && self.stands_in_for.is_none()
            && self.earlier_attempts.iter().all(|it| it.agent_id != stand_in.id)
    }

    /// Gives it, before it is sent, to the agent that was cleared for it.
    pub fn divert(&mut self, Cleared { agent, chain, policy, .. }: Cleared) {
        self.stands_in_for = self.chain.agents.last().cloned();
        self.limits = TimeLimits::new(self.limits.overrides, &agent, &policy, self.trigger);
        (self.agent, self.agent_id, self.chain) = (agent.name, agent.id, chain);
    }
}
