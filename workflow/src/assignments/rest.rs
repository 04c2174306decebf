//! Counts an agent's failures in a row, and passes its queue to its fallback while it rests.

use baton_domain::agents::Agent;
use baton_domain::assignments::{Assignment, rest_after};
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::delegation::Proposal;
use baton_domain::ids::PrincipalId;
use baton_domain::inbox::InboxKind;
use baton_domain::limits;

use super::queue::queue_of;
use crate::audit::Entry;
use crate::command::Writer;
use crate::{Error, Result};

impl Writer {
    /// The assignment has just ended. An agent with no fallback has nobody to go first, and so does not rest.
    pub(super) async fn count_towards_rest(&mut self, ended: &Assignment) -> Result<()> {
        let Some(has_failed) = ended.counts_as_failure() else { return Ok(()) };
        if !has_failed {
            return self.end_rest(ended.agent_id).await;
        }
        // Runs that were under way when the rest began do not make it longer.
        let count = sql!(
            "UPDATE agents SET failures = failures + 1
             WHERE id = ? AND fallback_id IS NOT NULL AND (rests_until IS NULL OR rests_until <= ?) RETURNING failures",
            ended.agent_id,
            self.now
        );
        let Some(failures) = self.db.first(count).await? else { return Ok(()) };
        let Some(rest) = rest_after(failures) else { return Ok(()) };
        let until = self.now + rest;
        self.db.execute(sql!("UPDATE agents SET rests_until = ? WHERE id = ?", until, ended.agent_id)).await?;
        let why = format!(
            "It failed {failures} times in a row. Its fallback goes first for {}.",
            limits::span(rest.as_secs() as u32)
        );
        let rests = Entry::new(EventKind::AgentResting, &ended.agent).changes([Change::added(Field::Deadline, until)]);
        self.as_baton().record(rests.note(Some(why))).await.map(drop)
    }

    pub async fn end_rest(&mut self, agent: PrincipalId) -> Result<()> {
        let reset = sql!("UPDATE agents SET failures = 0, rests_until = NULL WHERE id = ? AND failures > 0", agent);
        self.db.execute(reset).await.map(drop)
    }

    /// If the agent rests, its fallback gets all of its queue that the guards let it have.
    pub(super) async fn relieve(&mut self, agent: PrincipalId) -> Result<()> {
        let mut baton = self.as_baton();
        let resting = baton.worker(agent).await?.filter(|agent| agent.rests_until.is_some());
        let Some(fallback) = resting.and_then(|agent| agent.profile.fallback_agent) else { return Ok(()) };
        let policy = baton.policy().await?;
        let Some(stand_in) = baton.worker(fallback.id).await?.filter(|it| it.can_stand_in(&policy)) else {
            return Ok(());
        };
        let queue = sql!("SELECT record FROM ? ORDER BY seq", queue_of(agent));
        for run in baton.db.records::<Assignment>(queue).await? {
            if run.may_go_to(&stand_in) && baton.turns_on(&run.channel, stand_in.id).await?.is_empty() {
                baton.divert(run, stand_in.clone()).await?;
            }
        }
        Box::pin(baton.dispatch_queued(stand_in.id)).await
    }

    async fn divert(&mut self, mut run: Assignment, stand_in: Agent) -> Result<()> {
        let (resting, chain) = (run.agent_id, run.chain.clone().retried(stand_in.principal()));
        let cleared = self.clear_again(&run, Proposal::new(stand_in, chain, &run.channel)).await;
        self.forget_refusal();
        let Some(cleared) = Error::unless_refused(cleared)? else { return Ok(()) };
        let why = format!("{} is resting after failures in a row.", run.agent);
        let before = run.clone();
        run.divert(cleared);
        self.db.execute(sql!("UPDATE assignments SET agent_id = ? WHERE id = ?", run.agent_id, run.id)).await?;
        self.store_assignment(&run).await?;
        self.record(Entry::on_assignment(EventKind::AssignmentDiverted, &run).note(Some(why))).await?;
        self.settle(run.id, &[InboxKind::Waiting]).await?;
        self.listen(run.channel_id, run.agent_id).await?;
        self.give_next_turn(&before).await?;
        self.take_ticket(&run, &[resting]).await
    }
}
