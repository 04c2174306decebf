//! A plan gives each unfinished leaf of a tree or a project to its agent, to start when it is ready.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::agents::{Agent, Policy};
use crate::assignments::Assignment;
use crate::delegation::{Meter, dollars};
use crate::ids::{PlanId, ProjectRef, TicketRef};
use crate::members::{Actor, Principal, PrincipalKind};
use crate::patch::present;
use crate::projects::ProjectTag;
use crate::tickets::{Priority, Status, TicketTag};
use crate::{Code, Refusal, limits};

pub const MOST_STEPS: usize = 200;
pub const USUAL_PARALLEL: u32 = 3;
const MOST_LEFT_OUT: usize = 50;

vocabulary! {
    pub enum PlanStatus("status of a plan") {
        Running = "running",
        /// Its runs go on, and no further one starts.
        Paused = "paused",
        Stopped = "stopped",
        /// All of its tickets are closed.
        Finished = "finished",
    }
}

impl PlanStatus {
    pub const LIVE: [Self; 2] = [Self::Running, Self::Paused];

    pub fn is_live(self) -> bool {
        Self::LIVE.contains(&self)
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Running => "Running",
            Self::Paused => "Paused",
            Self::Stopped => "Stopped",
            Self::Finished => "Finished",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Plan {
    pub id: PlanId,
    pub status: PlanStatus,
    /// The parent that it is for, unless it is for a project.
    pub ticket: Option<TicketTag>,
    pub project: Option<ProjectTag>,
    pub started_by: Principal,
    /// How many of its tickets agents work on at once.
    pub max_parallel: u32,
    /// Its budget, and what its runs and all that they delegate have cost.
    pub meter: Meter,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    /// In the order in which they get their turns.
    pub steps: Vec<PlanStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlanStep {
    pub ticket: TicketTag,
    /// The latest on the ticket.
    pub assignment: Assignment,
}

/// What a plan is for. Give one of the two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema, utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PlanSubject {
    /// A parent.
    pub ticket: Option<TicketRef>,
    pub project: Option<ProjectRef>,
}

/// An unfinished ticket with no sub-tickets, and how it stands.
pub struct Leaf {
    pub ticket: TicketTag,
    pub priority: Priority,
    pub assignee: Option<Principal>,
    pub has_active_work: bool,
    pub has_handoff: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlanPreview {
    /// Most urgent first, then in the manual order.
    pub steps: Vec<PlannedStep>,
    /// The first fifty.
    pub left_out: Vec<LeftOut>,
    pub more_left_out: bool,
    /// Send it as `preview`, to be refused if the plan would be another by then.
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlannedStep {
    pub ticket: TicketTag,
    pub agent: Principal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LeftOut {
    pub ticket: TicketTag,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RunPlan {
    /// A parent. Give this or `project`.
    pub ticket: Option<TicketRef>,
    pub project: Option<ProjectRef>,
    /// How many tickets agents work on at once. 3 by default.
    pub max_parallel: Option<u32>,
    /// The plan pauses when this is spent.
    pub budget_cents: Option<i64>,
    /// The `fingerprint` of the preview that you read.
    pub preview: Option<String>,
}

vocabulary! {
    pub enum Steering("thing to do to a plan") {
        Pause = "pause",
        /// It also gives out again the work that a budget has stopped.
        Resume = "resume",
        /// It cancels all of the plan's work, waiting or under way.
        Stop = "stop",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SteerPlan {
    pub plan: PlanId,
    pub steering: Steering,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct PlanPatch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_parallel: Option<u32>,
    /// Null lifts it.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub budget_cents: Option<Option<i64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditPlan {
    pub plan: PlanId,
    pub patch: PlanPatch,
}

impl Leaf {
    fn taker<'a>(&self, agents: &'a [Agent], policy: &Policy, giver: &Actor) -> Result<&'a Agent, String> {
        let assignee = self.assignee.as_ref().ok_or("It has no assignee.")?;
        let agent = agents.iter().find(|agent| agent.id == assignee.id);
        let agent = agent.ok_or_else(|| match assignee.kind {
            PrincipalKind::Human => format!("It is assigned to {}, not to an agent.", assignee.name),
            PrincipalKind::Agent => format!("{} has been removed.", assignee.name),
        })?;
        let obstacle = match self.ticket.status {
            _ if self.has_active_work => "It has an assignment already.".into(),
            _ if self.has_handoff => "It belongs to a handoff.".into(),
            Status::InReview => "It is in review.".into(),
            _ if agent.is_paused(policy) => format!("{} is paused.", agent.name),
            _ if giver.id() == Some(agent.id) => "It is your own.".into(),
            _ if giver.is_human() && agent.check_takes_work_from(giver.principal()).is_err() => {
                format!("{} takes no work from you.", agent.name)
            }
            _ => return Ok(agent),
        };
        Err(obstacle)
    }
}

impl PlanPreview {
    /// `leaves` are oldest first.
    pub fn of(mut leaves: Vec<Leaf>, agents: &[Agent], policy: &Policy, giver: &Actor) -> Self {
        leaves.sort_by_key(|leaf| Priority::RANKED.iter().position(|&it| it == leaf.priority));
        let (mut steps, mut left_out, mut hash) = (Vec::new(), Vec::new(), Sha256::new());
        for leaf in leaves {
            match (leaf.taker(agents, policy, giver), leaf.ticket) {
                (Ok(agent), ticket) if steps.len() < MOST_STEPS => {
                    hash.update(format!("{} {}\n", ticket.id, agent.id));
                    steps.push(PlannedStep { ticket, agent: agent.principal() });
                }
                (taker, ticket) => {
                    let reason = taker.err().unwrap_or_else(|| format!("A plan has at most {MOST_STEPS} tickets."));
                    left_out.push(LeftOut { ticket, reason });
                }
            }
        }
        let more_left_out = left_out.len() > MOST_LEFT_OUT;
        left_out.truncate(MOST_LEFT_OUT);
        Self { steps, left_out, more_left_out, fingerprint: hex::encode(&hash.finalize()[..12]) }
    }

    /// `seen` is the fingerprint of the preview that the plan's starter read.
    pub fn check_runnable(&self, seen: Option<&str>) -> Result<(), Refusal> {
        if seen.is_some_and(|seen| seen != self.fingerprint) {
            return Err(Refusal::new(
                Code::VersionConflict,
                "The plan has changed since its preview. Look at it again.",
            ));
        }
        match self.steps.is_empty() {
            true => Err(Refusal::invalid("There is nothing to run. Make an agent the assignee of each ticket first.")),
            false => Ok(()),
        }
    }
}

impl PlanPatch {
    pub fn apply(&self, plan: &mut Plan) -> Result<(), Refusal> {
        plan.check_live()?;
        if let Some(most) = self.max_parallel {
            plan.max_parallel = limits::count("max_parallel", most)?;
        }
        if let Some(cents) = self.budget_cents {
            plan.meter.budget_cents = cents.map(|cents| limits::amount("budget_cents", cents)).transpose()?;
        }
        Ok(())
    }
}

impl Plan {
    /// The title of its ticket, or the name of its project.
    pub fn name(&self) -> &str {
        let project = || self.project.as_ref().map_or("a deleted project", |project| &project.name);
        self.ticket.as_ref().map_or_else(project, |ticket| &ticket.title)
    }

    fn unfinished(&self) -> impl Iterator<Item = &PlanStep> {
        self.steps.iter().filter(|step| !step.ticket.status.is_terminal())
    }

    pub fn is_complete(&self) -> bool {
        self.unfinished().next().is_none()
    }

    /// "3 of 5 tickets are done."
    pub fn progress(&self) -> String {
        let done = self.steps.iter().filter(|step| step.ticket.status == Status::Done).count();
        format!("{done} of {} tickets are done.", self.steps.len())
    }

    fn is_own(&self, run: &Assignment) -> bool {
        run.chain.plans.contains(&self.id)
    }

    /// The runs that were stopped though they are still wanted.
    pub fn interrupted(&self) -> impl Iterator<Item = &Assignment> {
        self.unfinished().map(|step| &step.assignment).filter(|run| run.interrupted && self.is_own(run))
    }

    /// How many more runs may start beside the `active` work on its tickets.
    pub fn room(&self, active: &[Assignment]) -> usize {
        let busy = active.iter().filter(|run| !run.is_waiting()).count();
        if self.status == PlanStatus::Running { (self.max_parallel as usize).saturating_sub(busy) } else { 0 }
    }

    /// Whether nothing but its turn in this plan keeps the run waiting.
    pub fn is_next_up(&self, run: &Assignment) -> bool {
        run.wait().is_some_and(|wait| wait.plan == Some(self.id) && wait.tickets.is_empty())
    }

    /// Why it cannot go on, if its budget is spent while work is left to start.
    pub fn want_of_money(&self) -> Option<String> {
        let (budget, spent) = (self.meter.budget_cents?, self.meter.spent_cents.unwrap_or(0));
        let is_left = self.unfinished().any(|step| step.assignment.is_waiting()) || self.interrupted().next().is_some();
        (spent >= budget && is_left).then(|| {
            format!("The plan has spent {} of {}. Raise its budget to resume it.", dollars(spent), dollars(budget))
        })
    }

    pub fn check_live(&self) -> Result<(), Refusal> {
        match self.status.is_live() {
            true => Ok(()),
            false => Err(Refusal::new(Code::VersionConflict, format!("This plan is {}. Run a new one.", self.status))),
        }
    }

    /// Nobody else stops, starts or starves work that they cannot see. Its starter gave that work, and still may.
    pub fn check_is_all_of(&self, whole: &Self, by: &Actor) -> Result<(), Refusal> {
        match self.steps.len() == whole.steps.len() || by.id() == Some(self.started_by.id) {
            true => Ok(()),
            false => Err(Refusal::forbidden(format!(
                "Some of this plan's tickets are hidden from you. Ask {} or an admin.",
                self.started_by.name
            ))),
        }
    }

    /// The status that it comes into, unless it is in that already.
    pub fn steered(&self, steering: Steering, by: &Actor) -> Result<Option<PlanStatus>, Refusal> {
        if by.is_automation() && by.id() != Some(self.started_by.id) {
            return Err(Refusal::forbidden("Only a person, or the agent that started it, can steer a plan."));
        }
        let status = match steering {
            Steering::Pause => PlanStatus::Paused,
            Steering::Resume => PlanStatus::Running,
            Steering::Stop => PlanStatus::Stopped,
        };
        if status == self.status {
            return Ok(None);
        }
        self.check_live()?;
        match self.want_of_money().filter(|_| steering == Steering::Resume) {
            Some(why) => Err(Refusal::new(Code::OverBudget, why)),
            None => Ok(Some(status)),
        }
    }
}
