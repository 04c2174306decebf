//! Stores an agent's command for a person's decision, and runs it once if that is yes.

use std::collections::BTreeSet;

use baton_domain::assignments::Chain;
use baton_domain::audit::{Change, Event, EventKind, Field};
use baton_domain::delegation::{
    Approval, ApprovalStatus, DecideApproval, Trial, changes_something, check_decider, check_room_for_approval,
    check_unpaused, effects_of, trial_of, unapproved,
};
use baton_domain::ids::{ApprovalId, ChannelId, ProjectId};
use baton_domain::inbox::InboxKind;
use baton_domain::members::{Actor, Principal, Role, Via};
use baton_domain::{Command, Refusal, limits};
use serde::{Deserialize, Serialize};

use crate::audit::{Entry, RECORD};
use crate::command::{Handle, Reader, Residue, Setting, Trace, Writer};
use crate::inbox::NewInboxItem;
use crate::secrets::{fingerprint, new_id};
use crate::store::Json;
use crate::{Baton, Error, Result};

/// An approval with all that is needed to carry it out.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredApproval {
    approval: Approval,
    command: Command,
    idempotency_key: Option<String>,
    via: Via,
    chain: Chain,
    setting: Setting,
    /// The channels that the trial touched, some of which were undone with it.
    places: Vec<ChannelId>,
    /// The private projects that the trial touched. It is seen only by those who see them all, and by its agent.
    #[serde(default)]
    private: Vec<ProjectId>,
}

impl StoredApproval {
    fn show(&mut self, trial: Vec<Event>) -> Result<()> {
        self.approval.fingerprint = fingerprint(&effects_of(&trial))?;
        self.approval.preview = unapproved(trial);
        Ok(())
    }
}

impl Baton {
    /// With the preview that it had when it was last put to a person.
    pub async fn approval_as_asked(&self, actor: &Actor, id: ApprovalId) -> Result<Approval> {
        let mut reader = self.reader(actor).await?;
        let stored = reader.stored_approval(id).await?;
        reader.shown(stored.approval).await
    }

    /// A person is shown what a pending one would do now, by a trial that is never committed.
    pub async fn approval(&self, actor: &Actor, id: ApprovalId) -> Result<Approval> {
        let mut stored = self.reader(actor).await?.stored_approval(id).await?;
        if actor.is_human() && stored.approval.status == ApprovalStatus::Pending {
            match self.trial(actor).await?.run_approved(&stored).await? {
                Ok(events) => stored.show(events)?,
                Err(refusal) => stored.approval.obstacle = Some(refusal.detail),
            }
        }
        self.reader(actor).await?.shown(stored.approval).await
    }
}

impl Reader {
    async fn stored_approval(&mut self, id: ApprovalId) -> Result<StoredApproval> {
        let query = sql!("SELECT record FROM @approvals WHERE id = ?", id);
        let missing = || Refusal::not_found("approval", id);
        let stored: StoredApproval = self.db.records(query).await?.pop().ok_or_else(missing)?;
        let place = self.place_of(stored.approval.channel.as_ref().map(|channel| channel.id)).await?;
        let is_own = Some(stored.approval.agent.id) == self.actor.id();
        let sees_projects = is_own || stored.private.iter().all(|&project| self.scope().sees_project(Some(project)));
        if self.scope().sees(place) && sees_projects { Ok(stored) } else { Err(missing().into()) }
    }

    async fn events_since(&mut self, seq: i64) -> Result<Vec<Event>> {
        let query = sql!("SELECT {RECORD} FROM @all_events e WHERE e.seq > ? ORDER BY e.seq", seq);
        self.db.all(query).await
    }
}

impl Writer {
    /// Turns the command that has just run into a request for approval, unless it changed nothing.
    pub(super) async fn ask_approval(
        &mut self,
        agent: Principal,
        command: Command,
        key: Option<String>,
        since: i64,
    ) -> Result<()> {
        let preview = self.events_since(since).await?;
        if !changes_something(&preview) {
            return Ok(());
        }
        let query = sql!(
            "SELECT id, command_hash FROM @approvals WHERE agent_id = ? AND status = ?",
            agent.id,
            ApprovalStatus::Pending
        );
        let (pending, hash): (Vec<(ApprovalId, String)>, _) = (self.db.all(query).await?, fingerprint(&command)?);
        if let Some(&(same, _)) = pending.iter().find(|(_, other)| *other == hash) {
            return Err(self.stored_approval(same).await?.approval.awaited().into());
        }
        check_room_for_approval(pending.len())?;
        let mut private = Vec::new();
        for project in BTreeSet::from_iter(preview.iter().map(|event| event.project_id)) {
            private.extend(self.if_private(project).await?);
        }
        let approval = Approval {
            id: new_id(),
            status: ApprovalStatus::Pending,
            agent,
            fingerprint: fingerprint(&effects_of(&preview))?,
            preview,
            obstacle: None,
            channel: None,
            created_at: self.now,
            decided_by: None,
            outcome: None,
        };
        let (awaited, places) = (approval.awaited(), self.trace.places());
        let chain = self.caller_chain(places.first().copied(), None).await?;
        let setting = Setting {
            chain: self.caller_chain(None, None).await?,
            channel: self.trace.current_channel(),
            assignment: self.trace.assignment_for(places.first().copied()),
        };
        let stored = StoredApproval {
            approval,
            command,
            idempotency_key: key,
            via: self.actor.via,
            chain,
            setting,
            places,
            private,
        };
        Err(self.refuse_leaving(awaited, Residue::Approval(Box::new(stored))))
    }

    pub async fn file_approval(&mut self, mut stored: StoredApproval) -> Result<()> {
        for place in std::mem::take(&mut stored.places) {
            // Its outcome is told there, so that must be as private as what it changes.
            let home = self.private_home_of(Some(place)).await?;
            let may_say = stored.private.iter().all(|&project| Some(project) == home);
            stored.approval.channel = Error::unless_refused(self.channel(&place.into()).await)?.filter(|_| may_say);
            if stored.approval.channel.is_some() {
                break;
            }
        }
        self.store_approval(&stored).await?;
        let news = NewInboxItem::on_approval(InboxKind::Approval, &stored.approval, &stored.approval.summary())
            .within(stored.private);
        self.ask(&stored.chain, news).await.map(drop)
    }

    async fn store_approval(&mut self, stored: &StoredApproval) -> Result<()> {
        let StoredApproval { approval, command, .. } = stored;
        let rest = columns! {
            workspace_id: self.workspace,
            agent_id: approval.agent.id,
            status: approval.status,
            command_hash: fingerprint(command)?,
            record: Json(stored),
        };
        self.db.execute(columns! { id: approval.id }.upsert_into("approvals", rest)).await.map(drop)
    }

    /// Runs the command as its agent's, under every rule as of now. A refusal is the outcome, and not an error.
    async fn run_approved(&mut self, stored: &StoredApproval) -> Result<Trial> {
        let principal = Some(stored.approval.agent.clone());
        let agent =
            Actor { principal, role: Role::Member, via: stored.via, token: None, run: None, ..self.actor.clone() };
        let (since, trace) = (self.counters.head.seq, std::mem::take(&mut self.trace));
        let approved = Trace::approved(self.actor.principal.clone(), stored.setting.clone());
        let outcome =
            self.acting_as(agent).attempt(stored.command.clone(), stored.idempotency_key.clone(), approved).await;
        self.trace = trace;
        match outcome? {
            Ok(_) => self.events_since(since).await.map(trial_of),
            Err(Error::Refused(refusal)) => Ok(Err(refusal)),
            Err(fault) => Err(fault),
        }
    }

    /// Carries the command out, unless that would do something other than what its approver `saw`.
    async fn approve(&mut self, stored: &StoredApproval, saw: Option<String>) -> Result<Trial> {
        let saw = saw.map_or_else(|| fingerprint(&effects_of(&stored.approval.preview)), Ok)?;
        let trial = self.run_approved(stored).await?;
        check_unpaused(&trial)?;
        match trial {
            Ok(done) if fingerprint(&effects_of(&done))? != saw => {
                let mut renewed = stored.clone();
                renewed.show(done)?;
                Err(self.refuse_leaving(renewed.approval.superseding(), Residue::Approval(Box::new(renewed))))
            }
            outcome => Ok(outcome),
        }
    }
}

impl Handle for DecideApproval {
    async fn handle(self, writer: &mut Writer) -> Result<Approval> {
        let mut stored = writer.stored_approval(self.approval).await?;
        stored.approval.check_pending()?;
        let is_asked = writer.is_asked_about(self.approval).await?;
        check_decider(&writer.actor, is_asked)?;
        let reason = limits::optional_prose("reason", self.reason.as_deref())?;
        let run = if self.approve { Some(writer.approve(&stored, self.preview).await?) } else { None };
        let outcome = stored.approval.decide(&writer.actor, run, reason.as_deref());
        writer.store_approval(&stored).await?;
        writer.settle(self.approval, &[InboxKind::Approval]).await?;

        let StoredApproval { approval, chain, private, .. } = stored;
        let verdict = if self.approve { ApprovalStatus::Approved } else { ApprovalStatus::Rejected };
        let decided = Entry::anywhere(EventKind::ApprovalDecided, approval.channel.as_ref(), &approval.agent.name)
            .changes([
                Change::new(Field::Approval, ApprovalStatus::Pending, verdict),
                Change::added(Field::Agent, &approval.agent),
            ]);
        writer.record(decided.or_project(private.first().copied()).note(reason)).await?;
        writer.notify(approval.agent.id, NewInboxItem::on_approval(InboxKind::Outcome, &approval, &outcome)).await?;
        if let Some(channel) = &approval.channel {
            writer.tell(&approval.agent, channel, &chain, &outcome).await?;
        }
        Ok(approval)
    }
}
