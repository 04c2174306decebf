//! Carries out a command that was typed as a message, authorized as the command that it names.

use baton_domain::members::Access;
use baton_domain::{
    Code, Refusal,
    assignments::{Assign, Assignment, CancelAssignment, Escalate, Trigger},
    channels::{ChannelTag, SlashCommand},
    ids::{AssignmentId, PrincipalRef},
};

use crate::{Result, command::Writer};

impl Writer {
    pub(super) async fn obey(&mut self, channel: &ChannelTag, command: SlashCommand) -> Result<Assignment> {
        self.actor.authorize(Access::Contributor)?;
        match command {
            SlashCommand::Assign { agent, description } => {
                self.trace.is_change = true;
                self.assign(Assign::in_channel(agent, channel.id.into(), description), Trigger::Command).await
            }
            SlashCommand::Escalate { agent, reason } => {
                let agent = agent.or_else(|| self.actor.is_automation().then(|| "me".into()));
                let assignment = self.latest_in(channel, agent, true).await?;
                self.perform(Escalate { assignment, reason }).await
            }
            SlashCommand::Cancel { agent } => {
                let assignment = self.latest_in(channel, agent, false).await?;
                self.perform(CancelAssignment { assignment, reason: None }).await
            }
        }
    }

    /// The channel's most recent active assignment, or that agent's.
    async fn latest_in(
        &mut self,
        channel: &ChannelTag,
        agent: Option<PrincipalRef>,
        under_way: bool,
    ) -> Result<AssignmentId> {
        let agent = match &agent {
            Some(agent) => Some(self.principal(agent).await?),
            None => None,
        };
        let active = self.assignments_where(sql!("channel_id = ? AND finished_at IS NULL", channel.id)).await?;
        let fits = |it: &&Assignment| {
            (it.status.is_under_way() || !under_way) && agent.as_ref().is_none_or(|agent| agent.id == it.agent_id)
        };
        active.iter().rfind(fits).map(|assignment| assignment.id).ok_or_else(|| {
            let state = if under_way { "accepted or running" } else { "active" };
            let whose = agent.map(|agent| format!(" of {}", agent.name)).unwrap_or_default();
            Refusal::new(Code::Invalid, format!("Nothing was done: {channel} has no {state} assignment{whose}.")).into()
        })
    }
}
