//! Connections to other trackers, and what can be asked of a synced ticket.

use axum::extract::State;
use axum::http::StatusCode;
use baton_domain::ids::{ConnectionId, MessageId, TicketRef};
use baton_domain::page::{Page, Paging};
use baton_domain::sync::{
    Connection, ConnectionPatch, CreateConnection, DeleteConnection, EditConnection, PublishTicket, SendComment,
    SyncState, TieTicket,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo, Query};
use crate::problem::Problem;
use crate::state::AppState;

type Done = Result<StatusCode, Problem>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_connections, create_connection))
        .routes(routes!(get_connection, edit_connection, delete_connection))
        .routes(routes!(test_connection))
        .routes(routes!(sync_connection))
        .routes(routes!(get_sync_state))
        .routes(routes!(publish_ticket))
        .routes(routes!(tie_ticket))
        .routes(routes!(send_comment))
}

/// List the connections to other trackers
#[utoipa::path(get, path = "/connections", tag = "Sync", params(Paging), responses((status = OK, body = Page<Connection>)))]
async fn list_connections(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Connection>> {
    Ok(Json(paging.slice(caller.baton.connections(&caller.actor).await?, |connection| connection.id)?))
}

/// Connect a repository or a team
#[utoipa::path(post, path = "/connections", tag = "Sync",
    request_body = CreateConnection, responses((status = CREATED, body = Connection)))]
async fn create_connection(caller: Caller, Json(new): Json<CreateConnection>) -> Created<Connection> {
    caller.create(new).await
}

/// Get a connection
#[utoipa::path(get, path = "/connections/{id}", tag = "Sync", responses((status = OK, body = Connection)))]
async fn get_connection(caller: Caller, Path((_, id)): PathTo<ConnectionId>) -> Answer<Connection> {
    Ok(Json(caller.baton.connection(&caller.actor, id).await?))
}

/// Change a connection, or replace its token
#[utoipa::path(patch, path = "/connections/{id}", tag = "Sync",
    request_body = ConnectionPatch, responses((status = OK, body = Connection)))]
async fn edit_connection(
    caller: Caller,
    Path((_, connection)): PathTo<ConnectionId>,
    Json(patch): Json<ConnectionPatch>,
) -> Answer<Connection> {
    caller.execute(EditConnection { connection, patch }).await
}

/// Remove a connection, and keep its tickets
#[utoipa::path(delete, path = "/connections/{id}", tag = "Sync", responses((status = NO_CONTENT)))]
async fn delete_connection(caller: Caller, Path((_, connection)): PathTo<ConnectionId>) -> Done {
    caller.remove(DeleteConnection { connection }).await
}

/// Check that the token can read the repository or the team
#[utoipa::path(post, path = "/connections/{id}/test", tag = "Sync", responses((status = NO_CONTENT)))]
async fn test_connection(
    caller: Caller,
    State(state): State<AppState>,
    Path((_, id)): PathTo<ConnectionId>,
    _: NoBody,
) -> Done {
    state.syncer.test(&caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Sync now
///
/// It answers when the run has ended. `last_error` says if that failed.
#[utoipa::path(post, path = "/connections/{id}/sync", tag = "Sync", responses((status = OK, body = Connection)))]
async fn sync_connection(
    caller: Caller,
    State(state): State<AppState>,
    Path((_, id)): PathTo<ConnectionId>,
    _: NoBody,
) -> Answer<Connection> {
    Ok(Json(state.syncer.sync_now(&caller.actor, id).await?))
}

/// Get how a ticket's sync stands, or null if it has none
#[utoipa::path(get, path = "/tickets/{key}/sync", tag = "Sync", responses((status = OK, body = Option<SyncState>)))]
async fn get_sync_state(caller: Caller, Path((_, ticket)): PathTo<TicketRef>) -> Answer<Option<SyncState>> {
    Ok(Json(caller.baton.sync_state(&caller.actor, &ticket).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PublishTo {
    connection: ConnectionId,
}

/// Have a local ticket created in another tracker
#[utoipa::path(post, path = "/tickets/{key}/publish", tag = "Sync", request_body = PublishTo, responses((status = NO_CONTENT)))]
async fn publish_ticket(caller: Caller, Path((_, ticket)): PathTo<TicketRef>, Json(to): Json<PublishTo>) -> Done {
    caller.remove(PublishTicket { ticket, connection: to.connection }).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TieTo {
    /// The remote ticket's key, such as `owner/repo#12`, or the key of its copy here.
    remote: String,
}

/// Tie a local ticket to an existing remote one
#[utoipa::path(post, path = "/tickets/{key}/tie", tag = "Sync", request_body = TieTo, responses((status = NO_CONTENT)))]
async fn tie_ticket(caller: Caller, Path((_, ticket)): PathTo<TicketRef>, Json(to): Json<TieTo>) -> Done {
    caller.remove(TieTicket { ticket, remote: to.remote }).await
}

/// Send your own comment to its ticket's other tracker
#[utoipa::path(post, path = "/messages/{id}/send", tag = "Sync", responses((status = NO_CONTENT)))]
async fn send_comment(caller: Caller, Path((_, message)): PathTo<MessageId>, _: NoBody) -> Done {
    caller.remove(SendComment { message }).await
}
