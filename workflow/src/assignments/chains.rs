//! Finds the chain in which the caller acts. It is never the caller's to say.

use baton_domain::{
    agents::{Agent, Policy},
    assignments::Chain,
    ids::ChannelId,
    members::PrincipalKind,
};
use jiff::{SignedDuration, Timestamp};

use crate::{Result, secrets::new_id, store::Json, transaction::Writer};

impl Writer {
    /// A person starts a new chain. An agent is in that of its active assignment in the channel or, failing that, the
    /// deepest that it has been in within its run limit: finishing first, or going elsewhere, resets nothing.
    pub async fn caller_chain(&mut self, channel: ChannelId) -> Result<Chain> {
        let started_by = self.actor.principal.clone().filter(|it| it.kind == PrincipalKind::Human);
        let fresh = Chain { root: new_id(), started_by, agents: Vec::new() };
        let Some(id) = self.actor.id().filter(|_| self.actor.is_automation()) else { return Ok(fresh) };
        let Some(agent) = self.worker(id).await? else { return Ok(fresh) };

        let mut active = self.active_of(id).await?;
        let here = active.extract_if(.., |it| it.channel_id == channel).map(|it| it.chain).max_by_key(Chain::depth);
        if let Some(chain) = here {
            return Ok(chain);
        }
        let policy = self.policy().await?;
        let since = self.memory_of(&agent, &policy);
        let recent = self.assignments_where(sql!("agent_id = ? AND finished_at >= ?", id, since)).await?;
        let mentions = sql!(
            "SELECT chain FROM mention_chains WHERE workspace_id = ? AND agent_id = ? AND at >= ? ORDER BY at",
            self.workspace,
            id,
            since
        );
        let mentions: Vec<Chain> = self.db.records(mentions).await?;
        let known = recent.into_iter().map(|it| it.chain).chain(mentions).chain(active.into_iter().map(|it| it.chain));
        Ok(known.max_by_key(Chain::depth).unwrap_or_else(|| fresh.extended(agent.principal())))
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
