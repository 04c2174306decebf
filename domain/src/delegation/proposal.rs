//! The one gate through which all work for an agent passes.

use uuid::Uuid;

use super::{Autonomy, Funds, Hop, check_run_cap};
use crate::{
    Refusal,
    agents::{Agent, Policy},
    assignments::{Chain, LoopBreaker},
    channels::ChannelTag,
    limits,
    members::{Access, Actor, Principal, PrincipalKind},
};

/// Work that someone wants an agent to have.
pub struct Proposal<'a> {
    pub agent: Agent,
    /// Ends with `agent`.
    pub chain: Chain,
    /// Where the work is or, for a ticket yet to be made, where it comes from.
    pub channel: Option<&'a ChannelTag>,
    pub budget_cents: Option<i64>,
    /// Whether the agent takes the work itself, so that nobody is delegating.
    pub is_claim: bool,
    /// Whether the person who gives it has confirmed that it is to start although a budget is spent.
    pub over_budget: bool,
    /// Whose work it also is, beside the chain's starter's: a pipeline's owner, the author of a claimed ticket, or the
    /// starter of each run that it may have come from.
    pub also_from: Vec<Principal>,
}

/// How things stand for a proposal. Work that comes straight from a person is judged by its `funds` alone.
#[derive(Default)]
pub struct Circumstances {
    /// Each budget that the work would bill, by its account.
    pub funds: Vec<(Uuid, Funds)>,
    pub delegator_level: Autonomy,
    pub delegate_level: Autonomy,
    /// The agent's in the last day, if the work is under a budget.
    pub unreported_runs: usize,
    pub loop_is_broken: bool,
}

/// Proof that work has passed the guards. Only [`Proposal::judge`] makes one, and no assignment or delegated ticket is
/// made without it.
#[non_exhaustive]
pub struct Cleared {
    pub agent: Agent,
    pub chain: Chain,
    pub policy: Policy,
}

pub enum Objection {
    /// For the caller alone.
    Plain(Refusal),
    /// A guard's, which goes on record.
    Loud(Refusal),
}

impl<'a> Proposal<'a> {
    pub fn new(agent: Agent, chain: Chain, channel: impl Into<Option<&'a ChannelTag>>) -> Self {
        let channel = channel.into();
        Self { agent, chain, channel, budget_cents: None, is_claim: false, over_budget: false, also_from: Vec::new() }
    }

    pub fn is_straight_from_a_person(&self, actor: &Actor) -> bool {
        actor.is_human() && self.chain.delegator().is_none()
    }

    pub fn delegator(&self) -> Option<&Principal> {
        self.chain.delegator().filter(|_| !self.is_claim)
    }

    pub fn is_under_a_budget(&self, funds: &[(Uuid, Funds)]) -> bool {
        !funds.is_empty() || self.budget_cents.is_some()
    }

    pub fn judge(&self, actor: &Actor, policy: Policy, now: &Circumstances) -> Result<Cleared, Objection> {
        self.check_asking(actor, &policy).map_err(Objection::Plain)?;
        if self.is_straight_from_a_person(actor) {
            self.check_persons(actor, now).map_err(Objection::Plain)?;
        } else {
            self.check_guards(actor, &policy, now).map_err(Objection::Loud)?;
        }
        Ok(Cleared { agent: self.agent.clone(), chain: self.chain.clone(), policy })
    }

    fn check_asking(&self, actor: &Actor, policy: &Policy) -> Result<(), Refusal> {
        actor.authorize(Access::Contributor)?;
        self.agent.check_unpaused(policy)?;
        self.budget_cents.map_or(Ok(()), |cents| limits::amount("budget_cents", cents).map(drop))
    }

    fn check_persons(&self, actor: &Actor, now: &Circumstances) -> Result<(), Refusal> {
        self.agent.check_takes_work_from(actor.principal())?;
        if self.over_budget || self.is_claim {
            return Ok(());
        }
        now.funds.iter().try_for_each(|(_, funds)| funds.check_unspent())
    }

    fn check_guards(&self, actor: &Actor, policy: &Policy, now: &Circumstances) -> Result<(), Refusal> {
        let Self { agent, chain, budget_cents, .. } = self;
        let caller = actor.principal().filter(|caller| caller.kind == PrincipalKind::Human);
        let mut givers = chain.started_by.iter().chain(&self.also_from).chain(caller);
        agent.check_takes_work_from(givers.next())?;
        givers.try_for_each(|giver| agent.check_takes_work_from(Some(giver)))?;

        let (own, above): (Vec<_>, Vec<_>) = now.funds.iter().partition(|(of, _)| *of == Uuid::from(agent.id));
        let tightest = above.iter().map(|(_, funds)| funds).min_by_key(|funds| funds.left());
        if self.delegator().is_some() {
            let Circumstances { delegator_level, delegate_level, .. } = *now;
            Hop { chain, delegator_level, delegate_level, funds: tightest, budget_cents: *budget_cents }.check()?;
        }
        // Whoever asks, work that could spend nothing is not started.
        tightest.into_iter().chain(own.iter().map(|(_, funds)| funds)).try_for_each(|funds| funds.check(None))?;
        if self.is_under_a_budget(&now.funds) {
            check_run_cap(&agent.name, now.unreported_runs, policy.unreported_run_cap)?;
        }
        if now.loop_is_broken && !self.is_claim && !actor.is_human() {
            return Err(LoopBreaker::refusal());
        }
        Ok(())
    }
}
