//! Finds an agent's level of autonomy where it acts, and holds its commands to it.

use std::collections::HashMap;

use baton_domain::{
    Command,
    agents::Agent,
    audit::{Change, EventKind, Field},
    channels::Channel,
    delegation::{Autonomy, ChannelAutonomy, SetChannelAutonomy},
    ids::{ChannelId, PrincipalId},
};

use crate::{
    Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    members::PRINCIPAL,
};

load_fields!(ChannelAutonomy { agent, autonomy });

impl Reader {
    /// The agent's lowest level in these channels or, with none, its own.
    pub(super) async fn autonomy_in(
        &mut self,
        agent: &Agent,
        channels: impl IntoIterator<Item = ChannelId>,
    ) -> Result<Autonomy> {
        let (own, channels): (_, Vec<_>) = (agent.profile.autonomy, channels.into_iter().collect());
        let query = sql!("SELECT channel_id, autonomy FROM @channel_autonomy WHERE agent_id = ?", agent.id);
        let set: HashMap<ChannelId, Autonomy> = self.db.all(query).await?.into_iter().collect();
        if set.is_empty() {
            return Ok(own);
        }
        let mut levels = Vec::new();
        for channel in channels {
            // A ticket comes from an older channel, so this walk ends.
            let mut next = Some(channel);
            while let Some(unset) = next.filter(|channel| !set.contains_key(channel)) {
                next = self.db.first(sql!("SELECT channel_id FROM @tickets WHERE id = ?", unset)).await?.flatten();
            }
            levels.push(next.map_or(own, |channel| set[&channel]));
        }
        Ok(levels.into_iter().min().unwrap_or(own))
    }

    /// The lower of its levels in the target's channel and in those of its current work. One that has left has none.
    pub(super) async fn effective_autonomy(
        &mut self,
        agent: PrincipalId,
        target: Option<ChannelId>,
    ) -> Result<Autonomy> {
        let Some(agent) = self.worker(agent).await? else { return Ok(Autonomy::ObserveOnly) };
        let working_in = self.under_way_of(agent.id).await?.into_iter().map(|it| it.channel_id);
        self.autonomy_in(&agent, working_in.chain(target).collect::<Vec<_>>()).await
    }

    pub async fn channel_autonomy(&mut self, channel: ChannelId) -> Result<Vec<ChannelAutonomy>> {
        let query = sql!(
            "SELECT {PRINCIPAL}, autonomy FROM @channel_autonomy c JOIN @all_principals p ON p.id = c.agent_id
             WHERE c.channel_id = ? AND p.removed_at IS NULL ORDER BY p.id",
            channel
        );
        self.db.all(query).await
    }
}

impl Writer {
    /// Runs after an agent's command has passed every rule and guard, when it is known exactly what it does and where.
    /// A refusal from here undoes it. `since` is the log's head from before the command.
    pub async fn hold_to_autonomy(&mut self, command: Command, key: Option<String>, since: i64) -> Result<()> {
        let Some(agent) = self.trace.agent.take().filter(|_| self.trace.is_change) else { return Ok(()) };
        let places = self.trace.places();
        let level = self.autonomy_in(&agent, places).await?;
        if level.needs_approval(&agent.name)? && self.trace.approved_by.is_none() {
            return self.ask_approval(agent.principal(), command, key, since).await;
        }
        Ok(())
    }
}

impl Handle for SetChannelAutonomy {
    async fn handle(self, writer: &mut Writer) -> Result<Channel> {
        let (channel, agent) = (writer.channel(&self.channel).await?, writer.agent(&self.agent).await?);
        let set = writer.channel_autonomy(channel.id).await?;
        let before = set.iter().find(|it| it.agent.id == agent.id).map(|it| it.autonomy);
        if let Some(change) = Change::between(Field::Autonomy, &before, &self.autonomy) {
            let key = columns! { workspace_id: writer.workspace, agent_id: agent.id, channel_id: channel.id };
            let statement = match self.autonomy {
                Some(level) => key.upsert_into("channel_autonomy", columns! { autonomy: level }),
                None => sql!("DELETE FROM channel_autonomy WHERE ?", key.conditions()),
            };
            writer.db.execute(statement).await?;
            let changes = [Change::added(Field::Agent, agent.principal()), change];
            writer.record(Entry::in_channel(EventKind::AutonomyChanged, &channel).changes(changes)).await?;
        }
        writer.channel_in_full(&channel.id.into()).await
    }
}
