//! An agent's queue: work waits there, with no limit running, until the agent has room for it.

use baton_domain::{
    agents::{Agent, Delivery},
    assignments::{Assignment, AssignmentStatus},
    audit::EventKind,
    ids::{AssignmentId, PrincipalId},
    inbox::InboxKind,
};

use crate::{Result, audit::Entry, command::Writer};

impl Writer {
    /// Dispatches as much of an agent's queue as it has room for, oldest first.
    pub async fn dispatch_queued(&mut self, agent: PrincipalId) -> Result<()> {
        let mut active = self.active_of(agent).await?;
        let queue: Vec<_> = active.extract_if(.., |it| it.status == AssignmentStatus::Queued).collect();
        if queue.is_empty() {
            return Ok(());
        }
        let policy = self.policy().await?;
        let takes_pushes = |agent: &Agent| agent.profile.delivery == Delivery::Push && !agent.is_paused(&policy);
        let Some(agent) = self.worker(agent).await?.filter(takes_pushes) else { return Ok(()) };
        for (_, mut assignment) in (active.len()..).zip(queue).take_while(|&(busy, _)| agent.has_room(busy)) {
            self.send(&mut assignment).await?;
            self.store_assignment(&assignment).await?;
            self.settle(assignment.id, &[InboxKind::Waiting]).await?;
        }
        Ok(())
    }

    /// Takes back what was sent while the agent was away and is more than it has room for, so that it does not time out.
    pub async fn requeue_excess(&mut self, agent: &Agent) -> Result<()> {
        let active = self.active_of(agent.id).await?;
        let under_way = active.iter().filter(|it| it.status.is_under_way()).count();
        let sent = active.into_iter().filter(|it| it.status == AssignmentStatus::Dispatched);
        for (_, mut assignment) in (under_way..).zip(sent).skip_while(|&(busy, _)| agent.has_room(busy)) {
            assignment.requeue(self.now);
            self.store_assignment(&assignment).await?;
            self.record(Entry::on_assignment(EventKind::AssignmentRequeued, &assignment)).await?;
        }
        Ok(())
    }

    /// How many assignments take up the agent's room. Not counted for an agent that has no limit.
    pub(super) async fn busy(&mut self, agent: &Agent) -> Result<usize> {
        if agent.most_at_once().is_none() {
            return Ok(0);
        }
        Ok(self.active_of(agent.id).await?.iter().filter(|it| it.status != AssignmentStatus::Queued).count())
    }

    /// The event is what sends it: whichever node has the agent's connection acts on that.
    pub(super) async fn send(&mut self, assignment: &mut Assignment) -> Result<()> {
        assignment.dispatch(self.now);
        let sent = Entry::on_step(AssignmentStatus::Queued, assignment);
        self.as_baton().record(sent).await.map(drop)
    }

    /// A person lets queued work wait. They are asked again in an hour, so it never has neither timer nor person.
    pub async fn wait_longer(&mut self, id: AssignmentId) -> Result<()> {
        let mut assignment = self.assignment(id).await?;
        assignment.enqueue(self.now);
        self.store_assignment(&assignment).await
    }
}
