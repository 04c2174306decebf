//! A workspace's settings for agents.

use serde::{Deserialize, Serialize};

use crate::members::Member;
use crate::{
    Refusal,
    audit::{Change, Field},
    ids::PrincipalRef,
    limits,
    members::Principal,
    patch::present,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Policy {
    pub all_paused: bool,
    /// Gets the decisions that have no other person. By default, the owner who joined first.
    pub coordinator: Option<Principal>,
    /// From dispatch to acknowledgement.
    pub ack_timeout_seconds: u32,
    /// From acknowledgement to the end.
    pub run_timeout_seconds: u32,
    /// Hops between agents on one ticket since a person last acted there, at which the loop breaker trips.
    pub ticket_loop_limit: u32,
    /// The same within ten minutes in any other channel.
    pub channel_loop_limit: u32,
    /// The same under one chain's root, wherever they happen.
    pub chain_loop_limit: u32,
    /// Runs in a day for an agent that works under a budget and does not report their cost.
    pub unreported_run_cap: u32,
    /// For deadlines that name none, like `Europe/Paris`.
    pub time_zone: String,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            all_paused: false,
            coordinator: None,
            ack_timeout_seconds: 30,
            run_timeout_seconds: 30 * 60,
            ticket_loop_limit: 10,
            channel_loop_limit: 10,
            chain_loop_limit: 100,
            unreported_run_cap: 50,
            time_zone: "UTC".into(),
        }
    }
}

impl Policy {
    pub fn set_coordinator(&mut self, member: Option<&Member>) -> Result<(), Refusal> {
        if member.is_some_and(|member| !member.can_decide()) {
            return Err(Refusal::invalid("The coordinator is a person with at least the member role."));
        }
        self.coordinator = member.map(Member::principal);
        Ok(())
    }
    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        [
            Change::between(Field::Coordinator, &self.coordinator, &after.coordinator),
            Change::between(Field::AckTimeout, &self.ack_timeout_seconds, &after.ack_timeout_seconds),
            Change::between(Field::RunTimeout, &self.run_timeout_seconds, &after.run_timeout_seconds),
            Change::between(Field::TicketLoopLimit, &self.ticket_loop_limit, &after.ticket_loop_limit),
            Change::between(Field::ChannelLoopLimit, &self.channel_loop_limit, &after.channel_loop_limit),
            Change::between(Field::ChainLoopLimit, &self.chain_loop_limit, &after.chain_loop_limit),
            Change::between(Field::UnreportedRunCap, &self.unreported_run_cap, &after.unreported_run_cap),
            Change::between(Field::TimeZone, &self.time_zone, &after.time_zone),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// The settings to change. One that is left out stays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct EditPolicy {
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub coordinator: Option<Option<PrincipalRef>>,
    pub ack_timeout_seconds: Option<u32>,
    pub run_timeout_seconds: Option<u32>,
    pub ticket_loop_limit: Option<u32>,
    pub channel_loop_limit: Option<u32>,
    pub chain_loop_limit: Option<u32>,
    pub unreported_run_cap: Option<u32>,
    pub time_zone: Option<String>,
}

impl EditPolicy {
    /// Checks and sets all but the coordinator and the time zone, which need looking up.
    pub fn apply_values(&self, policy: &mut Policy) -> Result<(), Refusal> {
        for (name, asked, setting) in [
            ("ack_timeout_seconds", self.ack_timeout_seconds, &mut policy.ack_timeout_seconds),
            ("run_timeout_seconds", self.run_timeout_seconds, &mut policy.run_timeout_seconds),
        ] {
            *setting = limits::time_limit(name, asked)?.unwrap_or(*setting);
        }
        for (name, asked, setting) in [
            ("ticket_loop_limit", self.ticket_loop_limit, &mut policy.ticket_loop_limit),
            ("channel_loop_limit", self.channel_loop_limit, &mut policy.channel_loop_limit),
            ("chain_loop_limit", self.chain_loop_limit, &mut policy.chain_loop_limit),
            ("unreported_run_cap", self.unreported_run_cap, &mut policy.unreported_run_cap),
        ] {
            *setting = limits::count(name, asked.unwrap_or(*setting))?;
        }
        Ok(())
    }
}
