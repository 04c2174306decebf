//! One agent's live connection, as a transport sees it: what to send, and when to hang up.

use std::collections::{HashSet, VecDeque};

use baton_domain::Refusal;
use baton_domain::agents::{NoteOffer, Offer};
use baton_domain::assignments::{Assignment, AssignmentStatus, Briefing, ChannelEvent, FollowUpState};
use baton_domain::coding::{Consent, MergeOrder};
use baton_domain::ids::{AssignmentId, FollowUpId, PermissionId, PrincipalId};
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
    Answer {
        assignment_id: AssignmentId,
        permission_id: PermissionId,
        answer: Consent,
    },
    Merge(MergeOrder),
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
    /// The hub brings all that wait whenever one is added.
    sent_follow_ups: HashSet<(AssignmentId, FollowUpId)>,
    pushes: mpsc::Receiver<Push>,
    parting: oneshot::Receiver<Parting>,
}

impl Push {
    pub(super) fn cancelled(assignment: Assignment) -> Self {
        Self::Cancelled { assignment_id: assignment.id, reason: assignment.result.unwrap_or_default() }
    }

    /// To its latest request for permission.
    pub(super) fn answer_to(run: &Assignment) -> Option<Self> {
        let permission = run.permission.as_ref()?;
        Some(Self::Answer { assignment_id: run.id, permission_id: permission.id, answer: permission.answer? })
    }

    /// Those that wait for a run which has been sent. A queued one gets them in its briefing.
    pub(super) fn follow_ups_of(run: &Assignment) -> impl Iterator<Item = Self> {
        let is_sent = run.status == AssignmentStatus::Dispatched || run.status.is_under_way();
        let waiting = run.follow_ups_in(FollowUpState::Waiting).filter(move |_| is_sent);
        waiting.map(|follow_up| Self::Channel(Box::new(ChannelEvent::follow_up(run, follow_up))))
    }
}

impl Baton {
    /// Marks the agent as present, in place of any earlier connection. End it with [`AgentLink::close`].
    pub async fn connect(&self, actor: &Actor, offer: Offer) -> Result<AgentLink> {
        actor.check_own_token()?;
        let mut reader = self.reader(actor).await?;
        let not_an_agent = || Refusal::forbidden("The bridge is for agents, and this token is a person's.");
        let agent = reader.find_agent(&"me".into()).await?.ok_or_else(not_an_agent)?;
        drop(reader);
        // That also moves on a queue that has waited for it.
        let system = Actor::system(actor.workspace.clone(), Via::Bridge);
        let note_offer = || self.execute(&system, NoteOffer { agent: agent.id, offer });
        if offer != Offer::default() || agent.most_at_once().is_some() || agent.ignores_mentions {
            note_offer().await?;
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
            sent_follow_ups: HashSet::new(),
            pushes,
            parting,
        };

        let mut reader = self.fresh_reader(actor).await?;
        let mut unheard = reader
            .all_assignments_where(sql!("agent_id = ? AND finished_at >= ?", agent.id, agent.unheard_since()))
            .await?;
        unheard.retain(Assignment::was_cut_short);
        link.backlog.extend(reader.shown(unheard).await?.into_iter().map(Push::cancelled));
        let paused = agent.is_paused(&reader.policy().await?);
        let active = reader.active_of(agent.id).await?;
        let is_held_up = !active.is_empty() && active.iter().all(|it| it.status == AssignmentStatus::Queued);
        for assignment in active {
            if assignment.status == AssignmentStatus::Dispatched && !paused {
                link.greeted_with.push(assignment.id);
                link.backlog.push_back(Push::Assignment(Box::new(reader.briefing(&assignment).await?)));
            }
            link.backlog.extend(Push::follow_ups_of(&assignment).chain(Push::answer_to(&assignment)));
        }
        let approved = reader.landing_where(sql!("agent_id = ?", agent.id)).await?;
        link.backlog.extend(approved.iter().filter_map(Assignment::merge_order).map(Push::Merge));
        drop(reader);
        // What it had been sent has timed out just now, while it still counted as away.
        if is_held_up {
            note_offer().await?;
        }
        Ok(link)
    }
}

impl AgentLink {
    /// The next thing to send. It is safe to cancel, and must not be called again after an error.
    pub async fn next(&mut self) -> Result<Push, Parting> {
        loop {
            let push = match self.backlog.pop_front() {
                Some(push) => push,
                None => match self.pushes.recv().await {
                    Some(Push::Assignment(it)) if self.greeted_with.contains(&it.assignment_id) => continue,
                    Some(push) => push,
                    None => return Err(self.parting.try_recv().unwrap_or(Parting::Fault)),
                },
            };
            let said = if let Push::Channel(event) = &push { event.follow_up.as_ref() } else { None };
            if said.is_none_or(|it| self.sent_follow_ups.insert((it.assignment_id, it.follow_up.id))) {
                return Ok(push);
            }
        }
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
