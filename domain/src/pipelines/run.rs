//! One run of a pipeline, and how it moves from step to step.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Pipeline, PipelineTrigger, Step};
use crate::{
    Code, Refusal,
    assignments::Chain,
    audit::Event,
    channels::ChannelTag,
    ids::{AssignmentId, PipelineId, RunId, TicketRef},
    limits,
    members::Principal,
    tickets::TicketTag,
};
use crate::{
    agents::Agent,
    assignments::{Assignment, AssignmentStatus},
    audit::ActorKind,
    delegation::Proposal,
    members::{Actor, Via},
};

/// The rest of a long result is on its assignment.
const RESULT_CHARS: usize = 16_000;

vocabulary! {
    /// Of a run, or of a step. Only a step can be pending.
    pub enum RunStatus("status of a run") {
        Pending = "pending",
        Running = "running",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled" | "canceled",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Run {
    pub id: RunId,
    pub pipeline_id: PipelineId,
    /// The pipeline's name.
    pub name: String,
    pub owner: Principal,
    pub status: RunStatus,
    pub trigger: PipelineTrigger,
    /// The event that started it.
    pub seq: i64,
    /// That event's actor.
    pub by: String,
    /// Whether that was a guest, whose changes start no agent's work until a member retries the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_guest: bool,
    /// As it was then.
    pub ticket: TicketTag,
    /// What its dispatches continue: the chain of the agent that triggered it, or a new one from its owner.
    pub chain: Chain,
    pub steps: Vec<RunStep>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunStep {
    pub step: Step,
    pub status: RunStatus,
    /// A dispatch's latest attempt.
    pub assignment_id: Option<AssignmentId>,
    /// What an approval asks.
    pub question: Option<String>,
    /// What came of it, or why it failed.
    pub result: Option<String>,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

/// What an assignment knows of the run that made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct RunTag {
    pub run_id: RunId,
    pub pipeline_id: PipelineId,
    /// The pipeline's name.
    pub name: String,
}

impl From<&Step> for RunStep {
    fn from(step: &Step) -> Self {
        let (step, status) = (step.clone(), RunStatus::Pending);
        Self { step, status, assignment_id: None, question: None, result: None, started_at: None, finished_at: None }
    }
}

impl Run {
    pub fn new(id: RunId, pipeline: &Pipeline, event: &Event, ticket: TicketTag, chain: Chain, now: Timestamp) -> Self {
        Self {
            id,
            pipeline_id: pipeline.id,
            name: pipeline.name.clone(),
            owner: pipeline.owner.clone(),
            status: RunStatus::Running,
            trigger: pipeline.trigger,
            seq: event.seq,
            by: event.actor.name.clone(),
            by_guest: false,
            ticket,
            chain,
            steps: pipeline.steps.iter().map(RunStep::from).collect(),
            created_at: now,
            finished_at: None,
        }
    }

    pub fn tag(&self) -> RunTag {
        RunTag { run_id: self.id, pipeline_id: self.pipeline_id, name: self.name.clone() }
    }

    /// How many steps are complete, which is the index of the current one.
    pub fn position(&self) -> usize {
        self.steps.iter().take_while(|step| step.status == RunStatus::Completed).count()
    }

    /// The ticket's channel, in which its work and its events are.
    pub fn channel(&self) -> ChannelTag {
        ChannelTag::of_ticket(self.ticket.id, &self.ticket.key)
    }

    /// Whether the run goes on, and its current step is in this state.
    pub fn is_at(&self, status: RunStatus) -> bool {
        self.status == RunStatus::Running && self.steps.get(self.position()).is_some_and(|step| step.status == status)
    }

    fn current(&mut self, status: RunStatus) -> Option<&mut RunStep> {
        let position = self.is_at(status).then(|| self.position())?;
        self.steps.get_mut(position)
    }

    pub fn note_attempt(&mut self, assignment: AssignmentId) {
        if let Some(step) = self.current(RunStatus::Running) {
            step.assignment_id = Some(assignment);
        }
    }

    pub fn note_question(&mut self, question: &str) {
        if let Some(step) = self.current(RunStatus::Running) {
            step.question = Some(limits::clipped(question, RESULT_CHARS));
        }
    }

    /// A failed step keeps its reason.
    pub fn cancel(&mut self, reason: &str, now: Timestamp) -> Result<(), Refusal> {
        match self.status {
            RunStatus::Running => self.end_step(RunStatus::Cancelled, reason, now),
            RunStatus::Failed => self.status = RunStatus::Cancelled,
            status => return Err(Refusal::invalid(format!("This run is {status} already."))),
        }
        Ok(())
    }

    pub fn awaits_approval(&self) -> bool {
        self.steps.iter().any(|it| it.status == RunStatus::Running && matches!(it.step, Step::Approval { .. }))
    }

    /// Starts the current step, unless it has been started.
    pub fn start_step(&mut self, now: Timestamp) -> Option<Step> {
        let current = self.current(RunStatus::Pending)?;
        (current.status, current.started_at) = (RunStatus::Running, Some(now));
        Some(current.step.clone())
    }

    /// Ends the current step, and the run with it unless there is another to take.
    pub fn end_step(&mut self, status: RunStatus, result: &str, now: Timestamp) {
        let position = self.position();
        if let Some(step) = self.steps.get_mut(position) {
            (step.status, step.result, step.finished_at) =
                (status, Some(limits::clipped(result, RESULT_CHARS)), Some(now));
        }
        if status != RunStatus::Completed || self.position() == self.steps.len() {
            (self.status, self.finished_at) = (status, Some(now));
        }
    }

    /// Goes back to the step that failed. From there it takes the pipeline's steps as they are now, since the fix may
    /// be in one of them.
    pub fn rewind(&mut self, pipeline: &Pipeline) -> Result<(), Refusal> {
        let position = self.position();
        if self.status != RunStatus::Failed {
            return Err(Refusal::invalid(format!("Only a failed run can be retried; this one is {}.", self.status)));
        }
        let rest = pipeline.steps.get(position..).filter(|rest| !rest.is_empty());
        let rest = rest.ok_or_else(|| Refusal::invalid(format!("The pipeline has no step {} now.", position + 1)))?;
        self.steps.splice(position.., rest.iter().map(RunStep::from));
        (self.status, self.finished_at, self.by_guest) = (RunStatus::Running, None, false);
        Ok(())
    }

    /// Whether a message step may set the agent to work by a mention.
    pub fn may_call_on(&self, agent: &Agent) -> bool {
        !self.by_guest && agent.check_takes_work_from(Some(&self.owner)).is_ok()
    }

    /// The work of a dispatch step.
    pub fn proposal<'a>(&self, agent: Agent, channel: &'a ChannelTag) -> Result<Proposal<'a>, Refusal> {
        if self.by_guest {
            let detail = format!("{} is a guest, and starts no agent's work. Retry the run to start it.", self.by);
            return Err(Refusal::forbidden(detail));
        }
        let chain = self.chain.clone().extended(agent.principal());
        Ok(Proposal { also_from: vec![self.owner.clone()], ..Proposal::new(agent, chain, channel) })
    }

    pub fn check_awaits_approval(&self, step: Option<usize>) -> Result<(), Refusal> {
        match self.awaits_approval() && step.is_none_or(|step| step == self.position() + 1) {
            true => Ok(()),
            false => Err(Refusal::new(Code::AlreadyDecided, "This run is not waiting for that approval.")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct RunFilter {
    pub pipeline: Option<PipelineId>,
    pub ticket: Option<TicketRef>,
    pub status: Option<RunStatus>,
}

/// Takes a failed run up again, at the step that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RetryRun {
    pub run: RunId,
}

/// Stops a run, and cancels the work of its current step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CancelRun {
    pub run: RunId,
}

impl Assignment {
    /// What comes of a dispatch step whose last attempt this was.
    pub fn step_outcome(&self) -> Result<String, Refusal> {
        match self.status {
            AssignmentStatus::Completed => Ok(self.result.clone().unwrap_or_default()),
            _ => Err(Refusal::invalid(self.outcome())),
        }
    }
}

/// The result of a message step that would have shown a private ticket to others.
pub const NOT_PUBLISHED: &str = "Not posted: the ticket is private, and the pipeline is not filtered to its project.";

/// On whose account a run goes, by the event that started it.
pub enum Cause {
    /// A person's own act, or Baton's: the run is its owner's.
    Person,
    /// A step of this work, or a change that was made in it.
    Work(AssignmentId),
    /// An agent's change outside any work, or one that a person's token made over MCP.
    Agent(Principal),
}

impl Cause {
    pub fn of(event: &Event) -> Self {
        match (event.assignment_id, event.actor.principal()) {
            _ if event.actor.kind == ActorKind::Human && event.via != Via::Mcp => Self::Person,
            (Some(work), _) => Self::Work(work),
            (None, Some(agent)) => Self::Agent(agent),
            (None, None) => Self::Person,
        }
    }
}

impl DecideStep {
    /// The step's result.
    pub fn verdict(&self, by: &Actor) -> Result<String, Refusal> {
        let reason = limits::optional_prose("reason", self.reason.as_deref())?.unwrap_or_default();
        let verdict = if self.approve { "Approved" } else { "Rejected" };
        Ok(format!("{verdict} by {}. {reason}", by.name()).trim_end().to_owned())
    }
}

/// Answers an approval step. A rejection cancels the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecideStep {
    pub run: RunId,
    /// The step that is meant, from 1, so that a late or repeated answer does not decide the next one.
    pub step: Option<usize>,
    pub approve: bool,
    pub reason: Option<String>,
}
