//! Moving a ticket along the status graph. Nothing here can leave it.

use baton_domain::ids::TicketRef;
use baton_domain::limits;
use baton_domain::tickets::{SetStatus, Status, StatusChange, StatusOutcome};
use baton_workflow::Error;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::mcp::caller::Caller;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "set_ticket_status",
            Effect::Changes,
            set_ticket_status,
            "Move a ticket one step: backlog → open → inProgress → inReview → done, or aside to blocked, failed or \
             cancelled. Any other move is ignored: `applied` is then false, and `allowed` lists the possible ones. \
             Only a person can reopen a done, failed or cancelled ticket. Claiming and completing move it for you.",
        ),
        Tool::new(
            "close_ticket",
            Effect::Changes,
            close_ticket,
            "Close a ticket that is in progress or in review as done, or cancel one. You cannot undo it. \
             If it has a reviewer or a handoff, complete your assignment instead, and they close it.",
        ),
        Tool::new(
            "fail_ticket",
            Effect::Changes,
            fail_ticket,
            "Close a ticket that is in progress or in review as failed, because nobody can do it. You cannot undo it. \
             If another agent might succeed, use `complete_assignment` with status failed instead.",
        ),
    ]
}

#[derive(Deserialize, ToSchema)]
struct Step {
    ticket: TicketRef,
    status: Status,
    /// Why. It goes into the ticket's history.
    reason: Option<String>,
    /// The version that you read, to be refused if the status has changed since.
    expected_version: Option<i64>,
}

async fn set_ticket_status(caller: Caller, Step { ticket, status, reason, expected_version }: Step) -> Answer {
    let change = StatusChange { reason, expected_version, ..StatusChange::to(status) };
    let outcome = caller.execute(SetStatus { ticket, change }).await?;
    let note = if outcome.applied { None } else { Some(why_it_stayed(&caller, &outcome, status).await?) };
    let StatusOutcome { applied, ticket, allowed } = outcome;
    let mut answer = views::sparse(json!({ "applied": applied, "note": note, "ticket": views::ticket(&ticket.row()) }));
    answer["allowed"] = json!(allowed);
    Ok(answer)
}

async fn why_it_stayed(caller: &Caller, outcome: &StatusOutcome, asked: Status) -> Result<String, Error> {
    let (key, status) = (&outcome.ticket.key, outcome.ticket.status);
    if status == asked {
        return Ok(format!("{key} is {status} already."));
    }
    if outcome.allowed.is_empty() {
        return Ok(format!("The move was ignored: {key} is {status}, and only a person can reopen it."));
    }
    if matches!(asked, Status::Failed | Status::Cancelled)
        && let Some(handoff) = caller.baton().ticket_detail(&caller.actor, &outcome.ticket.id.into()).await?.handoff
    {
        let task_id = handoff.contract.task_id;
        return Ok(format!(
            "{key} stays {status} for handoff {task_id}. If the attempt at it was yours, that has failed."
        ));
    }
    let allowed: Vec<_> = outcome.allowed.iter().map(|status| status.as_str()).collect();
    Ok(format!("The move to {asked} was ignored: {key} is {status}, and can go to {}.", allowed.join(", ")))
}

#[derive(Deserialize, ToSchema)]
struct Closing {
    ticket: TicketRef,
    /// True if it will not be done.
    cancel: Option<bool>,
    /// Why. It goes into the ticket's history.
    reason: Option<String>,
}

async fn close_ticket(caller: Caller, Closing { ticket, cancel, reason }: Closing) -> Answer {
    let status = if cancel == Some(true) { Status::Cancelled } else { Status::Done };
    set_ticket_status(caller, Step { ticket, status, reason, expected_version: None }).await
}

#[derive(Deserialize, ToSchema)]
struct Failure {
    ticket: TicketRef,
    /// What went wrong, and what was tried. The ticket shows it.
    reason: String,
}

async fn fail_ticket(caller: Caller, Failure { ticket, reason }: Failure) -> Answer {
    let reason = Some(limits::required_prose("reason", &reason)?);
    set_ticket_status(caller, Step { ticket, status: Status::Failed, reason, expected_version: None }).await
}
