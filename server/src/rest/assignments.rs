//! Assignments: starting them, reading them, and what those who oversee them can do.

use crate::arguments::Cancellation;
use baton_domain::assignments::{
    AcceptLateResult, Assign, Assignment, AssignmentFilter, Briefing, CancelAssignment, ClaimTicket, ExtendAssignment,
    GiveUp, ResolveEscalation, Review, ReviewTicket, StartNow,
};
use baton_domain::channels::TimelineEntry;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::Ticket;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, OrEmpty, Path, PathTo, Query};
use super::tickets::TicketPath;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_assignments, assign))
        .routes(routes!(claim_ticket))
        .routes(routes!(review_ticket))
        .routes(routes!(get_assignment))
        .routes(routes!(get_context))
        .routes(routes!(get_run_log))
        .routes(routes!(start_now))
        .routes(routes!(cancel_assignment))
        .routes(routes!(resolve_escalation))
        .routes(routes!(extend_assignment))
        .routes(routes!(accept_late_result))
        .routes(routes!(give_up))
}

/// List assignments, newest first
#[utoipa::path(get, path = "/assignments", tag = "Assignments",
    params(AssignmentFilter, Paging), responses((status = OK, body = Page<Assignment>)))]
async fn list_assignments(
    caller: Caller,
    Query(filter): Query<AssignmentFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Page<Assignment>> {
    Ok(Json(caller.baton.assignments(&caller.actor, &filter, &paging).await?))
}

/// Give an agent work in a channel, or dispatch a ticket to it
#[utoipa::path(post, path = "/assignments", tag = "Assignments",
    request_body = Assign, responses((status = CREATED, body = Assignment)))]
async fn assign(caller: Caller, Json(new): Json<Assign>) -> Created<Assignment> {
    caller.create(new).await
}

/// Claim a ready ticket
///
/// The caller becomes its assignee, with an accepted assignment.
#[utoipa::path(post, path = "/tickets/{key}/claim", tag = "Assignments", responses((status = OK, body = Assignment)))]
async fn claim_ticket(caller: Caller, Path((_, ticket)): TicketPath, _: NoBody) -> Answer<Assignment> {
    caller.execute(ClaimTicket { ticket }).await
}

/// Approve a ticket in review, or request changes
#[utoipa::path(post, path = "/tickets/{key}/review", tag = "Assignments",
    request_body = Review, responses((status = OK, body = Ticket)))]
async fn review_ticket(caller: Caller, Path((_, ticket)): TicketPath, Json(review): Json<Review>) -> Answer<Ticket> {
    caller.execute(ReviewTicket { ticket, review }).await
}

/// Get an assignment
#[utoipa::path(get, path = "/assignments/{id}", tag = "Assignments", responses((status = OK, body = Assignment)))]
async fn get_assignment(caller: Caller, Path((_, id)): PathTo<String>) -> Answer<Assignment> {
    Ok(Json(caller.baton.assignment(&caller.actor, id.parse()?).await?))
}

/// Get what the bridge would send the agent
#[utoipa::path(get, path = "/assignments/{id}/context", tag = "Assignments", responses((status = OK, body = Briefing)))]
async fn get_context(caller: Caller, Path((_, id)): PathTo<String>) -> Answer<Briefing> {
    Ok(Json(caller.baton.briefing(&caller.actor, id.parse()?).await?))
}

/// Get the run log
///
/// Each page is oldest first, and its cursor leads to earlier entries.
#[utoipa::path(get, path = "/assignments/{id}/log", tag = "Assignments",
    params(Paging), responses((status = OK, body = Page<TimelineEntry>)))]
async fn get_run_log(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Query(paging): Query<Paging>,
) -> Answer<Page<TimelineEntry>> {
    Ok(Json(caller.baton.run_log(&caller.actor, id.parse()?, &paging).await?))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
struct EarlyStart {
    /// A person's confirmation that it is to start although a budget is spent.
    over_budget: bool,
}

/// Start an assignment that waits, whatever it waits for
#[utoipa::path(post, path = "/assignments/{id}/start", tag = "Assignments",
    request_body = Option<EarlyStart>, responses((status = OK, body = Assignment)))]
async fn start_now(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    OrEmpty(body): OrEmpty<EarlyStart>,
) -> Answer<Assignment> {
    caller.execute(StartNow { assignment: id.parse()?, over_budget: body.over_budget }).await
}

/// Cancel an assignment
#[utoipa::path(post, path = "/assignments/{id}/cancel", tag = "Assignments",
    request_body = Option<Cancellation>, responses((status = OK, body = Assignment)))]
async fn cancel_assignment(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    OrEmpty(body): OrEmpty<Cancellation>,
) -> Answer<Assignment> {
    caller.execute(CancelAssignment { assignment: id.parse()?, reason: body.reason }).await
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Resolution {
    /// The answer. The agent gets it in this run or, if that has ended, in a new one.
    note: Option<String>,
    /// The reason of the one to resolve. Without it, all that are open are.
    reason: Option<String>,
}

/// Answer or resolve an escalation
#[utoipa::path(post, path = "/assignments/{id}/resolve", tag = "Assignments",
    request_body = Option<Resolution>, responses((status = OK, body = Assignment)))]
async fn resolve_escalation(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    OrEmpty(body): OrEmpty<Resolution>,
) -> Answer<Assignment> {
    caller.execute(ResolveEscalation { assignment: id.parse()?, note: body.note, reason: body.reason }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Extension {
    seconds: u32,
}

/// Give a run more time
#[utoipa::path(post, path = "/assignments/{id}/extend", tag = "Assignments",
    request_body = Extension, responses((status = OK, body = Assignment)))]
async fn extend_assignment(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(body): Json<Extension>,
) -> Answer<Assignment> {
    caller.execute(ExtendAssignment { assignment: id.parse()?, seconds: body.seconds }).await
}

/// Accept a result that came late
#[utoipa::path(post, path = "/assignments/{id}/accept-late-result", tag = "Assignments",
    responses((status = OK, body = Assignment)))]
async fn accept_late_result(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Assignment> {
    caller.execute(AcceptLateResult { assignment: id.parse()? }).await
}

/// Give up a channel's work that has come back
#[utoipa::path(post, path = "/assignments/{id}/give-up", tag = "Assignments",
    responses((status = OK, body = Assignment)))]
async fn give_up(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Assignment> {
    caller.execute(GiveUp { assignment: id.parse()? }).await
}
