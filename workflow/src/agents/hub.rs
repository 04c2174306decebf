//! Turns a workspace's events into pushes for the agents that are connected to this node.
//!
//! One task for each workspace follows the log, so an event costs the same with one agent as with thousands. It never
//! waits for an agent: one whose queue is full is dropped.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};

use baton_domain::assignments::{AssignmentStatus, CONTEXT_KINDS, ChannelEvent, FOLLOW_UP_KINDS};
use baton_domain::audit::{Event, EventKind, Field};
use baton_domain::ids::{PrincipalId, TokenId, WorkspaceId};
use baton_domain::members::{Actor, Principal, Via};
use baton_domain::scope::Place;
use futures::StreamExt;
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;

use super::{Parting, Push};
use crate::command::Reader;
use crate::{Baton, Error, Result};

const QUEUE: usize = 512;

#[derive(Default)]
pub(crate) struct Hubs(Mutex<HashMap<WorkspaceId, Hub>>);

struct Hub {
    task: AbortHandle,
    lines: HashMap<PrincipalId, Line>,
}

/// The hub's end of an [`super::AgentLink`].
struct Line {
    connection: String,
    token: Option<TokenId>,
    pushes: mpsc::Sender<Push>,
    parting: oneshot::Sender<Parting>,
}

impl Hub {
    fn part(&mut self, agent: PrincipalId, why: Parting) {
        if let Some(line) = self.lines.remove(&agent) {
            let _link_may_be_gone = line.parting.send(why);
        }
    }
}

impl Hubs {
    fn lock(&self) -> MutexGuard<'_, HashMap<WorkspaceId, Hub>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn connected(&self) -> usize {
        self.lock().values().map(|hub| hub.lines.len()).sum()
    }

    pub(super) fn leave(&self, workspace: WorkspaceId, agent: PrincipalId, connection: &str) {
        let mut hubs = self.lock();
        let Some(hub) = hubs.get_mut(&workspace) else { return };
        if hub.lines.get(&agent).is_some_and(|line| line.connection == connection) {
            hub.lines.remove(&agent);
        }
        if hub.lines.is_empty() {
            hub.task.abort();
            hubs.remove(&workspace);
        }
    }

    /// The agent's connection to this node.
    fn connection(&self, workspace: WorkspaceId, agent: PrincipalId) -> Option<String> {
        Some(self.lock().get(&workspace)?.lines.get(&agent)?.connection.clone())
    }

    /// Queues a push, unless `connection` is not the agent's line here: its newest is then on another node.
    fn send(&self, workspace: WorkspaceId, agent: PrincipalId, connection: &str, push: impl FnOnce() -> Push) {
        if let Some(hub) = self.lock().get_mut(&workspace)
            && let Some(line) = hub.lines.get(&agent).filter(|line| line.connection == connection)
            && line.pushes.try_send(push()).is_err()
        {
            hub.part(agent, Parting::TooSlow);
        }
    }
}

impl Baton {
    /// Starts the workspace's hub if need be, with the events after `head`.
    pub(super) fn join_hub(
        &self,
        actor: &Actor,
        agent: PrincipalId,
        connection: &str,
        head: i64,
    ) -> (mpsc::Receiver<Push>, oneshot::Receiver<Parting>) {
        let ((pushes, pushed), (parting, parted)) = (mpsc::channel(QUEUE), oneshot::channel());
        let mut hubs = self.0.hubs.lock();
        let hub = hubs.entry(actor.workspace.id).or_insert_with(|| {
            let system = Actor::system(actor.workspace.clone(), Via::Bridge);
            Hub { task: tokio::spawn(self.clone().run_hub(system, head)).abort_handle(), lines: HashMap::new() }
        });
        hub.part(agent, Parting::Replaced);
        hub.lines.insert(agent, Line { connection: connection.to_owned(), token: actor.token, pushes, parting });
        (pushed, parted)
    }

    /// After a fault every line is dropped. The agents connect again, and find what they missed in their backlogs.
    async fn run_hub(self, system: Actor, head: i64) {
        let relay = async {
            let mut events = pin!(self.follow(&system, Some(head)).await?);
            while let Some(event) = events.next().await {
                self.route(&system, &event).await?;
            }
            Result::<()>::Ok(())
        };
        if let Err(cause) = relay.await {
            tracing::warn!(%cause, "dropping a workspace's agent connections");
        }
        self.0.hubs.lock().remove(&system.workspace.id);
    }

    async fn route(&self, system: &Actor, event: &Event) -> Result<()> {
        use EventKind::{
            AssignmentCancelled, AssignmentDispatched, AssignmentTimedOut, MergeApproved, PermissionAnswered,
        };
        if matches!(
            event.kind,
            AssignmentDispatched | AssignmentCancelled | AssignmentTimedOut | MergeApproved | PermissionAnswered
        ) || FOLLOW_UP_KINDS.contains(&event.kind)
        {
            self.route_to_worker(system, event).await?;
        }
        if CONTEXT_KINDS.contains(&event.kind) {
            self.route_to_listeners(&mut self.reader(system).await?, event).await?;
        }
        if event.kind.ends_access() {
            self.drop_revoked(&mut self.reader(system).await?).await?;
        }
        Ok(())
    }

    async fn route_to_worker(&self, system: &Actor, event: &Event) -> Result<()> {
        let (hubs, workspace) = (&self.0.hubs, system.workspace.id);
        let (Some(id), Some(Principal { id: agent, .. })) = (event.assignment_id, event.after(Field::Agent)) else {
            return Ok(());
        };
        let Some(connection) = hubs.connection(workspace, agent) else { return Ok(()) };
        let mut reader = self.reader(system).await?;
        if !reader.db.exists(sql!("presence WHERE agent_id = ? AND connection = ?", agent, connection)).await? {
            return Ok(());
        }
        let assignment = reader.assignment(id).await?;
        let push = match assignment.status {
            _ if FOLLOW_UP_KINDS.contains(&event.kind) => {
                Push::follow_ups_of(&assignment).for_each(|push| hubs.send(workspace, agent, &connection, || push));
                return Ok(());
            }
            _ if event.kind == EventKind::MergeApproved => assignment.merge_order().map(Push::Merge),
            _ if event.kind == EventKind::PermissionAnswered => Push::answer_to(&assignment),
            AssignmentStatus::Dispatched => {
                let agents = reader.scope_of(agent).await?;
                reader.set_scope(agents);
                // It may have ended just now, and with it the agent's sight of its ticket.
                Error::unless_refused(reader.briefing(&assignment).await)?.map(Box::new).map(Push::Assignment)
            }
            _ if event.kind == EventKind::AssignmentDispatched => None,
            _ => Some(Push::cancelled(assignment)),
        };
        push.into_iter().for_each(|push| hubs.send(workspace, agent, &connection, || push));
        Ok(())
    }

    async fn route_to_listeners(&self, reader: &mut Reader, event: &Event) -> Result<()> {
        let Some(channel) = event.channel() else { return Ok(()) };
        let query = sql!(
            "SELECT l.agent_id, connection FROM @listeners l CROSS JOIN presence
             WHERE l.channel_id = ? AND l.after_seq < ?
               AND presence.agent_id = l.agent_id AND connection IS NOT NULL",
            channel,
            event.seq
        );
        let mut listeners: Vec<(PrincipalId, String)> = reader.db.all(query).await?;
        listeners.retain(|&(agent, _)| Some(agent) != event.actor.id);
        if let Some(project) = reader.private_home_of(Some(channel)).await? {
            let place = Place { project: Some(project), ticket: event.ticket_id };
            for (agent, connection) in std::mem::take(&mut listeners) {
                listeners.extend(reader.scope_of(agent).await?.sees(place).then_some((agent, connection)));
            }
        }
        if listeners.is_empty() {
            return Ok(());
        }
        for (_, entry) in reader.entries_where(sql!("e.seq = ?", event.seq), 1).await? {
            for (agent, connection) in &listeners {
                let push = || Push::Channel(Box::new(ChannelEvent::new(channel, &entry, *agent)));
                self.0.hubs.send(reader.workspace, *agent, connection, push);
            }
        }
        Ok(())
    }

    async fn drop_revoked(&self, reader: &mut Reader) -> Result<()> {
        let workspace = reader.workspace;
        // Taken before the query, so that a line with a token newer than the answer is left alone.
        let held = |hub: &Hub| hub.lines.iter().map(|(&agent, line)| (agent, line.token)).collect::<Vec<_>>();
        let held = self.0.hubs.lock().get(&workspace).map(held).unwrap_or_default();
        let valid: Vec<Option<TokenId>> = reader.db.all(sql!("SELECT id FROM @tokens")).await?;
        if let Some(hub) = self.0.hubs.lock().get_mut(&workspace) {
            for (agent, token) in held {
                if !valid.contains(&token) && hub.lines.get(&agent).is_some_and(|line| line.token == token) {
                    hub.part(agent, Parting::Revoked);
                }
            }
        }
        Ok(())
    }
}
