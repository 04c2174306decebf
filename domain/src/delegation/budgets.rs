//! Budgets: a monthly one on an agent, and one on a ticket for its whole tree. They rest on what agents report.

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::guards::refused;
use crate::{Code, Refusal, ids::TicketRef};

pub fn dollars(cents: i64) -> String {
    format!("${}.{:02}", cents / 100, cents % 100)
}

/// The calendar month in UTC, as `2026-03`, by which agents' budgets run.
pub fn month_of(at: Timestamp) -> String {
    let date = TimeZone::UTC.to_datetime(at).date();
    format!("{:04}-{:02}", date.year(), date.month())
}

/// How an agent's month, or a ticket's tree, stands against its budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Meter {
    /// Null is no limit.
    pub budget_cents: Option<i64>,
    /// Null is unknown, not zero: nothing has been reported.
    pub spent_cents: Option<i64>,
    /// Set aside for delegations under way, and not yet spent by them.
    pub reserved_cents: i64,
    /// Runs that ended without reporting a cost. While there are any, the budget is not enforced in full.
    pub unreported_runs: i64,
}

impl Meter {
    pub fn left(&self) -> Option<i64> {
        self.budget_cents.map(|budget| (budget - self.spent_cents.unwrap_or(0) - self.reserved_cents).max(0))
    }

    pub fn is_enforced(&self) -> bool {
        self.budget_cents.is_some() && self.unreported_runs == 0
    }

    /// Whether spending has gone past the hard stop.
    pub fn is_overdrawn(&self) -> bool {
        self.budget_cents.zip(self.spent_cents).is_some_and(|(budget, spent)| spent > budget)
    }
}

/// What is left of one budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Funds {
    /// An agent's name or a ticket's key.
    pub of: String,
    pub meter: Meter,
}

impl Funds {
    pub fn left(&self) -> i64 {
        self.meter.left().unwrap_or(i64::MAX)
    }

    /// A person may start work past a budget, but never unawares.
    pub fn check_unspent(&self) -> Result<(), Refusal> {
        let Meter { budget_cents: Some(budget), spent_cents, .. } = self.meter else { return Ok(()) };
        let spent = spent_cents.unwrap_or(0);
        if spent < budget {
            return Ok(());
        }
        let [spent, budget] = [spent, budget].map(dollars);
        let detail = format!(
            "The budget of {} is spent: {spent} of {budget}. \
             Until it is raised, work under it is stopped when it reports a cost.",
            self.of
        );
        Err(Refusal::new(Code::OverBudget, detail))
    }

    /// The budget guard.
    pub fn check(&self, asked: Option<i64>) -> Result<(), Refusal> {
        let (left, Meter { budget_cents, spent_cents, reserved_cents, .. }) = (self.left(), self.meter);
        let standing = format!(
            "the budget of {} has {left} of {} cents left ({} spent, {reserved_cents} reserved)",
            self.of,
            budget_cents.unwrap_or(0),
            spent_cents.unwrap_or(0)
        );
        match asked {
            _ if left == 0 => Err(refused(Code::DelegationBudget, format!("{standing}. Only a person can raise it."))),
            Some(asked) if asked > left => {
                Err(refused(Code::DelegationBudget, format!("{asked} cents were asked for, but {standing}.")))
            }
            _ => Ok(()),
        }
    }
}

/// Stands in for the hard stop where an agent under a budget does not say what it spends.
pub fn check_run_cap(agent: &str, unreported_today: usize, cap: u32) -> Result<(), Refusal> {
    if unreported_today < cap as usize {
        return Ok(());
    }
    let why =
        format!("{agent} has had {unreported_today} runs in a day without reporting their cost, and the cap is {cap}.");
    Err(refused(Code::DelegationBudget, format!("{why} It must report usage, or a person must assign the work.")))
}

/// Sets or, with none, lifts the budget of a ticket and all below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetTicketBudget {
    pub ticket: TicketRef,
    pub budget_cents: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
}
