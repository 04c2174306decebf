//! An agent's queue: work waits there, with no limit running, until the agent has room for it.

use baton_domain::{
    agents::{Agent, Delivery},
    assignments::{Assignment, AssignmentStatus},
    audit::EventKind,
    channels::ChannelTag,
    ids::{AssignmentId, PrincipalId},
    inbox::InboxKind,
};

use crate::{Result, audit::Entry, command::Writer, inbox::NewInboxItem, store::Sql};

pub(super) fn queue_of(agent: PrincipalId) -> Sql {
    sql!("@all_assignments[by_queue] WHERE agent_id = ? AND status = ? AND held = 0", agent, AssignmentStatus::Queued)
}

impl Writer {
    /// Dispatches as much of an agent's queue as it has room for, oldest first.
    pub async fn dispatch_queued(&mut self, agent: PrincipalId) -> Result<()> {
        if !self.has_queue(agent).await? {
            return Ok(());
        }
        self.relieve(agent).await?;
        let policy = self.policy().await?;
        let takes_pushes = |agent: &Agent| agent.profile.delivery == Delivery::Push && !agent.is_paused(&policy);
        let Some(agent) = self.seeing_all().worker(agent).await?.filter(takes_pushes) else { return Ok(()) };
        let room = agent.most_at_once().unwrap_or(usize::MAX).saturating_sub(self.busy(&agent).await?);
        let first = sql!("SELECT record FROM ? ORDER BY seq LIMIT ?", queue_of(agent.id), room);
        for mut assignment in self.db.records::<Assignment>(first).await? {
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
        let statuses = [AssignmentStatus::Dispatched, AssignmentStatus::Accepted, AssignmentStatus::Running];
        let count = sql!(
            "SELECT COUNT(*) FROM @all_assignments[by_queue] WHERE agent_id = ? AND status IN ?",
            agent.id,
            statuses.as_slice()
        );
        Ok(self.db.one::<i64>(count).await? as usize)
    }

    pub(super) async fn has_queue(&mut self, agent: PrincipalId) -> Result<bool> {
        self.db.exists(queue_of(agent)).await
    }

    /// The agent's active work in a ticket's channel that is ready to start, oldest first. It is done one at a time.
    pub(super) async fn turns_on(&mut self, channel: &ChannelTag, agent: PrincipalId) -> Result<Vec<Assignment>> {
        let mut active = if channel.ticket_id.is_some() { self.active_in(channel.id).await? } else { Vec::new() };
        active.retain(|it| it.agent_id == agent && !it.is_waiting());
        Ok(active)
    }

    /// False if nothing was held, or its turn has not come.
    pub(super) async fn give_next_turn(&mut self, ended: &Assignment) -> Result<bool> {
        let mut turns = self.turns_on(&ended.channel, ended.agent_id).await?;
        let all_wait = turns.iter().all(|it| it.held);
        let Some(next) = turns.first_mut().filter(|_| all_wait) else { return Ok(false) };
        next.held = false;
        self.store_assignment(next).await.map(|()| true)
    }

    /// An assignment has ended, from the status `before`.
    pub(super) async fn move_queue_on(&mut self, ended: &Assignment, before: AssignmentStatus) -> Result<()> {
        if !self.give_next_turn(ended).await? && before == AssignmentStatus::Queued {
            return Ok(());
        }
        match self.worker(ended.agent_id).await? {
            Some(agent) if ended.holds_queue_of(&agent) => self.relieve(agent.id).await,
            _ => self.dispatch_queued(ended.agent_id).await,
        }
    }

    /// It has been queued for an hour. One decision stands for all that a person has in one agent's queue.
    pub(super) async fn report_waiting(&mut self, mut assignment: Assignment) -> Result<()> {
        let person = self.responsible_for(&assignment.chain).await?;
        let is_known = sql!(
            "@all_inbox[by_kind] i CROSS JOIN @all_assignments a
             WHERE i.decision = 1 AND i.kind = ? AND i.recipient_id = ? AND a.id = i.about_id AND a.agent_id = ? AND a.id <> ?",
            InboxKind::Waiting,
            person.id,
            assignment.agent_id,
            assignment.id
        );
        if self.db.exists(is_known).await? {
            return self.wait_longer(assignment.id).await;
        }
        assignment.deadline = None;
        self.store_assignment(&assignment).await?;
        let queued: i64 = self.db.one(sql!("SELECT COUNT(*) FROM ?", queue_of(assignment.agent_id))).await?;
        let text = assignment.waiting_notice(queued - 1);
        self.ask_person(&person, NewInboxItem::on_assignment(InboxKind::Waiting, &assignment, &text)).await.map(drop)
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
