//! Counts hops between agents, trips at a limit, and resumes when a person acts.

use baton_domain::{
    agents::Policy,
    assignments::{Chain, LoopBreaker},
    channels::ChannelTag,
    ids::ChannelId,
    inbox::InboxKind,
};
use uuid::Uuid;

use crate::{Result, command::Writer, inbox::NewInboxItem};

impl Writer {
    pub async fn loop_is_broken(&mut self, channel: Option<ChannelId>, chain: &Chain) -> Result<bool> {
        let tripped = sql!("@hops WHERE scope_id IN (?, ?) AND tripped = ?", channel, chain.root, true);
        self.db.exists(tripped).await
    }

    /// Counts one hop, which ends `chain`. The hop that reaches a limit trips the breaker, and a person is told.
    pub async fn count_hop(&mut self, channel: &ChannelTag, chain: &Chain, policy: &Policy) -> Result<()> {
        let (workspace, mut told) = (self.workspace, false);
        let breakers: [(Uuid, _); 2] = [
            (channel.id.into(), LoopBreaker::of_channel(channel, policy)),
            (chain.root.into(), LoopBreaker::of_chain(policy)),
        ];
        for (scope, breaker) in breakers {
            let in_scope = sql!("hops WHERE workspace_id = ? AND scope_id = ?", workspace, scope);
            if let Some(window) = breaker.window {
                let forget = sql!("DELETE FROM ? AND at <= ?", in_scope, self.now - window);
                self.db.execute(forget).await?;
            }
            let hops = self.db.one::<i64>(sql!("SELECT COUNT(*) FROM ?", in_scope)).await? + 1;
            let tripped = hops >= breaker.limit.into();
            let row = columns! { workspace_id: workspace, scope_id: scope, channel_id: channel.id, at: self.now, tripped: tripped };
            self.db.execute(row.insert_into("hops")).await?;
            if tripped && !std::mem::replace(&mut told, true) {
                let text =
                    format!("Agents passed work on {hops} times with no person involved, most recently {chain}.");
                self.ask(chain, NewInboxItem::in_channel(InboxKind::LoopBreaker, channel, &text).about(scope)).await?;
            }
        }
        Ok(())
    }

    /// A person has acted in these channels: their counts start again, as do those of the chains that ran through them.
    pub async fn resume_loops(&mut self, channels: &[ChannelId]) -> Result<()> {
        if channels.is_empty() {
            return Ok(());
        }
        let (workspace, channels) = (self.workspace, self.db.dialect().ids(channels));
        let query = sql!("SELECT DISTINCT scope_id FROM ? acted CROSS JOIN @hops WHERE channel_id = column1", channels);
        for scope in self.db.all::<Uuid>(query).await? {
            self.db.execute(sql!("DELETE FROM hops WHERE workspace_id = ? AND scope_id = ?", workspace, scope)).await?;
            self.settle(scope, &[InboxKind::LoopBreaker]).await?;
        }
        Ok(())
    }
}
