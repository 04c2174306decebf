//! Looks up how things stand for a proposal, and has `domain` judge it.

use baton_domain::Refusal;
use baton_domain::delegation::{Circumstances, Cleared, Objection, Proposal};
use jiff::SignedDuration;

use crate::Error;
use crate::Result;
use crate::audit::Entry;
use crate::command::{Residue, Writer};

impl Writer {
    /// Writes nothing. A guard's refusal leaves its audit event behind.
    pub async fn clear(&mut self, mut proposal: Proposal<'_>) -> Result<Cleared> {
        let mut writer = self.seeing_all();
        if let Some(ticket) = proposal.channel.and_then(|channel| channel.ticket_id) {
            let lineage = writer.lineage(ticket).await?;
            proposal.chain = proposal.chain.billing(lineage.iter().map(|ancestor| ancestor.id));
        }
        if writer.actor.is_automation() && proposal.chain.parent.is_none() && !proposal.is_claim {
            proposal.also_from.extend(writer.trace.givers());
        }
        let (policy, circumstances) = (writer.policy().await?, writer.circumstances(&proposal).await?);
        match proposal.judge(&writer.actor, policy, &circumstances) {
            Ok(cleared) => Ok(cleared),
            Err(Objection::Plain(refusal)) => Err(refusal.into()),
            Err(Objection::Loud(refusal)) => Err(writer.put_on_record(refusal, &proposal)),
        }
    }

    async fn circumstances(&mut self, proposal: &Proposal<'_>) -> Result<Circumstances> {
        let (agent, channel) = (&proposal.agent, proposal.channel.map(|channel| channel.id));
        let mut now = Circumstances { funds: self.funds(&proposal.chain).await?, ..Circumstances::default() };
        if proposal.is_straight_from_a_person(&self.actor) {
            return Ok(now);
        }
        if let Some(delegator) = proposal.delegator() {
            now.delegator_level = self.effective_autonomy(delegator.id, channel).await?;
            now.delegate_level = self.autonomy_in(agent, channel).await?;
        }
        if proposal.is_under_a_budget(&now.funds) {
            let since = self.now - SignedDuration::from_hours(24);
            let runs = self.assignments_where(sql!("agent_id = ? AND finished_at >= ?", agent.id, since)).await?;
            now.unreported_runs = runs.iter().filter(|run| run.ran_unreported()).count();
        }
        now.loop_is_broken = self.loop_is_broken(channel, &proposal.chain).await?;
        Ok(now)
    }

    fn put_on_record(&mut self, refusal: Refusal, proposal: &Proposal<'_>) -> Error {
        let entry =
            Entry::on_refused_work(proposal.channel, &self.actor.workspace.name, proposal.agent.principal(), &refusal);
        self.refuse_leaving(refusal, Residue::Event(Box::new(entry)))
    }
}
