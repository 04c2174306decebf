//! What a sender asks for, and the checks that make a contract of it.

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::parse_deadline;
use crate::{
    Refusal,
    assignments::Start,
    ids::{PrincipalRef, TicketRef},
    limits,
    tickets::{Priority, Ticket},
};

pub const ACK_MINUTES: u32 = 5;
/// All of a contract's criteria together. They are never cut short on their way to the agent.
const CRITERIA_CHARS: usize = 4_000;

vocabulary! {
    pub enum Urgency("priority") {
        Low = "low",
        Normal = "normal" | "medium",
        High = "high",
        Urgent = "urgent",
    }
}

impl From<Urgency> for Priority {
    fn from(urgency: Urgency) -> Self {
        match urgency {
            Urgency::Low => Self::Low,
            Urgency::Normal => Self::Medium,
            Urgency::High => Self::High,
            Urgency::Urgent => Self::Urgent,
        }
    }
}

/// One text, or a list of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(untagged, expecting = "a text or a list of texts")]
pub enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Texts {
    pub fn items(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        }
    }

    /// Without the blanks around and among them.
    fn trimmed(&self) -> Self {
        match self {
            Self::One(text) => Self::One(text.trim().to_owned()),
            Self::Several(texts) => {
                Self::Several(texts.iter().filter_map(|text| filled(Some(text))).map(str::to_owned).collect())
            }
        }
    }
}

/// The required fields are optional here, so that a refusal can list every missing one at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SendHandoff {
    /// Required: the receiver.
    pub agent: Option<PrincipalRef>,
    /// Unique in the workspace, and made for you if left out. Sending the same handoff again returns the first.
    pub task_id: Option<String>,
    /// Required: what to do.
    pub task: Option<String>,
    /// Required: how the sender will know that it is right.
    pub acceptance_criteria: Option<Texts>,
    /// Required: ISO 8601, or relative, like `2h`, `90m` or `tomorrow 9am`.
    pub deadline: Option<String>,
    /// Required. It becomes the ticket's.
    pub priority: Option<Urgency>,
    pub context: Option<String>,
    pub output_format: Option<String>,
    pub fallback_agent: Option<PrincipalRef>,
    /// 5 by default. After twice as long the work goes to the fallback.
    pub ack_timeout_minutes: Option<u32>,
    /// The sender's, like `Europe/Paris`, for a deadline that has none. The default is the workspace's.
    pub time_zone: Option<String>,
    /// A ticket to put the handoff's own under.
    pub parent: Option<TicketRef>,
    /// A ticket to hand off, in place of a new one. `task` and `priority` are then its own, unless they are given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<TicketRef>,
    /// With `ready` the handoff of `ticket` is sent once nothing blocks that. Its deadline does not move.
    #[serde(skip_serializing_if = "Start::is_now")]
    pub when: Start,
    /// A person's confirmation that `ticket` is to be handed off although a budget is spent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub over_budget: bool,
    pub budget_cents: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Contract {
    pub task_id: String,
    pub task: String,
    pub acceptance_criteria: Texts,
    pub deadline: Timestamp,
    pub priority: Urgency,
    pub context: Option<String>,
    pub output_format: Option<String>,
    pub ack_timeout_minutes: u32,
}

fn filled(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

impl SendHandoff {
    /// With what it leaves out taken from the ticket that it hands off.
    pub fn of_ticket(self, ticket: &Ticket) -> Result<Self, Refusal> {
        if self.parent.is_some() || self.budget_cents.is_some() {
            return Err(Refusal::invalid(
                "`parent` and `budget_cents` are for a new ticket. Leave them out, or `ticket`.",
            ));
        }
        if ticket.status.is_terminal() {
            return Err(Refusal::invalid(format!("{} is closed. Reopen it to hand it off.", ticket.key)));
        }
        let own = Urgency::ALL.iter().copied().find(|&it| Priority::from(it) == ticket.priority);
        Ok(Self {
            task: self.task.filter(|task| !task.trim().is_empty()).or_else(|| Some(ticket.title.clone())),
            priority: self.priority.or(own).or(Some(Urgency::Normal)),
            ..self
        })
    }

    /// The receiver and the contract. `spare_id` is used if the sender gave none.
    pub fn contract(
        &self,
        spare_id: &str,
        now: Timestamp,
        zone: &TimeZone,
    ) -> Result<(&PrincipalRef, Contract), Refusal> {
        let agent = self.agent.as_ref().filter(|agent| !agent.as_str().is_empty());
        let criteria = self.acceptance_criteria.as_ref().filter(|it| it.items().iter().any(|it| !it.trim().is_empty()));
        let (task, deadline) = (filled(self.task.as_deref()), filled(self.deadline.as_deref()));
        let (Some(agent), Some(task), Some(criteria), Some(deadline), Some(priority)) =
            (agent, task, criteria, deadline, self.priority)
        else {
            let missing = [
                ("agent", agent.is_none()),
                ("task", task.is_none()),
                ("acceptance_criteria", criteria.is_none()),
                ("deadline", deadline.is_none()),
                ("priority", self.priority.is_none()),
            ];
            let names: Vec<_> = missing.iter().filter(|(_, missing)| *missing).map(|(name, _)| *name).collect();
            return Err(Refusal::invalid(format!("The handoff lacks: {}.", names.join(", "))));
        };
        let criteria = criteria.trimmed();
        limits::line("list of acceptance criteria", &criteria.items().join("\n"), CRITERIA_CHARS)?;
        let contract = Contract {
            task_id: check_task_id(filled(self.task_id.as_deref()).unwrap_or(spare_id))?,
            task: limits::prose("task", task)?,
            acceptance_criteria: criteria,
            deadline: parse_deadline(deadline, now, zone)?,
            priority,
            context: limits::optional_prose("context", self.context.as_deref())?,
            output_format: limits::optional_prose("output format", self.output_format.as_deref())?,
            ack_timeout_minutes: limits::count("ack_timeout_minutes", self.ack_timeout_minutes.unwrap_or(ACK_MINUTES))?,
        };
        Ok((agent, contract))
    }
}

/// A task's id has to work in a URL and in a line of chat.
fn check_task_id(id: &str) -> Result<String, Refusal> {
    let id = limits::line("task_id", id, limits::NAME_CHARS)?;
    if crate::channels::leading_name(&id) != id {
        return Err(Refusal::invalid(
            "A `task_id` has letters, digits, \"-\", \"_\" and \".\", and does not end with \".\".",
        ));
    }
    Ok(id)
}

impl Contract {
    /// The criteria as a numbered Markdown list.
    pub fn criteria_list(&self) -> String {
        let lines = (1..).zip(self.acceptance_criteria.items()).map(|(number, text)| format!("{number}. {text}"));
        lines.collect::<Vec<_>>().join("\n")
    }
}
