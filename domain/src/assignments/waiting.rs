//! Work that starts when its ticket is ready. What will not clear by itself goes to a person.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Assignment, AssignmentStatus};
use crate::ids::{AssignmentId, PlanId};
use crate::members::Actor;
use crate::tickets::{Status, Ticket};
use crate::{Code, Refusal};

vocabulary! {
    #[derive(Default)]
    pub enum Start("time to start") {
        #[default]
        Now = "now",
        /// Once nothing blocks the ticket.
        Ready = "ready",
    }
}

vocabulary! {
    /// What an awaited ticket is to the one that waits.
    pub enum AwaitedAs("kind of awaited ticket") {
        /// Its own, or an ancestor's.
        Blocker = "blocker",
        SubTicket = "sub_ticket",
        Ancestor = "ancestor",
    }
}

vocabulary! {
    /// How an awaited ticket stands. In any state but the first, a person is asked.
    pub enum Standing("state of an awaited ticket") {
        /// An agent or a person is on it.
        UnderWay = "under_way",
        Unattended = "unattended",
        Failed = "failed",
        Cancelled = "cancelled",
        Deleted = "deleted",
        /// It waits for the ticket that waits for it.
        Circular = "circular",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Awaited {
    /// Its key.
    pub ticket: String,
    pub relation: AwaitedAs,
    pub standing: Standing,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Wait {
    /// The first twenty.
    pub tickets: Vec<Awaited>,
    /// The plan in which it must also get its turn.
    pub plan: Option<PlanId>,
    /// Why a guard did not let it start, when nothing else was in its way.
    pub refusal: Option<String>,
}

/// Starts an assignment that waits, whatever it waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartNow {
    pub assignment: AssignmentId,
    /// A person's confirmation that it is to start although a budget is spent.
    pub over_budget: bool,
}

impl Start {
    pub fn is_now(&self) -> bool {
        *self == Self::Now
    }

    /// `on_ticket` is whether the work is a ticket's.
    pub fn wait(self, on_ticket: bool) -> Result<Option<Wait>, Refusal> {
        match self {
            Self::Now => Ok(None),
            Self::Ready if on_ticket => Ok(Some(Wait::default())),
            Self::Ready => Err(Refusal::invalid("Only work on a ticket can start when ready. Give `ticket`.")),
        }
    }
}

impl Standing {
    /// A ticket that was waited for and is called off has not brought what was expected of it.
    pub fn of(status: Status, is_deleted: bool, is_attended: bool) -> Self {
        match status {
            _ if is_deleted => Self::Deleted,
            Status::Cancelled => Self::Cancelled,
            Status::Failed => Self::Failed,
            _ if is_attended => Self::UnderWay,
            _ => Self::Unattended,
        }
    }
}

impl Awaited {
    pub fn needs_a_person(&self) -> bool {
        self.standing != Standing::UnderWay
    }

    /// As a question for a person.
    pub fn trouble(&self) -> String {
        let verb = if self.relation == AwaitedAs::Ancestor { "is part of" } else { "waits for" };
        format!("It {verb} {}{}.", self.ticket, self.remark())
    }

    fn remark(&self) -> &'static str {
        match self.standing {
            Standing::UnderWay => "",
            Standing::Unattended => ", which has nobody on it",
            Standing::Failed => ", which has failed",
            Standing::Cancelled => ", which was cancelled",
            Standing::Deleted => ", which was deleted",
            Standing::Circular => ", which waits for it in turn",
        }
    }
}

impl Wait {
    pub const MOST_TICKETS: usize = 20;

    pub fn in_plan(plan: Option<PlanId>) -> Self {
        Self { plan, ..Self::default() }
    }

    pub fn is_stalled(&self) -> bool {
        self.refusal.is_some() || self.tickets.iter().any(Awaited::needs_a_person)
    }

    pub fn in_words(&self) -> String {
        let keys: Vec<_> = self.tickets.iter().map(|it| it.ticket.as_str()).collect();
        match (self.tickets.iter().find(|it| it.needs_a_person()), &self.refusal) {
            (Some(stuck), _) => stuck.trouble(),
            _ if !keys.is_empty() => format!("It waits for {}.", keys.join(", ")),
            (None, Some(refusal)) => format!("It could not start. {refusal}"),
            (None, None) => "It is ready, and waits for its turn in the plan.".into(),
        }
    }
}

impl Assignment {
    /// What it waits for, while it does.
    pub fn wait(&self) -> Option<&Wait> {
        self.waits_for.as_ref().filter(|_| self.status == AssignmentStatus::Queued)
    }

    pub fn is_waiting(&self) -> bool {
        self.wait().is_some()
    }

    /// It joins its agent's queue. It is `held` there if that agent has other work on the ticket.
    pub fn end_wait(&mut self, held: bool, now: Timestamp) {
        (self.waits_for, self.held) = (None, held);
        self.enqueue(now);
    }

    /// A plan gave its step to the ticket's assignee. Says so if that is someone else by now.
    pub fn lost_its_step(&self, ticket: &Ticket) -> Option<String> {
        let is_kept = ticket.assignee.as_ref().is_some_and(|assignee| assignee.id == self.agent_id);
        (self.wait()?.plan.is_some() && !is_kept).then(|| format!("{} is no longer its assignee.", self.agent))
    }

    pub fn check_starter(&self, actor: &Actor) -> Result<(), Refusal> {
        if !self.takes_follow_ups_from(actor) {
            return Err(Refusal::forbidden("Only a person, or the agent that delegated it, can start it early."));
        }
        self.check_active()
    }

    pub(super) fn check_wait_is_over(&self) -> Result<(), Refusal> {
        let not_yet = |_| format!("{} is not ready to start. Take other work, and try this later.", self.channel);
        self.wait().map(not_yet).map_or(Ok(()), |detail| Err(Refusal::new(Code::AgentBusy, detail)))
    }
}
