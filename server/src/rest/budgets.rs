//! How budgets stand, and setting a ticket's. An agent's is one of its settings.

use axum::http::StatusCode;
use baton_domain::delegation::{Meter, SetTicketBudget};
use baton_domain::ids::PrincipalId;
use baton_domain::page::{Page, Paging};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, Path, Query};
use super::tickets::TicketPath;
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_ticket_budget, set_ticket_budget, lift_ticket_budget))
        .routes(routes!(list_agent_budgets))
}

#[derive(Serialize, ToSchema)]
struct Budget {
    #[serde(flatten)]
    meter: Meter,
    /// What is neither spent nor reserved. Null is no limit.
    left_cents: Option<i64>,
    /// Whether there is a limit, and every run that has ended under it has reported its cost.
    enforced: bool,
}

impl From<Meter> for Budget {
    fn from(meter: Meter) -> Self {
        Self { meter, left_cents: meter.left(), enforced: meter.is_enforced() }
    }
}

#[derive(Serialize, ToSchema)]
struct AgentBudget {
    agent_id: PrincipalId,
    #[serde(flatten)]
    budget: Budget,
}

/// List how each agent stands against its budget this month
#[utoipa::path(get, path = "/agent-budgets", tag = "Budgets",
    params(Paging), responses((status = OK, body = Page<AgentBudget>)))]
async fn list_agent_budgets(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<AgentBudget>> {
    let meters = paging.slice(caller.baton.agent_meters(&caller.actor).await?, |(agent_id, _)| *agent_id)?;
    Ok(Json(meters.map(|(agent_id, meter)| AgentBudget { agent_id, budget: meter.into() })))
}

/// Get how a ticket's whole tree stands against its budget
#[utoipa::path(get, path = "/tickets/{key}/budget", tag = "Budgets", responses((status = OK, body = Budget)))]
async fn get_ticket_budget(caller: Caller, Path((_, ticket)): TicketPath) -> Answer<Budget> {
    Ok(Json(caller.baton.ticket_meter(&caller.actor, &ticket).await?.into()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewBudget {
    budget_cents: i64,
}

/// Set the budget of a ticket and all below it
#[utoipa::path(put, path = "/tickets/{key}/budget", tag = "Budgets",
    request_body = NewBudget, responses((status = OK, body = Budget)))]
async fn set_ticket_budget(caller: Caller, path: TicketPath, Json(new): Json<NewBudget>) -> Answer<Budget> {
    let Path((_, ticket)) = &path;
    caller
        .execute(SetTicketBudget {
            ticket: ticket.clone(),
            budget_cents: Some(new.budget_cents),
            expected_version: None,
        })
        .await?;
    get_ticket_budget(caller, path).await
}

/// Lift a ticket's budget
#[utoipa::path(delete, path = "/tickets/{key}/budget", tag = "Budgets", responses((status = NO_CONTENT)))]
async fn lift_ticket_budget(caller: Caller, Path((_, ticket)): TicketPath) -> Result<StatusCode, Problem> {
    caller
        .execute(SetTicketBudget { ticket, budget_cents: None, expected_version: None })
        .await
        .map(|_| StatusCode::NO_CONTENT)
}
