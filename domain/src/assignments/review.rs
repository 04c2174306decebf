//! Reviewing the work on a ticket: it is approved, or goes back to its agent.

use serde::{Deserialize, Serialize};

use super::{Assignment, AssignmentStatus};
use crate::coding::{Landing, LineComment, unmerged_change};
use crate::handoffs::Handoff;
use crate::ids::{AssignmentId, TicketRef};
use crate::members::{Actor, Principal, PrincipalKind};
use crate::tickets::{Status, Ticket};
use crate::{Code, Refusal};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// True closes the ticket as done, once any code of its work is merged. False starts a new run.
    pub accept: bool,
    /// What is to change. Unless the work is accepted, this or a comment is needed.
    pub reason: Option<String>,
    /// The run whose result you read, to be refused if more has been done since.
    pub assignment_id: Option<AssignmentId>,
    /// The commit whose changes you read, to be refused if the work is at another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// They go to the agent with a request for changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<LineComment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewTicket {
    pub ticket: TicketRef,
    pub review: Review,
}

impl Assignment {
    /// What it achieved: its summary, or a late one that a person has accepted.
    pub fn achievement(&self) -> Option<&str> {
        match &self.late_result {
            Some(late) if late.accepted_by.is_some() => Some(&late.summary),
            _ => self.result.as_deref().filter(|_| self.status == AssignmentStatus::Completed),
        }
    }
}

/// A ticket with the work that has been done on it.
pub struct WorkOnTicket<'a> {
    pub ticket: &'a Ticket,
    /// Its latest assignments, newest first.
    pub runs: &'a [Assignment],
    pub handoff: Option<&'a Handoff>,
}

impl<'a> WorkOnTicket<'a> {
    fn latest_achieved(&self) -> Option<&'a Assignment> {
        self.runs.iter().find(|run| run.achievement().is_some())
    }

    fn open_handoff(&self) -> Option<&'a Handoff> {
        self.handoff.filter(|handoff| handoff.is_open())
    }

    fn active(&self) -> impl Iterator<Item = &'a Assignment> {
        self.runs.iter().filter(|run| run.status.is_active())
    }

    /// The run whose result waits to be reviewed. A handoff's is verified instead, and comes here if its merge fails.
    pub fn awaiting_review(&self) -> Option<&'a Assignment> {
        let waits = self.ticket.status == Status::InReview && self.ticket.deleted_at.is_none();
        let is_idle = self.open_handoff().is_none() && self.active().next().is_none();
        let landing = unmerged_change(self.runs).map(|(_, change)| change.landing);
        let is_undecided = |run: &&Assignment| landing.map_or(run.handoff.is_none(), |it| it != Landing::Approved);
        self.latest_achieved().filter(|run| waits && is_idle && is_undecided(run))
    }

    /// The same, unless the agent that delegated it is the one to look at it, which it never is for code.
    pub fn awaiting_a_person(&self) -> Option<&'a Assignment> {
        self.awaiting_review().filter(|run| {
            unmerged_change(self.runs).is_some()
                || run.chain.delegator().is_none_or(|giver| giver.kind == PrincipalKind::Human)
        })
    }

    /// The run of the agent that is to make the changes which `reviewer` asks for.
    pub fn to_be_changed_by(&self, reviewer: &Actor) -> Option<&'a Assignment> {
        let mut runs = self.latest_achieved().into_iter().chain(self.active()).chain(self.runs);
        runs.find(|run| Some(run.agent_id) != reviewer.id() || reviewer.is_human()).filter(|run| run.is_an_agents())
    }

    /// A person's token over MCP does not carry that person's say.
    pub fn check_reviewer(&self, actor: &Actor, is_appointed_reviewer: bool) -> Result<(), Refusal> {
        let is_caller = |who: &Principal| Some(who.id) == actor.id();
        let is_agent = actor.principal().is_some_and(|caller| caller.kind == PrincipalKind::Agent);
        let run = self.latest_achieved().or(self.runs.last());
        let obstacle = match run {
            _ if actor.is_human() => return Ok(()),
            Some(run) if run.chain.agents.last().is_some_and(is_caller) => "it is your own work",
            Some(run) if is_agent && run.chain.delegator().is_some_and(is_caller) => return Ok(()),
            _ if is_agent && is_appointed_reviewer => return Ok(()),
            _ => "that is for a person outside MCP, a reviewer whom a person added, or the agent that gave the work",
        };
        Err(Refusal::forbidden(format!("You cannot review {}: {obstacle}.", self.ticket.key)))
    }

    /// `seen` is the run whose result the reviewer has read.
    pub fn check_reviewable(&self, reviewer: &Actor, seen: Option<AssignmentId>) -> Result<(), Refusal> {
        let (key, status) = (&self.ticket.key, self.ticket.status);
        if let Some(handoff) = self.open_handoff() {
            let task_id = &handoff.contract.task_id;
            return Err(Refusal::invalid(format!("{key} belongs to handoff {task_id}. Verify or reject its receipt.")));
        }
        let has_moved_on = seen != self.latest_achieved().map(|run| run.id)
            || self.active().any(|run| Some(run.agent_id) != reviewer.id());
        let obstacle = match status {
            Status::InReview if seen.is_some() && has_moved_on => {
                "has had more work since the result that you read".into()
            }
            Status::InReview => return Ok(()),
            _ => format!("is not in review: its status is {}", status.label().to_lowercase()),
        };
        Err(Refusal::new(Code::VersionConflict, format!("{key} {obstacle}.")))
    }
}
