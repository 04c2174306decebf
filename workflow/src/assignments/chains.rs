//! Finds the chain in which the caller acts. It is never the caller's to say.

use baton_domain::{
    agents::{Agent, Policy},
    assignments::{Assignment, Chain},
    ids::{ChannelId, TicketId},
    members::{Principal, PrincipalKind},
};
use jiff::{SignedDuration, Timestamp};

use crate::{Result, command::Writer, secrets::new_id, store::Json};

impl Writer {
    /// The chain that the guards judge, filed under the run that the caller names. Unnamed work outside the runs'
    /// channels comes from none of several.
    pub async fn caller_chain(&mut self, channel: Option<ChannelId>, recorded: Option<Chain>) -> Result<Chain> {
        let chain = self.seeing_all().strictest_chain(channel, recorded).await?;
        Ok(match self.trace.stated_run().filter(|_| self.actor.is_automation()) {
            Some(id) => chain.within(Chain { parent: Some(id), ..self.assignment(id).await?.chain }),
            None if self.trace.is_ambiguous(channel) => Chain { parent: None, ..chain },
            None => chain,
        })
    }

    /// A person starts a new chain. An agent is in that of its active assignment in the channel or, failing that, the
    /// deepest of `recorded` and those that it has been in within its run limit. So finishing first, going elsewhere or
    /// naming another run resets nothing.
    async fn strictest_chain(&mut self, channel: Option<ChannelId>, recorded: Option<Chain>) -> Result<Chain> {
        let fresh = self.fresh_chain();
        let Some(id) = self.actor.id().filter(|_| self.actor.is_automation()) else { return Ok(fresh) };
        let Some(agent) = self.worker(id).await? else { return Ok(fresh) };

        let under = |assignment: Assignment| Chain { parent: Some(assignment.id), ..assignment.chain };
        let mut active = self.active_of(id).await?;
        let here = active.extract_if(.., |it| Some(it.channel_id) == channel).map(under).max_by_key(Chain::depth);
        if let Some(chain) = here {
            return Ok(chain);
        }
        let policy = self.policy().await?;
        let since = self.memory_of(&agent, &policy);
        let recent = self.assignments_where(sql!("agent_id = ? AND finished_at >= ?", id, since)).await?;
        let mentions = sql!("SELECT chain FROM @mention_chains WHERE agent_id = ? AND at >= ? ORDER BY at", id, since);
        let mentions: Vec<Chain> = self.db.records(mentions).await?;
        let asked_in = self.trace.setting.as_ref().map(|setting| setting.chain.clone());
        let recent: Vec<_> = recent.into_iter().map(under).collect();
        active.sort_by_key(|it| Some(it.id) == self.trace.stated_run());
        let current: Vec<_> = active.into_iter().map(under).chain(asked_in).collect();
        // Of equally deep chains the last is taken.
        let own = recent.iter().chain(&current).max_by_key(|chain| chain.depth()).cloned();
        let deepest = recorded.into_iter().chain(recent).chain(mentions).chain(current).max_by_key(Chain::depth);
        let deepest = deepest.unwrap_or_else(|| fresh.extended(agent.principal()));
        // A deeper chain of someone else's is no way out of the budgets of its own work.
        let outdone = own.filter(|own| own.depth() < deepest.depth());
        Ok(outdone.into_iter().fold(deepest, |deepest, own| deepest.billing(own.trees).in_plans(own.plans)))
    }

    /// The caller's chain when it makes a ticket under `parent`.
    pub async fn chain_below(&mut self, parent: Option<TicketId>) -> Result<Chain> {
        let recorded = self.recorded_chain(parent, Chain::continued_by).await?;
        self.caller_chain(parent.map(Into::into), recorded).await
    }

    /// The chain in which an agent made the ticket, as `join` has the caller join it.
    pub(super) async fn recorded_chain(
        &mut self,
        ticket: Option<TicketId>,
        join: fn(Chain, Principal) -> Chain,
    ) -> Result<Option<Chain>> {
        let Some((ticket, caller)) = ticket.zip(self.actor.principal.clone()) else { return Ok(None) };
        let recorded =
            self.db.records(sql!("SELECT chain FROM ticket_chains WHERE ticket_id = ?", ticket)).await?.pop();
        Ok(recorded.map(|chain| join(chain, caller)))
    }

    /// A chain with no agent in it yet.
    pub fn fresh_chain(&self) -> Chain {
        let started_by = self.actor.principal.clone().filter(|it| it.kind == PrincipalKind::Human);
        Chain { root: new_id(), started_by, agents: Vec::new(), trees: Vec::new(), plans: Vec::new(), parent: None }
    }

    pub async fn remember_mention(&mut self, agent: &Agent, chain: &Chain, policy: &Policy) -> Result<()> {
        let (workspace, since) = (self.workspace, self.memory_of(agent, policy));
        let forget = sql!(
            "DELETE FROM mention_chains WHERE workspace_id = ? AND agent_id = ? AND at < ?",
            workspace,
            agent.id,
            since
        );
        self.db.execute(forget).await?;
        let row = columns! { workspace_id: workspace, agent_id: agent.id, at: self.now, chain: Json(chain) };
        self.db.execute(row.insert_into("mention_chains")).await.map(drop)
    }

    /// How far back the agent's past chains still count.
    fn memory_of(&self, agent: &Agent, policy: &Policy) -> Timestamp {
        self.now
            - SignedDuration::from_secs(agent.profile.run_timeout_seconds.unwrap_or(policy.run_timeout_seconds).into())
    }
}
