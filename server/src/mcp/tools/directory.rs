//! Looking around: projects, agents, assignments and the caller's inbox.

use std::collections::HashMap;
use std::future::ready;

use baton_domain::assignments::{AssignmentFilter, AssignmentStatus};
use baton_domain::following::{Follow, Followed};
use baton_domain::ids::{PrincipalRef, TicketRef};
use baton_domain::page::Paging;
use baton_domain::tickets::AnyOf;
use baton_workflow::Error;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::arguments::Both;
use crate::mcp::caller::Caller;
use crate::mcp::lists::Pages;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("list_projects", Effect::Reads, list_projects, "List the projects, with their progress."),
        Tool::new(
            "list_agents",
            Effect::Reads,
            list_agents,
            "List the agents, with what each can do and has left to spend. Use it to choose whom to delegate to. \
             A `pull` agent fetches its work, so it need not be online.",
        ),
        Tool::new(
            "list_assignments",
            Effect::Reads,
            list_assignments,
            "List assignments, newest first. For work that waits for you, give agent \"me\" and status \"queued,dispatched\", and pass over any that is `waiting`. \
             To see how delegated work stands, give its ticket.",
        ),
        Tool::new(
            "follow_ticket",
            Effect::Changes,
            follow_ticket,
            "Have a ticket's comments, status changes, cleared blockers and due date come to `get_inbox`, or stop that.",
        ),
        Tool::new(
            "get_inbox",
            Effect::Reads,
            get_inbox,
            "Read what has come for you: receipts to verify first, then mentions, reminders, and the outcomes of \
             your delegations and approvals, newest first.",
        ),
    ]
}

async fn list_projects(caller: Caller, pages: Pages) -> Answer {
    let projects = caller.baton().projects(&caller.actor).await?;
    let page = |paging: Paging| ready(paging.slice(projects.clone(), |project| project.id).map_err(Error::from));
    pages.read(page, views::project).await
}

async fn list_agents(caller: Caller, pages: Pages) -> Answer {
    let mut meters: HashMap<_, _> = caller.baton().agent_meters(&caller.actor).await?.into_iter().collect();
    let agents = caller.baton().agents(&caller.actor).await?;
    let agents: Vec<_> = agents.into_iter().map(|agent| (meters.remove(&agent.id), agent)).collect();
    let page = |paging: Paging| ready(paging.slice(agents.clone(), |(_, agent)| agent.id).map_err(Error::from));
    pages.read(page, |(meter, agent)| views::agent(agent, meter.as_ref())).await
}

#[derive(Deserialize, ToSchema)]
struct Filter {
    /// An agent's name, or `me`.
    agent: Option<PrincipalRef>,
    /// queued, dispatched, accepted, running, completed, failed, cancelled or timed_out; or several with commas between.
    #[schema(value_type = Option<String>)]
    status: Option<AnyOf<AssignmentStatus>>,
    ticket: Option<TicketRef>,
}

async fn list_assignments(
    caller: Caller,
    Both(Filter { agent, status, ticket }, pages): Both<Filter, Pages>,
) -> Answer {
    let (caller, filter) = (&caller, &AssignmentFilter { agent, status, ticket, ..AssignmentFilter::default() });
    let page = |paging| async move { caller.baton().assignments(&caller.actor, filter, &paging).await };
    pages.read(page, views::assignment).await
}

#[derive(Deserialize, ToSchema)]
struct Following {
    ticket: TicketRef,
    /// False to stop following it.
    follow: Option<bool>,
}

async fn follow_ticket(caller: Caller, Following { ticket, follow }: Following) -> Answer {
    let following = follow.unwrap_or(true);
    caller.execute(Follow { subject: Followed::Ticket(ticket), following }).await?;
    Ok(json!({ "following": following }))
}

async fn get_inbox(caller: Caller, pages: Pages) -> Answer {
    let caller = &caller;
    pages.read(|paging| async move { caller.baton().inbox(&caller.actor, &paging).await }, views::inbox_item).await
}
