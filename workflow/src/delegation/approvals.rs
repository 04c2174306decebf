//! Stores an agent's command for a person's decision, and runs it once if that is yes.

use baton_domain::{
    Code, Command, Refusal,
    assignments::Chain,
    audit::{Change, Event, EventKind, Field},
    delegation::{Approval, ApprovalStatus, DecideApproval, MOST_PENDING, effects_of, summary_of},
    ids::{ApprovalId, ChannelId},
    inbox::InboxKind,
    limits,
    members::{Access, Actor, Principal, Role, Via},
};
use serde::{Deserialize, Serialize};

use crate::{
    Baton, Error, Result,
    audit::{Entry, RECORD},
    execute::Handle,
    inbox::Letter,
    secrets::{fingerprint, new_id},
    store::Json,
    trace::{Residue, Setting, Trace},
    transaction::{Reader, Writer},
};

/// An approval with all that is needed to carry it out.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Petition {
    approval: Approval,
    command: Command,
    idempotency_key: Option<String>,
    via: Via,
    chain: Chain,
    setting: Setting,
    /// The channels that the trial touched, some of which were undone with it.
    places: Vec<ChannelId>,
}

impl Petition {
    fn show(&mut self, trial: Vec<Event>) -> Result<()> {
        self.approval.fingerprint = fingerprint(&effects_of(&trial))?;
        self.approval.preview = unapproved(trial);
        Ok(())
    }
}

fn unapproved(trial: Vec<Event>) -> Vec<Event> {
    trial.into_iter().map(|event| Event { approved_by: None, ..event }).collect()
}

impl Baton {
    /// With the preview that it had when it was last put to a person.
    pub async fn approval_as_asked(&self, actor: &Actor, id: ApprovalId) -> Result<Approval> {
        self.reader(actor).await?.stored_petition(id).await.map(|petition| petition.approval)
    }

    /// A person is shown what a pending one would do now, by a trial that is never committed.
    pub async fn approval(&self, actor: &Actor, id: ApprovalId) -> Result<Approval> {
        let mut petition = self.reader(actor).await?.stored_petition(id).await?;
        if actor.is_human() && petition.approval.status == ApprovalStatus::Pending {
            match self.writer(actor).await?.run_approved(&petition).await? {
                Ok(events) => petition.show(events)?,
                Err(refusal) => petition.approval.obstacle = Some(refusal.detail),
            }
        }
        Ok(petition.approval)
    }
}

impl Reader {
    async fn stored_petition(&mut self, id: ApprovalId) -> Result<Petition> {
        let query = sql!("SELECT record FROM approvals WHERE workspace_id = ? AND id = ?", self.workspace, id);
        Ok(self.db.records(query).await?.pop().ok_or_else(|| Refusal::not_found("approval", id))?)
    }

    async fn events_since(&mut self, seq: i64) -> Result<Vec<Event>> {
        let query = sql!(
            "SELECT {RECORD} FROM events e WHERE e.workspace_id = ? AND e.seq > ? ORDER BY e.seq",
            self.workspace,
            seq
        );
        self.db.all(query).await
    }
}

impl Writer {
    /// Turns the command that has just run into a request for approval, unless it changed nothing.
    pub(super) async fn petition(
        &mut self,
        agent: Principal,
        command: Command,
        key: Option<String>,
        since: i64,
    ) -> Result<()> {
        let preview = self.events_since(since).await?;
        if preview.iter().all(|event| event.kind.is_refusal()) {
            return Ok(());
        }
        let query = sql!(
            "SELECT id, command_hash FROM approvals WHERE workspace_id = ? AND agent_id = ? AND status = ?",
            self.workspace,
            agent.id,
            ApprovalStatus::Pending
        );
        let (pending, hash): (Vec<(ApprovalId, String)>, _) = (self.db.all(query).await?, fingerprint(&command)?);
        if let Some(&(same, _)) = pending.iter().find(|(_, other)| *other == hash) {
            return Err(self.stored_petition(same).await?.approval.awaited().into());
        }
        if pending.len() >= MOST_PENDING {
            return Err(
                Refusal::over_limit(format!("{MOST_PENDING} of your changes wait for approval already.")).into()
            );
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
        let petition =
            Petition { approval, command, idempotency_key: key, via: self.actor.via, chain, setting, places };
        Err(self.refuse_leaving(awaited, Residue::Petition(Box::new(petition))))
    }

    pub async fn file(&mut self, mut petition: Petition) -> Result<()> {
        for place in std::mem::take(&mut petition.places) {
            petition.approval.channel = Error::unless_refused(self.channel(&place.into()).await)?;
            if petition.approval.channel.is_some() {
                break;
            }
        }
        self.store_petition(&petition).await?;
        let letter = Letter::on_approval(InboxKind::Approval, &petition.approval, &petition.approval.summary());
        self.ask(&petition.chain, letter).await.map(drop)
    }

    async fn store_petition(&mut self, petition: &Petition) -> Result<()> {
        let Petition { approval, command, .. } = petition;
        let rest = columns! {
            workspace_id: self.workspace,
            agent_id: approval.agent.id,
            status: approval.status,
            command_hash: fingerprint(command)?,
            record: Json(petition),
        };
        self.db.execute(columns! { id: approval.id }.upsert_into("approvals", rest)).await.map(drop)
    }

    /// Runs the command as its agent's, under every rule as of now. A refusal is the outcome, and not an error.
    async fn run_approved(&mut self, petition: &Petition) -> Result<Result<Vec<Event>, Refusal>> {
        let principal = Some(petition.approval.agent.clone());
        let agent =
            Actor { principal, role: Role::Member, via: petition.via, token: None, run: None, ..self.actor.clone() };
        let (approver, trace) = (std::mem::replace(&mut self.actor, agent), std::mem::take(&mut self.trace));
        let since = self.counters.head.seq;
        let approved = Trace::approved(approver.principal.clone(), petition.setting.clone());
        let outcome = self.attempt(petition.command.clone(), petition.idempotency_key.clone(), approved).await;
        (self.actor, self.trace) = (approver, trace);
        match outcome? {
            Ok(_) => Ok(match self.events_since(since).await? {
                none if none.is_empty() => Err(Refusal::invalid("It would change nothing any more.")),
                ignored if ignored.iter().all(|event| event.kind.is_refusal()) => {
                    Err(Refusal::invalid(format!("{}.", summary_of(&unapproved(ignored)))))
                }
                done => Ok(done),
            }),
            Err(Error::Refused(refusal)) => Ok(Err(refusal)),
            Err(fault) => Err(fault),
        }
    }

    /// Carries the command out, unless that would do something other than what its approver `saw`.
    async fn approve(&mut self, petition: &Petition, saw: Option<String>) -> Result<Result<Vec<Event>, Refusal>> {
        let saw = saw.map_or_else(|| fingerprint(&effects_of(&petition.approval.preview)), Ok)?;
        match self.run_approved(petition).await? {
            Err(paused) if paused.code == Code::AgentPaused => {
                Err(Refusal::new(paused.code, format!("{paused} The request waits until then.")).into())
            }
            Ok(done) if fingerprint(&effects_of(&done))? != saw => {
                let mut renewed = petition.clone();
                renewed.show(done)?;
                let detail = format!(
                    "Nothing was done, because this would now do something else: {}. Look again, and decide.",
                    renewed.approval.summary()
                );
                let current = serde_json::to_value(&renewed.approval).ok().map(Box::new);
                let refusal = Refusal { current, ..Refusal::new(Code::VersionConflict, detail) };
                Err(self.refuse_leaving(refusal, Residue::Petition(Box::new(renewed))))
            }
            outcome => Ok(outcome),
        }
    }
}

impl Handle for DecideApproval {
    async fn handle(self, writer: &mut Writer) -> Result<Approval> {
        let mut petition = writer.stored_petition(self.approval).await?;
        petition.approval.check_pending()?;
        if !writer.is_asked_about(self.approval).await? {
            let theirs =
                |_| Refusal::forbidden("This approval is for the person responsible for the work, or an admin.");
            writer.actor.authorize(Access::Admin).map_err(theirs)?;
        }
        let (by, reason) = (writer.actor.name().to_owned(), limits::optional_prose("reason", self.reason.as_deref())?);
        let asked = petition.approval.summary();
        let (status, outcome) = match self.approve {
            false => (
                ApprovalStatus::Rejected,
                format!("{by} rejected your change ({asked}). {}", reason.as_deref().unwrap_or_default()),
            ),
            true => match writer.approve(&petition, self.preview).await? {
                Ok(done) => (
                    ApprovalStatus::Approved,
                    format!("{by} approved your change, and it was made: {}", summary_of(&done)),
                ),
                Err(why) => (
                    ApprovalStatus::Refused,
                    format!("{by} approved your change ({asked}), but it is now refused. {why}"),
                ),
            },
        };
        let approval = &mut petition.approval;
        (approval.status, approval.decided_by, approval.outcome) =
            (status, writer.actor.principal.clone(), Some(outcome.trim().into()));
        writer.store_petition(&petition).await?;
        writer.settle(self.approval, &[InboxKind::Approval]).await?;

        let Petition { approval, chain, .. } = petition;
        let verdict = if self.approve { ApprovalStatus::Approved } else { ApprovalStatus::Rejected };
        let decided = Entry::anywhere(EventKind::ApprovalDecided, approval.channel.as_ref(), &approval.agent.name)
            .changes([
                Change::new(Field::Approval, ApprovalStatus::Pending, verdict),
                Change::added(Field::Agent, &approval.agent),
            ]);
        writer.record(decided.note(reason)).await?;
        writer.notify(approval.agent.id, Letter::on_approval(InboxKind::Outcome, &approval, &outcome)).await?;
        if let Some(channel) = &approval.channel {
            writer.tell(&approval.agent, channel, &chain, &outcome).await?;
        }
        Ok(approval)
    }
}
