//! Giving work to another agent. Each of these passes the same guards, in the command path.

use baton_domain::assignments::{Assign, CancelAssignment, Review, ReviewTicket, Start};
use baton_domain::delegation::{Delegate, DelegateTicket, Delegated};
use baton_domain::ids::{AssignmentId, PrincipalRef, TicketRef};
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::OnTicket;
use super::channels::Place;
use crate::arguments::{Both, Cancellation, Verdict};
use crate::mcp::caller::Caller;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "delegate_task",
            Effect::Creates,
            delegate_task,
            "Have another agent do a part of your work: this creates a ticket, assigns it and dispatches it. Give your own \
             ticket as `parent`, and put all that the agent needs in `description`. The result comes to `get_inbox`. \
             It is refused past 3 hops, to an agent already in the chain, to one with more autonomy than you, or beyond \
             your budget; then do the work yourself, or escalate.",
        ),
        Tool::new(
            "delegate_ticket",
            Effect::Creates,
            delegate_ticket,
            "Like `delegate_task`, under the same guards, but the new ticket is only assigned: no work starts \
             until its agent claims it or someone dispatches it.",
        ),
        Tool::new(
            "dispatch_ticket",
            Effect::Creates,
            dispatch_ticket,
            "Have an agent start on a ticket that exists already. If it is on the ticket, `description` reaches it as a \
             follow-up. The guards of `delegate_task` apply.",
        ),
        Tool::new(
            "review_ticket",
            Effect::Ends,
            review_ticket,
            "Approve a ticket in review, which closes it as done, or request changes, which starts a new run with your \
             reason. It is for work that you delegated, or a ticket whose reviewer a person has made you.",
        ),
        Tool::new(
            "assign_task",
            Effect::Creates,
            assign_task,
            "Give another agent an independent task in a channel. It has no ticket, and neither its end nor yours \
             affects the other. The guards of `delegate_task` apply.",
        ),
        Tool::new(
            "cancel_assignment",
            Effect::Changes,
            cancel_assignment,
            "Stop work that you gave to another agent. It goes to no fallback.",
        ),
    ]
}

async fn delegate_task(caller: Caller, delegate: Delegate) -> Answer {
    let Delegated { ticket, assignment } = caller.execute(delegate).await?;
    Ok(json!({ "ticket": views::ticket(&ticket.row()), "assignment": views::assignment(&assignment) }))
}

async fn delegate_ticket(caller: Caller, delegate: Delegate) -> Answer {
    Ok(json!({ "ticket": views::ticket(&caller.execute(DelegateTicket(delegate)).await?.row()) }))
}

#[derive(Deserialize, ToSchema)]
struct Dispatch {
    ticket: TicketRef,
    /// The agent's name.
    agent: PrincipalRef,
    /// What to tell it besides the ticket's text.
    description: Option<String>,
    /// With `ready` it starts once nothing blocks the ticket.
    when: Option<Start>,
}

async fn dispatch_ticket(caller: Caller, Dispatch { ticket, agent, description, when }: Dispatch) -> Answer {
    let when = when.unwrap_or_default();
    Ok(views::assignment(&caller.execute(Assign { description, when, ..Assign::ticket(agent, ticket) }).await?))
}

#[derive(Deserialize, ToSchema)]
struct Reviewed {
    /// The assignment whose result you read, to be refused if more has been done since.
    result_of: Option<AssignmentId>,
}

async fn review_ticket(
    caller: Caller,
    Both(OnTicket { ticket }, rest): Both<OnTicket, Both<Reviewed, Verdict>>,
) -> Answer {
    let Both(Reviewed { result_of }, Verdict { accept, reason }) = rest;
    let review = Review { accept, reason, assignment_id: result_of, ..Review::default() };
    Ok(json!({ "ticket": views::ticket(&caller.execute(ReviewTicket { ticket, review }).await?.row()) }))
}

#[derive(Deserialize, ToSchema)]
struct Task {
    /// The other agent's name.
    agent_name: PrincipalRef,
    /// What it should do.
    description: String,
}

async fn assign_task(caller: Caller, Both(place, task): Both<Place, Task>) -> Answer {
    let (channel, _) = place.find(&caller).await?;
    Ok(views::assignment(&caller.execute(Assign::in_channel(task.agent_name, channel, task.description)).await?))
}

#[derive(Deserialize, ToSchema)]
struct GivenWork {
    assignment_id: AssignmentId,
}

async fn cancel_assignment(
    caller: Caller,
    Both(GivenWork { assignment_id }, Cancellation { reason }): Both<GivenWork, Cancellation>,
) -> Answer {
    Ok(views::assignment(&caller.execute(CancelAssignment { assignment: assignment_id, reason }).await?))
}
