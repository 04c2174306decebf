//! Delegating a piece of work as a ticket of its own.

use serde::{Deserialize, Serialize};

use crate::{
    assignments::Assignment,
    ids::{PrincipalRef, TicketRef},
    tickets::{Priority, Ticket},
};

/// Creates a child ticket, assigns it to an agent, and dispatches it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Delegate {
    pub agent: PrincipalRef,
    pub title: String,
    pub description: Option<String>,
    pub parent: Option<TicketRef>,
    pub priority: Option<Priority>,
    /// The most that the work may cost. It is reserved from the delegator's budgets until the work ends.
    pub budget_cents: Option<i64>,
}

impl Delegate {
    pub fn to(agent: PrincipalRef, title: impl Into<String>) -> Self {
        Self { agent, title: title.into(), description: None, parent: None, priority: None, budget_cents: None }
    }
}

/// [`Delegate`] without the dispatch, under the same guards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DelegateTicket(pub Delegate);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Delegated {
    pub ticket: Ticket,
    pub assignment: Assignment,
}
