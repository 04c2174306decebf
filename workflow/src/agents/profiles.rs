//! Finding, making, editing and pausing agents.

use baton_domain::{
    Code, Refusal,
    agents::{Agent, AgentPatch, CreateAgent, EditAgent, NoteOffer, Profile, SILENCE, SetPaused, agent_name},
    audit::{Change, EventKind, Field},
    ids::{PrincipalId, PrincipalRef},
    limits,
    members::{Actor, CreateToken, Issued, Principal, PrincipalKind, Role},
    search::fold,
};

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    members::PRINCIPAL,
    secrets::new_id,
    store::{Json, Load, Row, Sql},
};

impl Load for Agent {
    fn load(row: &mut Row) -> Result<Self> {
        let Principal { id, name, kind } = row.take()?;
        let profile = row.take::<Option<Json<Profile>>>()?.map(|Json(profile)| profile).unwrap_or_default();
        let profile = Profile { fallback_agent: row.take()?, ..profile };
        let (version, capacity, ignores_mentions, rests_until) = row.take()?;
        let (online, last_seen_at, created_at) = row.take()?;
        Ok(Self {
            id,
            version,
            name,
            kind,
            profile,
            online,
            capacity,
            ignores_mentions,
            rests_until,
            last_seen_at,
            created_at,
        })
    }
}

impl Baton {
    /// By name.
    pub async fn agents(&self, actor: &Actor) -> Result<Vec<Agent>> {
        let mut agents = self.reader(actor).await?.agents_where(sql!("p.kind = ?", PrincipalKind::Agent)).await?;
        agents.sort_by_cached_key(|agent| fold(&agent.name));
        Ok(agents)
    }

    pub async fn agent(&self, actor: &Actor, agent: &PrincipalRef) -> Result<Agent> {
        self.reader(actor).await?.agent(agent).await
    }
}

impl Reader {
    /// A guest may know an agent as a member of its project, but not as a taker of work.
    pub async fn agents_where(&mut self, condition: Sql) -> Result<Vec<Agent>> {
        if self.scope().is_guests() {
            return Ok(Vec::new());
        }
        let query = sql!(
            "SELECT {PRINCIPAL}, a.profile, fallback.id, fallback.name, fallback.kind, COALESCE(a.version, 1), a.capacity,
                 COALESCE(a.ignores_mentions, 0), CASE WHEN a.rests_until > ? AND fallback.id IS NOT NULL THEN a.rests_until END,
                 CAST(CASE WHEN connection IS NOT NULL AND seen_at > ? THEN 1 ELSE 0 END AS BIGINT), seen_at, p.created_at
             FROM @principals p LEFT JOIN @agents a ON a.id = p.id LEFT JOIN presence ON presence.agent_id = p.id
             LEFT JOIN @all_principals fallback ON fallback.id = a.fallback_id AND fallback.removed_at IS NULL
             WHERE p.removed_at IS NULL AND ?", self.now, self.now - SILENCE, condition);
        self.db.all(query).await
    }

    pub async fn agent(&mut self, reference: &PrincipalRef) -> Result<Agent> {
        Ok(self.find_agent(reference).await?.ok_or_else(|| Refusal::not_found("agent", reference))?)
    }

    pub(super) async fn find_agent(&mut self, reference: &PrincipalRef) -> Result<Option<Agent>> {
        let named = match (reference.id(), reference.as_str().trim_start_matches('@')) {
            (Some(id), _) => sql!("p.id = ?", id),
            (None, "me") => sql!("p.id = ?", self.actor.id()),
            (None, name) => sql!("p.folded_name = ?", fold(name)),
        };
        Ok(self.agents_where(sql!("p.kind = ? AND ?", PrincipalKind::Agent, named)).await?.pop())
    }

    /// Any member as a taker of work, unless they have left.
    pub async fn worker(&mut self, id: PrincipalId) -> Result<Option<Agent>> {
        Ok(self.agents_where(sql!("p.id = ?", id)).await?.pop())
    }

    async fn free_name(&mut self, name: &str, own: PrincipalId) -> Result<String> {
        let name = agent_name(name)?;
        match self.find_agent(&name.as_str().into()).await? {
            Some(other) if other.id != own => {
                Err(Refusal::new(Code::AlreadyExists, format!("There is an agent called {} already.", other.name))
                    .into())
            }
            _ => Ok(name),
        }
    }

    async fn patched_profile(&mut self, agent: &Agent, patch: &AgentPatch) -> Result<Profile> {
        let mut profile = agent.profile.clone();
        patch.apply_values(&mut profile)?;
        match &patch.fallback_agent {
            Some(Some(fallback)) => profile.fallback_agent = Some(self.agent(fallback).await?.principal()),
            Some(None) => profile.fallback_agent = None,
            None => {}
        }
        if let Some(people) = &patch.takes_work_from {
            profile.takes_work_from.clear();
            for person in people {
                let person = self.principal(person).await?;
                if !profile.takes_work_from.contains(&person) {
                    profile.takes_work_from.push(person);
                }
            }
        }
        agent.check_profile(&profile)?;
        Ok(profile)
    }
}

impl Writer {
    pub(super) async fn create_agent(&mut self, id: PrincipalId, patch: &AgentPatch) -> Result<Agent> {
        let name = self.free_name(patch.name.as_deref().unwrap_or_default(), id).await?;
        let member = self.add_principal(id, &name, None, Role::Member).await?;
        let blank = self.agent(&id.into()).await?;
        let profile = self.patched_profile(&blank, patch).await?;
        self.store_profile(id, &profile).await?;
        self.record(Entry::new(EventKind::AgentCreated, &name).changes(blank.profile.changes_to(&profile))).await?;
        self.welcome_awaited(&member).await?;
        Ok(Agent { profile, ..blank })
    }

    /// Makes a token for the agent, and hands both back.
    pub(super) async fn equip(&mut self, agent: Agent, token_name: &str) -> Result<Issued<Agent>> {
        let issued = CreateToken { name: token_name.into(), holder: Some(agent.id.into()) }.handle(self).await?;
        Ok(Issued { item: agent, token: issued.token })
    }

    async fn store_profile(&mut self, id: PrincipalId, profile: &Profile) -> Result<()> {
        let fallback = profile.fallback_agent.as_ref().map(|fallback| fallback.id);
        let key = columns! { id: id };
        let rest = columns! { workspace_id: self.workspace, fallback_id: fallback, profile: Json(profile) };
        self.db.execute(key.upsert_into("agents", rest)).await.map(drop)
    }
}

impl Handle for CreateAgent {
    async fn handle(self, writer: &mut Writer) -> Result<Issued<Agent>> {
        let agent = writer.create_agent(new_id(), &self.0).await?;
        writer.equip(agent, "First token").await
    }
}

impl Handle for EditAgent {
    async fn handle(self, writer: &mut Writer) -> Result<Agent> {
        let before = writer.agent(&self.agent).await?;
        let name = writer.free_name(self.patch.name.as_ref().unwrap_or(&before.name), before.id).await?;
        let profile = writer.patched_profile(&before, &self.patch).await?;
        let mut changes = before.profile.changes_to(&profile);
        changes.extend(Change::between(Field::Name, &before.name, &name));
        let mut after = Agent { name, profile, ..before.clone() };
        writer.revise(&before, &mut after, self.patch.expected_version).await?;
        if !changes.is_empty() {
            let names = columns! { name: after.name, folded_name: fold(&after.name) }.assignments();
            writer.db.execute(sql!("UPDATE principals SET ? WHERE id = ?", names, after.id)).await?;
            writer.store_profile(after.id, &after.profile).await?;
            writer.db.execute(sql!("UPDATE agents SET version = ? WHERE id = ?", after.version, after.id)).await?;
            writer.record(Entry::new(EventKind::AgentUpdated, &after.name).changes(changes)).await?;
            writer.dispatch_queued(after.id).await?;
        }
        if after.profile.budget_cents != before.profile.budget_cents {
            writer.rebudget(after.id.into(), after.profile.budget_cents).await?;
        }
        Ok(after)
    }
}

impl Handle for NoteOffer {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let capacity = self.offer.parallel.map(|most| limits::count("parallel", most)).transpose()?.map(i64::from);
        let said = columns! { capacity: capacity, ignores_mentions: self.offer.ignores_mentions };
        writer.db.execute(sql!("UPDATE agents SET ? WHERE id = ?", said.assignments(), self.agent)).await?;
        let agent = writer.agent(&self.agent.into()).await?;
        writer.requeue_excess(&agent).await?;
        writer.dispatch_queued(agent.id).await
    }
}

impl Handle for SetPaused {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let Some(agent) = &self.agent else { return writer.set_all_paused(self.paused).await };
        let agent = writer.agent(agent).await?;
        let wakes = !self.paused && agent.rests_until.is_some();
        if wakes {
            writer.end_rest(agent.id).await?;
        }
        if wakes || agent.profile.paused != self.paused {
            writer.store_profile(agent.id, &Profile { paused: self.paused, ..agent.profile }).await?;
            let kind = if self.paused { EventKind::AgentPaused } else { EventKind::AgentResumed };
            writer.record(Entry::new(kind, &agent.name)).await?;
            writer.dispatch_queued(agent.id).await?;
        }
        Ok(())
    }
}
