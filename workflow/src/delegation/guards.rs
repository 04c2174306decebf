//! The one gate through which all work for an agent passes.

use baton_domain::{
    agents::{Agent, Policy},
    assignments::{Chain, Fuse},
    audit::{Change, EventKind, Field},
    channels::ChannelTag,
    delegation::{Funds, Hop, check_run_cap},
    limits,
};
use jiff::SignedDuration;

use crate::{Error, Result, audit::Entry, trace::Residue, transaction::Writer};

/// Work that someone wants an agent to have.
pub(crate) struct Proposal<'a> {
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
}

/// Proof that work has passed the guards. Only [`Writer::clear`] makes one, and no assignment or delegated ticket is
/// made without it.
pub(crate) struct Cleared {
    pub agent: Agent,
    pub chain: Chain,
    pub policy: Policy,
    _proof: (),
}

impl<'a> Proposal<'a> {
    pub fn new(agent: Agent, chain: Chain, channel: &'a ChannelTag) -> Self {
        Self { agent, chain, channel: Some(channel), budget_cents: None, is_claim: false, over_budget: false }
    }
}

impl Writer {
    /// Writes nothing. A refusal leaves its audit event behind.
    pub async fn clear(&mut self, mut proposal: Proposal<'_>) -> Result<Cleared> {
        let policy = self.policy().await?;
        proposal.agent.check_unpaused(&policy)?;
        proposal.budget_cents.map(|cents| limits::amount("budget_cents", cents)).transpose()?;
        if let Some(ticket) = proposal.channel.and_then(|channel| channel.ticket_id) {
            let lineage = self.lineage(ticket).await?;
            proposal.chain = proposal.chain.billing(lineage.iter().map(|ancestor| ancestor.id));
        }
        let straight_from_a_person = self.actor.is_human() && proposal.chain.delegator().is_none();
        if !straight_from_a_person {
            self.judge(&proposal, &policy).await.map_err(|error| self.make_loud(error, &proposal))?;
        } else if !proposal.over_budget && !proposal.is_claim {
            self.funds(&proposal.chain).await?.iter().try_for_each(|(_, funds)| funds.check_unspent())?;
        }
        Ok(Cleared { agent: proposal.agent, chain: proposal.chain, policy, _proof: () })
    }

    async fn judge(&mut self, proposal: &Proposal<'_>, policy: &Policy) -> Result<()> {
        let Proposal { agent, chain, budget_cents, is_claim, .. } = proposal;
        let channel = proposal.channel.map(|channel| channel.id);
        let (own, above): (Vec<_>, Vec<_>) =
            self.funds(chain).await?.into_iter().partition(|(of, _)| *of == uuid::Uuid::from(agent.id));
        let tightest = above.iter().map(|(_, funds)| funds).min_by_key(|funds| funds.left());

        if let Some(delegator) = chain.delegator().filter(|_| !is_claim) {
            let delegator_level = self.effective_autonomy(delegator.id, channel).await?;
            let delegate_level = self.autonomy_in(agent, channel).await?;
            Hop { chain, delegator_level, delegate_level, funds: tightest, budget_cents: *budget_cents }.check()?;
        }
        // Whoever asks, work that could spend nothing is not started.
        tightest
            .into_iter()
            .chain(own.iter().map(|(_, funds)| funds))
            .try_for_each(|funds: &Funds| funds.check(None))?;
        if !own.is_empty() || !above.is_empty() || budget_cents.is_some() {
            let since = self.now - SignedDuration::from_hours(24);
            let runs = self.assignments_where(sql!("agent_id = ? AND finished_at >= ?", agent.id, since)).await?;
            let unreported = runs.iter().filter(|run| run.ran_unreported()).count();
            check_run_cap(&agent.name, unreported, policy.unreported_run_cap)?;
        }
        if !is_claim && !self.actor.is_human() && self.loop_is_broken(channel, chain).await? {
            return Err(Fuse::refusal().into());
        }
        Ok(())
    }

    fn make_loud(&mut self, error: Error, proposal: &Proposal<'_>) -> Error {
        let Error::Refused(refusal) = error else { return error };
        let entry = Entry::anywhere(EventKind::DelegationRefused, proposal.channel, &self.actor.workspace.name);
        let facts = [Change::added(Field::Agent, proposal.agent.principal()), Change::added(Field::Code, refusal.code)];
        let entry = entry.changes(facts).note(Some(refusal.detail.clone()));
        self.refuse_leaving(refusal, Residue::Event(Box::new(entry)))
    }
}
