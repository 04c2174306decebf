//! A handoff as it stands, its receipt, and who may verify that.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Contract;
use crate::assignments::{Assignment, AssignmentStatus, HandoffTerms, Trigger};
use crate::channels::ChannelTag;
use crate::ids::{AssignmentId, PrincipalId, TicketId};
use crate::members::{Access, Actor, Principal, PrincipalKind};
use crate::tickets::Status;
use crate::{Code, Refusal};

vocabulary! {
    pub enum HandoffStatus("status of a handoff") {
        Pending = "pending",
        Acknowledged = "acknowledged",
        /// Being worked on, or waiting for its receipt to be verified.
        InProgress = "in_progress",
        Complete = "complete",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Handoff {
    #[serde(flatten)]
    pub contract: Contract,
    pub status: HandoffStatus,
    /// Whether the receiver is late to acknowledge.
    pub overdue: bool,
    pub sender: Principal,
    /// False if an agent sent it, or anyone over MCP.
    pub sent_by_person: bool,
    pub sent_at: Timestamp,
    /// The name of the agent that has the latest attempt.
    pub agent: String,
    /// The latest attempt.
    pub assignment_id: AssignmentId,
    pub attempts: usize,
    pub fallback_agent: Option<Principal>,
    /// Its ticket's key.
    pub ticket: String,
    pub ticket_id: TicketId,
    /// The one that awaits verification, or was verified.
    pub receipt: Option<Receipt>,
    pub rejections: Vec<Rejection>,
    pub verified_by: Option<Principal>,
    /// Whether a person closed its ticket as done while there was no receipt.
    pub closed_without_receipt: bool,
    /// Why it failed.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Receipt {
    pub task_id: String,
    /// The agent's name.
    pub completed_by: String,
    pub result: String,
    /// For each criterion, in their order. It may be shorter.
    pub evidence: Vec<String>,
    /// Since the handoff was sent, by the server's clock.
    pub time_taken_seconds: i64,
    pub on_time: bool,
    pub submitted_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Rejection {
    pub receipt: Receipt,
    pub reason: String,
    pub by: String,
}

impl Contract {
    /// How long a receiver has before it is overdue. It loses the attempt after twice as long.
    pub fn ack_time(&self) -> SignedDuration {
        SignedDuration::from_mins(self.ack_timeout_minutes.into())
    }

    /// The limits of an attempt that starts now.
    pub fn terms(&self, now: Timestamp) -> HandoffTerms {
        HandoffTerms { task_id: self.task_id.clone(), acknowledge_by: now + self.ack_time() * 2, due: self.deadline }
    }
}

impl Handoff {
    pub fn channel(&self) -> ChannelTag {
        ChannelTag::of_ticket(self.ticket_id, &self.ticket)
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.status, HandoffStatus::Complete | HandoffStatus::Failed)
    }

    pub fn check_open(&self) -> Result<(), Refusal> {
        if self.is_open() {
            return Ok(());
        }
        Err(Refusal::new(
            Code::AssignmentFinished,
            format!("Handoff {} has ended as `{}`.", self.contract.task_id, self.status),
        ))
    }

    /// Follows its latest attempt while that is active.
    pub fn follow(&mut self, attempt: &Assignment) {
        self.overdue &= self.assignment_id == attempt.id && attempt.accepted_at.is_none();
        self.agent.clone_from(&attempt.agent);
        self.assignment_id = attempt.id;
        self.attempts = attempt.earlier_attempts.len() + 1;
        self.status = match attempt.status {
            AssignmentStatus::Accepted => HandoffStatus::Acknowledged,
            AssignmentStatus::Running => HandoffStatus::InProgress,
            _ => HandoffStatus::Pending,
        };
    }

    pub fn take_receipt(&mut self, attempt: &Assignment, result: String, at: Timestamp) {
        self.follow(attempt);
        (self.status, self.overdue, self.failure) = (HandoffStatus::InProgress, false, None);
        self.receipt = Some(Receipt {
            task_id: self.contract.task_id.clone(),
            completed_by: attempt.agent.clone(),
            result,
            evidence: Vec::new(),
            time_taken_seconds: at.duration_since(self.sent_at).as_secs(),
            on_time: at <= self.contract.deadline,
            submitted_at: at,
        });
    }

    pub fn fail(&mut self, why: String) {
        (self.status, self.overdue, self.failure) = (HandoffStatus::Failed, false, Some(why));
    }

    /// Takes a failed handoff up again. If its deadline has passed, it gets as long as it had.
    pub fn reopen(&mut self, now: Timestamp) {
        (self.status, self.failure, self.receipt) = (HandoffStatus::Pending, None, None);
        if self.contract.deadline <= now {
            self.contract.deadline = now + self.contract.deadline.duration_since(self.sent_at);
        }
    }

    /// A person's token over MCP does not speak for what that person sent from a browser.
    pub fn is_sender(&self, actor: &Actor) -> bool {
        actor.id() == Some(self.sender.id) && (actor.is_human() || !self.sent_by_person)
    }

    /// The same deadline is a repeat.
    pub fn check_extension(&self, deadline: Timestamp, zone: &jiff::tz::TimeZone) -> Result<(), Refusal> {
        let present = zone.to_datetime(self.contract.deadline).strftime("%Y-%m-%d %H:%M");
        match deadline < self.contract.deadline {
            true => Err(Refusal::invalid(format!("That would shorten it. Give a deadline after {present}."))),
            false => Ok(()),
        }
    }

    /// Extending, reassigning and cancelling are for the sender and for people.
    pub fn check_manager(&self, actor: &Actor) -> Result<(), Refusal> {
        if actor.is_automation() && !self.is_sender(actor) {
            return Err(Refusal::forbidden(format!(
                "Only its sender, {}, or a person can change this handoff.",
                self.sender.name
            )));
        }
        self.check_open()
    }

    /// `workers` have had an assignment on the ticket; `callers_work` is what the caller has been given since it was sent.
    pub fn check_verifier(
        &self,
        actor: &Actor,
        is_appointed_reviewer: bool,
        workers: &[PrincipalId],
        callers_work: &[Assignment],
    ) -> Result<(), Refusal> {
        let is_worker = |id| workers.contains(&id);
        let below_a_worker = callers_work.iter().any(|work| work.chain.agents.iter().any(|agent| is_worker(agent.id)));
        let is_a_part =
            |work: &Assignment| work.trigger == Trigger::Claim && work.chain.trees.contains(&self.ticket_id);
        let is_agent = actor.principal().is_some_and(|caller| caller.kind == PrincipalKind::Agent);
        let obstacle = match () {
            () if actor.is_human() => return Ok(()),
            () if actor.id().is_some_and(is_worker) || callers_work.iter().any(is_a_part) => "you worked on it",
            () if below_a_worker => "an agent that worked on it has delegated to you",
            () if self.is_sender(actor) || is_appointed_reviewer && is_agent => return Ok(()),
            () => "that is for its sender, a person outside MCP, or a reviewer whom one of those added",
        };
        Err(Refusal::forbidden(format!(
            "You cannot verify or reject the receipt of {}: {obstacle}.",
            self.contract.task_id
        )))
    }

    /// No agent closes the ticket of a handoff that is not complete, except that its sender may cancel it.
    pub fn check_closing(&self, actor: &Actor, to: Status) -> Result<(), Refusal> {
        if self.is_open() && actor.authorize(Access::Contributor).is_err() {
            return Err(Refusal::forbidden(format!(
                "An agent's work on {} has yet to be verified. Ask a member to close it.",
                self.ticket
            )));
        }
        let cancels_own = to == Status::Cancelled && self.is_sender(actor);
        if !actor.is_automation() || !to.is_terminal() || cancels_own || self.status == HandoffStatus::Complete {
            return Ok(());
        }
        Err(Refusal::forbidden(format!(
            "{} belongs to handoff {}, and closes when its receipt is verified. Finish by completing the assignment.",
            self.ticket, self.contract.task_id
        )))
    }
}
