//! The workspace's settings for agents, and who answers for their work.

use baton_domain::{
    Refusal,
    agents::{EditPolicy, Policy},
    assignments::{AssignmentStatus, Chain},
    audit::EventKind,
    members::{Actor, Member, Principal, Role},
};
use jiff::tz::TimeZone;

use crate::{
    Baton, Error, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    store::Json,
};

impl Baton {
    pub async fn policy(&self, actor: &Actor) -> Result<Policy> {
        let mut reader = self.reader(actor).await?;
        reader.refuse_guests("settings of agents")?;
        reader.policy().await
    }

    /// The name of the zone in which the workspace's days begin and end.
    pub async fn time_zone(&self, actor: &Actor) -> Result<String> {
        Ok(self.reader(actor).await?.policy().await?.time_zone)
    }
}

impl Reader {
    pub async fn policy(&mut self) -> Result<Policy> {
        let query = sql!("SELECT agent_policy FROM workspaces WHERE id = ?", self.workspace);
        self.db.one(query).await.map(|Json(policy)| policy)
    }

    /// The zone of this name, or the workspace's.
    pub async fn time_zone(&mut self, name: Option<&str>) -> Result<TimeZone> {
        let default = self.policy().await?.time_zone;
        let name = name.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(&default);
        let unknown = |_| Refusal::invalid(format!("\"{name:.80}\" is not a time zone. Name one like Europe/Paris."));
        Ok(TimeZone::get(name).map_err(unknown)?)
    }

    /// Whoever started the chain, if they can still decide, or else the coordinator.
    pub async fn responsible_for(&mut self, chain: &Chain) -> Result<Principal> {
        match self.decider(chain.started_by.as_ref()).await? {
            Some(starter) => Ok(starter),
            None => self.coordinator().await,
        }
    }

    pub async fn coordinator(&mut self) -> Result<Principal> {
        let chosen = self.policy().await?.coordinator;
        if let Some(chosen) = self.decider(chosen.as_ref()).await? {
            return Ok(chosen);
        }
        self.first_owner().await
    }

    pub async fn first_owner(&mut self) -> Result<Principal> {
        let owners = self.members_where(sql!("p.role = ?", Role::Owner)).await?;
        let first = owners.iter().min_by_key(|owner| owner.id).map(Member::principal);
        first.ok_or_else(|| Error::fault("a workspace has no owner"))
    }

    /// The person, if they are one and can still decide.
    pub async fn decider(&mut self, person: Option<&Principal>) -> Result<Option<Principal>> {
        let Some(person) = person else { return Ok(None) };
        let member = self.members_where(sql!("p.id = ?", person.id)).await?.pop();
        Ok(member.filter(Member::can_decide).map(|member| member.principal()))
    }
}

impl Writer {
    pub(super) async fn set_all_paused(&mut self, paused: bool) -> Result<()> {
        let policy = self.policy().await?;
        if policy.all_paused == paused {
            return Ok(());
        }
        self.store_policy(&Policy { all_paused: paused, ..policy }).await?;
        let kind = if paused { EventKind::AllAgentsPaused } else { EventKind::AllAgentsResumed };
        self.record(Entry::new(kind, &self.actor.workspace.name)).await?;
        let waiting = sql!("SELECT DISTINCT agent_id FROM @all_assignments WHERE status = ?", AssignmentStatus::Queued);
        for agent in self.db.all(waiting).await? {
            self.dispatch_queued(agent).await?;
        }
        Ok(())
    }

    async fn store_policy(&mut self, policy: &Policy) -> Result<()> {
        let update = sql!("UPDATE workspaces SET agent_policy = ? WHERE id = ?", Json(policy), self.workspace);
        self.db.execute(update).await.map(drop)
    }
}

impl Handle for EditPolicy {
    async fn handle(self, writer: &mut Writer) -> Result<Policy> {
        let before = writer.policy().await?;
        let mut after = before.clone();
        self.apply_values(&mut after)?;
        match &self.coordinator {
            Some(Some(coordinator)) => after.set_coordinator(Some(&writer.member(coordinator).await?))?,
            Some(None) => after.set_coordinator(None)?,
            None => {}
        }
        if let Some(name) = &self.time_zone {
            after.time_zone = writer.time_zone(Some(name)).await?.iana_name().unwrap_or("UTC").to_owned();
        }
        let changes = before.changes_to(&after);
        if !changes.is_empty() {
            writer.store_policy(&after).await?;
            writer
                .record(Entry::new(EventKind::WorkspaceUpdated, &writer.actor.workspace.name).changes(changes))
                .await?;
        }
        Ok(after)
    }
}
