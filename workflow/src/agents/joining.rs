//! Joining with the workspace's join token: the request, an admin's decision, and the credentials.

use std::pin::pin;

use baton_domain::agents::{
    Agent, AgentPatch, ApproveJoin, CloseJoin, EditAgent, JoinRequest, JoinToken, Joined, RejectJoin, RequestToJoin,
    RotateJoinToken,
};
use baton_domain::audit::EventKind;
use baton_domain::ids::PrincipalId;
use baton_domain::members::{Access, Actor, Via};
use baton_domain::{Code, Refusal};
use futures::StreamExt;

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::members::WORKSPACE;
use crate::secrets::{issue, new_id, sha256};
use crate::store::Json;
use crate::{Baton, Error, Result};

impl Baton {
    /// Baton itself in the token's workspace. The holder may only ask to join: run nothing else in its name.
    pub async fn doorkeeper(&self, join_token: &str) -> Result<Actor> {
        let query = sql!("SELECT {WORKSPACE} FROM workspaces w WHERE w.join_token_hash = ?", sha256(join_token));
        let unknown = || Refusal::new(Code::Unauthenticated, "This join token is unknown or has been replaced.");
        Ok(Actor::system(self.pools().read().await?.first(query).await?.ok_or_else(unknown)?, Via::Bridge))
    }

    /// Those that wait for a decision, oldest first.
    pub async fn join_requests(&self, actor: &Actor) -> Result<Vec<JoinRequest>> {
        actor.authorize(Access::Admin)?;
        let mut reader = self.reader(actor).await?;
        let mut requests = reader.waiting().await?;
        for request in &mut requests {
            request.name_taken = reader.find_agent(&request.name.as_str().into()).await?.is_some();
        }
        Ok(requests)
    }

    /// Returns once an admin has decided. [`CloseJoin`] then tells how.
    pub async fn join_decided(&self, doorkeeper: &Actor, request: PrincipalId) -> Result<()> {
        let is_decision = |kind| matches!(kind, EventKind::JoinApproved | EventKind::JoinRejected);
        let decisions =
            self.follow(doorkeeper, None).await?.filter(|event| std::future::ready(is_decision(event.kind)));
        let mut decisions = pin!(decisions);
        while self.reader(doorkeeper).await?.waiting().await?.iter().any(|waiting| waiting.id == request) {
            decisions.next().await.ok_or_else(|| Error::fault("the event feed ended"))?;
        }
        Ok(())
    }
}

impl Reader {
    async fn waiting(&mut self) -> Result<Vec<JoinRequest>> {
        let query = sql!("SELECT record FROM @join_requests WHERE agent_id IS NULL ORDER BY id");
        self.db.records(query).await
    }

    async fn waiting_request(&mut self, id: PrincipalId) -> Result<JoinRequest> {
        let request = self.waiting().await?.into_iter().find(|request| request.id == id);
        Ok(request.ok_or_else(|| Refusal::not_found("agent waiting to join as", id))?)
    }
}

impl Handle for RotateJoinToken {
    async fn handle(self, writer: &mut Writer) -> Result<JoinToken> {
        let (secret, hash) = issue("join");
        let update = sql!("UPDATE workspaces SET join_token_hash = ? WHERE id = ?", hash, writer.workspace);
        writer.db.execute(update).await?;
        writer.record(Entry::new(EventKind::JoinTokenRotated, &writer.actor.workspace.name)).await?;
        Ok(JoinToken { token: Some(secret) })
    }
}

impl Handle for RequestToJoin {
    async fn handle(self, writer: &mut Writer) -> Result<JoinRequest> {
        let request = self.checked(new_id(), writer.waiting().await?.len(), writer.now)?;
        let row = columns! { id: request.id, workspace_id: writer.workspace, record: Json(&request) };
        writer.db.execute(row.insert_into("join_requests")).await?;
        writer.record(Entry::new(EventKind::JoinRequested, &request.name)).await?;
        Ok(request)
    }
}

impl Handle for ApproveJoin {
    async fn handle(self, writer: &mut Writer) -> Result<Agent> {
        let request = writer.waiting_request(self.request).await?;
        let name = self.admission.name.unwrap_or(request.name);
        let replaced = writer.find_agent(&name.as_str().into()).await?.filter(|_| self.admission.replace);
        let patch = AgentPatch {
            name: Some(name),
            description: Some(request.description),
            capabilities: Some(request.capabilities),
            ..AgentPatch::default()
        };
        let agent = match replaced {
            Some(agent) => {
                writer.revoke_tokens_of(agent.id).await?;
                // An earlier approval whose credentials are yet to be collected is revoked with the rest.
                writer.db.execute(sql!("DELETE FROM join_requests WHERE agent_id = ?", agent.id)).await?;
                EditAgent { agent: agent.id.into(), patch }.handle(writer).await?
            }
            None => writer.create_agent(request.id, &patch).await?,
        };
        writer.db.execute(sql!("UPDATE join_requests SET agent_id = ? WHERE id = ?", agent.id, request.id)).await?;
        writer.record(Entry::new(EventKind::JoinApproved, &agent.name)).await?;
        Ok(agent)
    }
}

impl Handle for RejectJoin {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let request = writer.waiting_request(self.request).await?;
        writer.db.execute(sql!("DELETE FROM join_requests WHERE id = ?", request.id)).await?;
        writer.record(Entry::new(EventKind::JoinRejected, &request.name)).await.map(drop)
    }
}

impl Handle for CloseJoin {
    async fn handle(self, writer: &mut Writer) -> Result<Joined> {
        let delete = sql!(
            "DELETE FROM join_requests WHERE workspace_id = ? AND id = ? RETURNING agent_id, record",
            writer.workspace,
            self.request
        );
        match writer.db.first::<(Option<PrincipalId>, Json<JoinRequest>)>(delete).await? {
            Some((Some(agent), _)) => match writer.worker(agent).await? {
                Some(agent) => writer.equip(agent, "Bridge").await.map(Some).map(Joined),
                None => Ok(Joined(None)),
            },
            Some((None, Json(request))) => {
                writer.record(Entry::new(EventKind::JoinWithdrawn, &request.name)).await.map(|_| Joined(None))
            }
            None => Ok(Joined(None)),
        }
    }
}
