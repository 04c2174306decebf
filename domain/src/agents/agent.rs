//! An agent, and the commands that make and change one.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Policy;
use crate::assignments::Chain;
use crate::audit::{Change, Field};
use crate::delegation::Autonomy;
use crate::ids::{PrincipalId, PrincipalRef};
use crate::members::{Principal, PrincipalKind};
use crate::patch::present;
use crate::{Code, Refusal, limits};

/// Agents send a heartbeat every 30 seconds, so one that is silent for this long is gone.
pub const SILENCE: SignedDuration = SignedDuration::from_secs(90);

const MOST_GIVERS: usize = 100;

vocabulary! {
    #[derive(Default)]
    pub enum Delivery("delivery") {
        /// Baton sends it work over the bridge.
        #[default]
        Push = "push",
        /// It asks for work, which stays queued until it does.
        Pull = "pull",
    }
}

/// A principal as a taker of work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Agent {
    pub id: PrincipalId,
    #[serde(default = "crate::versions::first")]
    pub version: i64,
    pub name: String,
    /// `human` only for a person who claims a ticket.
    pub kind: PrincipalKind,
    #[serde(flatten)]
    pub profile: Profile,
    /// Whether it holds a bridge connection.
    pub online: bool,
    /// How many assignments its latest connection said that it takes at once.
    #[serde(default)]
    pub capacity: Option<i64>,
    /// True if its latest connection said that it answers no mentions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignores_mentions: bool,
    /// Set while it rests after failures in a row. Its fallback then goes first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rests_until: Option<Timestamp>,
    pub last_seen_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

/// What can be set on an agent. A limit that is absent is the workspace's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Profile {
    pub description: String,
    pub capabilities: Vec<String>,
    pub delivery: Delivery,
    pub autonomy: Autonomy,
    /// The hard stop on what it, and all that it delegates, may spend in a month.
    pub budget_cents: Option<i64>,
    /// Gets the work that this agent fails or drops.
    pub fallback_agent: Option<Principal>,
    /// The only people who may give it work, themselves or through agents and pipelines. With none, anyone may.
    pub takes_work_from: Vec<Principal>,
    /// How many assignments it has at once. Others wait in its queue.
    pub max_parallel: Option<u32>,
    pub ack_timeout_seconds: Option<u32>,
    pub run_timeout_seconds: Option<u32>,
    /// Whether each update restarts the run limit. By default it does for a `pull` agent.
    pub renew_on_progress: Option<bool>,
    pub paused: bool,
}

impl Agent {
    pub fn principal(&self) -> Principal {
        Principal { id: self.id, name: self.name.clone(), kind: self.kind }
    }

    pub fn is_paused(&self, policy: &Policy) -> bool {
        self.kind == PrincipalKind::Agent && (self.profile.paused || policy.all_paused)
    }

    /// What someone who is about to give it work should know, in a few words.
    pub fn availability(&self, policy: &Policy, giver: Option<&Principal>) -> &'static str {
        match self.profile.delivery {
            _ if self.is_paused(policy) => "paused",
            _ if self.check_takes_work_from(giver).is_err() => "takes no work from you",
            _ if self.rests_until.is_some() => "resting, so its fallback goes first",
            _ if self.online => "online",
            Delivery::Pull => "fetches its work",
            Delivery::Push => "offline",
        }
    }

    /// A paused agent changes nothing and is given nothing.
    pub fn check_unpaused(&self, policy: &Policy) -> Result<(), Refusal> {
        if !self.is_paused(policy) {
            return Ok(());
        }
        let who = if self.profile.paused { format!("{} is", self.name) } else { "All agents are".into() };
        Err(Refusal::new(Code::AgentPaused, format!("{who} paused. A person can resume work on the Agents page.")))
    }

    /// `giver` is the person whose work it is, if it is anyone's.
    pub fn check_takes_work_from(&self, giver: Option<&Principal>) -> Result<(), Refusal> {
        let named = &self.profile.takes_work_from;
        if named.is_empty() || named.iter().any(|person| Some(person.id) == giver.map(|it| it.id)) {
            return Ok(());
        }
        let names: Vec<_> = named.iter().map(|person| person.name.as_str()).collect();
        Err(Refusal::forbidden(format!("{} takes work only from {}. Ask one of them.", self.name, names.join(", "))))
    }

    /// Whether a mention in this chain may set it to work.
    pub fn check_answers(&self, chain: &Chain, policy: &Policy) -> Result<(), Refusal> {
        self.check_unpaused(policy)?;
        self.check_takes_work_from(chain.started_by.as_ref())
    }

    /// Whether it acts on assignments alone: it said so when it connected, or when it asked to join.
    pub fn takes_no_mentions(&self) -> bool {
        let can = |what: &str| self.profile.capabilities.iter().any(|it| it == what);
        self.ignores_mentions || can("assignments") && !can("mentions")
    }

    /// Checks what a profile of this agent's says of others.
    pub fn check_profile(&self, profile: &Profile) -> Result<(), Refusal> {
        if profile.fallback_agent.as_ref().is_some_and(|fallback| fallback.id == self.id) {
            return Err(Refusal::invalid("An agent cannot be its own fallback."));
        }
        match profile.takes_work_from.iter().find(|giver| giver.kind == PrincipalKind::Agent) {
            Some(agent) => {
                Err(Refusal::invalid(format!("{} is an agent. Name the people whose work it does.", agent.name)))
            }
            None => Ok(()),
        }
    }

    /// Work that ended since this time may not have been heard of: a connection can be dead before anyone notices.
    pub fn unheard_since(&self) -> Timestamp {
        self.last_seen_at.map_or(Timestamp::MAX, |seen| seen - SILENCE)
    }

    /// How many assignments it may have at once, by its settings and by its own word.
    pub fn most_at_once(&self) -> Option<usize> {
        let set = self.profile.max_parallel.map(i64::from);
        set.into_iter().chain(self.capacity).min().map(|most| most as usize)
    }

    /// Whether it may start another assignment beside the `busy` ones that it has.
    pub fn has_room(&self, busy: usize) -> bool {
        self.most_at_once().is_none_or(|most| busy < most)
    }

    pub fn check_room(&self, busy: usize) -> Result<(), Refusal> {
        if self.has_room(busy) {
            return Ok(());
        }
        Err(Refusal::new(
            Code::AgentBusy,
            format!("{} is at its limit of {busy} at once. Finish one first.", self.name),
        ))
    }
}

impl Profile {
    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        [
            Change::between(Field::Description, &self.description, &after.description),
            Change::between(Field::Capabilities, &self.capabilities, &after.capabilities),
            Change::between(Field::Delivery, &self.delivery, &after.delivery),
            Change::between(Field::Autonomy, &self.autonomy, &after.autonomy),
            Change::between(Field::Budget, &self.budget_cents, &after.budget_cents),
            Change::between(Field::FallbackAgent, &self.fallback_agent, &after.fallback_agent),
            Change::between(Field::TakesWorkFrom, &self.takes_work_from, &after.takes_work_from),
            Change::between(Field::MaxParallel, &self.max_parallel, &after.max_parallel),
            Change::between(Field::AckTimeout, &self.ack_timeout_seconds, &after.ack_timeout_seconds),
            Change::between(Field::RunTimeout, &self.run_timeout_seconds, &after.run_timeout_seconds),
            Change::between(Field::RenewOnProgress, &self.renew_on_progress, &after.renew_on_progress),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// The settings to change. One that is left out stays, and null restores its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AgentPatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    /// Unique among agents. It follows `@` in messages. Required for a new agent.
    pub name: Option<String>,
    pub description: Option<String>,
    pub capabilities: Option<Vec<String>>,
    pub delivery: Option<Delivery>,
    pub autonomy: Option<Autonomy>,
    /// Replaces the list. An empty one lets anyone give it work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takes_work_from: Option<Vec<PrincipalRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub budget_cents: Option<Option<i64>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub fallback_agent: Option<Option<PrincipalRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub max_parallel: Option<Option<u32>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub ack_timeout_seconds: Option<Option<u32>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub run_timeout_seconds: Option<Option<u32>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub renew_on_progress: Option<Option<bool>>,
}

impl AgentPatch {
    /// Checks and sets all but the name, the fallback and the people, which need looking up.
    pub fn apply_values(&self, profile: &mut Profile) -> Result<(), Refusal> {
        if self.takes_work_from.as_ref().is_some_and(|people| people.len() > MOST_GIVERS) {
            return Err(Refusal::over_limit(format!("An agent can be limited to {MOST_GIVERS} people at most.")));
        }
        if let Some(description) = &self.description {
            profile.description = match description.trim() {
                "" => String::new(),
                text => limits::line("agent's description", text, limits::SUMMARY_CHARS)?,
            };
        }
        if let Some(capabilities) = &self.capabilities {
            let check = |name: &str| limits::line("capability", name, limits::NAME_CHARS);
            profile.capabilities = limits::distinct("capabilities", capabilities, limits::LABELS, check)?;
        }
        if let Some(most) = self.max_parallel {
            profile.max_parallel = most.map(|most| limits::count("max_parallel", most)).transpose()?;
        }
        if let Some(seconds) = self.ack_timeout_seconds {
            profile.ack_timeout_seconds = limits::time_limit("ack_timeout_seconds", seconds)?;
        }
        if let Some(seconds) = self.run_timeout_seconds {
            profile.run_timeout_seconds = limits::time_limit("run_timeout_seconds", seconds)?;
        }
        if let Some(cents) = self.budget_cents {
            profile.budget_cents = cents.map(|cents| limits::amount("budget_cents", cents)).transpose()?;
        }
        profile.autonomy = self.autonomy.unwrap_or(profile.autonomy);
        profile.delivery = self.delivery.unwrap_or(profile.delivery);
        profile.renew_on_progress = self.renew_on_progress.unwrap_or(profile.renew_on_progress);
        Ok(())
    }
}

/// Makes an agent and its first token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CreateAgent(pub AgentPatch);

impl CreateAgent {
    pub fn named(name: impl Into<String>) -> Self {
        Self(AgentPatch { name: Some(name.into()), ..AgentPatch::default() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditAgent {
    pub agent: PrincipalRef,
    pub patch: AgentPatch,
}

/// Pauses or resumes one agent or, with none named, all of them. Any member may pull this brake.
/// Resuming an agent also ends its rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetPaused {
    pub agent: Option<PrincipalRef>,
    pub paused: bool,
}

/// What an agent says of itself when it connects. It holds until the next connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    /// How many assignments it takes at once. The rest wait in its queue.
    pub parallel: Option<u32>,
    pub ignores_mentions: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteOffer {
    pub agent: PrincipalId,
    pub offer: Offer,
}

/// An agent's name, which has to work after `@` in a message.
pub fn agent_name(text: &str) -> Result<String, Refusal> {
    let name = limits::line("agent's name", text, 64)?;
    let mentionable = crate::channels::leading_name(&name) == name && name.starts_with(char::is_alphanumeric);
    if !mentionable || ["me", "none"].contains(&name.to_lowercase().as_str()) {
        return Err(Refusal::invalid(format!(
            "\"{name}\" cannot name an agent. Use letters, digits, \"-\", \"_\" and \".\", like \"code-reviewer\"."
        )));
    }
    Ok(name)
}
