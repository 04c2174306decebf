//! One agent's live connection, as a transport sees it: what to send, and when to hang up.

use std::collections::VecDeque;

use baton_domain::Refusal;
use baton_domain::agents::SetCapacity;
use baton_domain::assignments::{Assignment, AssignmentStatus, Briefing, ChannelEvent};
use baton_domain::ids::{AssignmentId, PrincipalId};
use baton_domain::members::{Actor, Via};
use tokio::sync::{mpsc, oneshot};

use crate::{Baton, Result, random_secret};

#[derive(Clone, Debug, PartialEq)]
pub enum Push {
    Assignment(Box<Briefing>),
    /// It was cancelled or has timed out, and the agent should stop.
    Cancelled {
        assignment_id: AssignmentId,
        reason: String,
    },
    Channel(Box<ChannelEvent>),
}

/// Why a connection must close.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    /// The agent has connected again, on this node or another.
    Replaced,
    Revoked,
    /// It did not take what it was sent, and too much has piled up.
    TooSlow,
    /// A passing fault of the server's. The agent should connect again.
    Fault,
}

pub struct AgentLink {
    baton: Baton,
    actor: Actor,
    agent: PrincipalId,
    connection: String,
    /// What waited for the agent when it connected.
    backlog: VecDeque<Push>,
    /// The assignments in the backlog, which the hub may bring a second time.
    greeted_with: Vec<AssignmentId>,
    pushes: mpsc::Receiver<Push>,
    parting: oneshot::Receiver<Parting>,
}

impl Push {
    pub(super) fn cancelled(assignment: Assignment) -> Self {
        Self::Cancelled { assignment_id: assignment.id, reason: assignment.result.unwrap_or_default() }
    }
}

impl Baton {
    /// Marks the agent as present, in place of any earlier connection. End it with [`AgentLink::close`].
    /// With a `capacity` it is sent no more assignments than that at once.
    pub async fn connect(&self, actor: &Actor, capacity: Option<u32>) -> Result<AgentLink> {
        actor.check_own_token()?;
        let mut reader = self.reader(actor).await?;
        let not_an_agent = || Refusal::forbidden("The bridge is for agents, and this token is a person's.");
        let agent = reader.find_agent(&"me".into()).await?.ok_or_else(not_an_agent)?;
        drop(reader);
        if capacity.is_some() || agent.capacity.is_some() {
            let system = Actor::system(actor.workspace.clone(), Via::Bridge);
            self.execute(&system, SetCapacity { agent: agent.id, capacity }).await?;
        }

        // The hub takes over before the backlog is read, so that no assignment can fall between the two.
        let (connection, head) = (random_secret(), self.chain_head(actor).await?.seq);
        let present = columns! { connection: connection, seen_at: self.now() };
        self.pools().write(columns! { agent_id: agent.id }.upsert_into("presence", present)).await?;
        let (pushes, parting) = self.join_hub(actor, agent.id, &connection, head);
        let mut link = AgentLink {
            baton: self.clone(),
            actor: actor.clone(),
            agent: agent.id,
            connection,
            backlog: VecDeque::new(),
            greeted_with: Vec::new(),
            pushes,
            parting,
        };

        let mut reader = self.reader(actor).await?;
        reader.refresh_actor().await?;
        let mut unheard = reader
            .all_assignments_where(sql!("agent_id = ? AND finished_at >= ?", agent.id, agent.unheard_since()))
            .await?;
        unheard.retain(Assignment::was_cut_short);
        link.backlog.extend(reader.shown(unheard).await?.into_iter().map(Push::cancelled));
        let paused = agent.is_paused(&reader.policy().await?);
        for assignment in reader.active_of(agent.id).await? {
            if assignment.status == AssignmentStatus::Dispatched && !paused {
                link.greeted_with.push(assignment.id);
                link.backlog.push_back(Push::Assignment(Box::new(reader.briefing(&assignment).await?)));
            }
        }
        Ok(link)
    }
}

impl AgentLink {
    /// The next thing to send. It is safe to cancel, and must not be called again after an error.
    pub async fn next(&mut self) -> Result<Push, Parting> {
        if let Some(push) = self.backlog.pop_front() {
            return Ok(push);
        }
        while let Some(push) = self.pushes.recv().await {
            if !matches!(&push, Push::Assignment(it) if self.greeted_with.contains(&it.assignment_id)) {
                return Ok(push);
            }
        }
        Err(self.parting.try_recv().unwrap_or(Parting::Fault))
    }

    /// Keeps the agent present. False if it has connected again elsewhere.
    pub async fn heartbeat(&self) -> Result<bool> {
        self.update_presence(Some(&self.connection)).await
    }

    pub async fn close(self) -> Result<()> {
        self.update_presence(None).await.map(drop)
    }

    async fn update_presence(&self, connection: Option<&str>) -> Result<bool> {
        let present = columns! { connection: connection, seen_at: self.baton.now() }.assignments();
        let update =
            sql!("UPDATE presence SET ? WHERE agent_id = ? AND connection = ?", present, self.agent, self.connection);
        Ok(self.baton.pools().write(update).await? > 0)
    }
}

impl Drop for AgentLink {
    fn drop(&mut self) {
        self.baton.0.hubs.leave(self.actor.workspace.id, self.agent, &self.connection);
    }
}
