//! Channels: their messages, their timelines, and the agents that listen.

use axum::http::StatusCode;
use baton_domain::channels::{
    Channel, ChannelPatch, ChannelTag, CreateChannel, EditChannel, Message, PostMessage, SetListening, TimelineEntry,
};
use baton_domain::ids::{ChannelRef, PrincipalRef};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use super::messages::NewMessage;
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_channels, create_channel))
        .routes(routes!(get_channel, edit_channel))
        .routes(routes!(list_messages, post_message))
        .routes(routes!(get_timeline))
        .routes(routes!(add_listener))
        .routes(routes!(remove_listener))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Among {
    /// True lists the archived ones, in place of the others.
    archived: Option<bool>,
}

/// List channels
///
/// Tickets' channels are left out.
#[utoipa::path(get, path = "/channels", tag = "Channels",
    params(Among, Paging), responses((status = OK, body = Page<ChannelTag>)))]
async fn list_channels(
    caller: Caller,
    Query(among): Query<Among>,
    Query(paging): Query<Paging>,
) -> Answer<Page<ChannelTag>> {
    let channels = caller.baton.channels(&caller.actor, among.archived == Some(true)).await?;
    Ok(Json(paging.slice(channels, |channel| channel.id)?))
}

/// Create a channel
#[utoipa::path(post, path = "/channels", tag = "Channels",
    request_body = CreateChannel, responses((status = CREATED, body = Channel)))]
async fn create_channel(caller: Caller, Json(new): Json<CreateChannel>) -> Created<Channel> {
    caller.create(new).await
}

/// Get a channel, with the agents that listen
#[utoipa::path(get, path = "/channels/{channel}", tag = "Channels", responses((status = OK, body = Channel)))]
async fn get_channel(caller: Caller, Path((_, channel)): PathTo<ChannelRef>) -> Answer<Channel> {
    Ok(Json(caller.baton.channel(&caller.actor, &channel).await?))
}

/// Rename, archive or reopen a channel
#[utoipa::path(patch, path = "/channels/{channel}", tag = "Channels",
    request_body = ChannelPatch, responses((status = OK, body = Channel)))]
async fn edit_channel(
    caller: Caller,
    Path((_, channel)): PathTo<ChannelRef>,
    Json(patch): Json<ChannelPatch>,
) -> Answer<Channel> {
    caller.execute(EditChannel { channel, patch }).await
}

/// List a channel's messages, oldest first
#[utoipa::path(get, path = "/channels/{channel}/messages", tag = "Channels",
    params(Paging), responses((status = OK, body = Page<Message>)))]
async fn list_messages(
    caller: Caller,
    Path((_, channel)): PathTo<ChannelRef>,
    Query(paging): Query<Paging>,
) -> Answer<Page<Message>> {
    Ok(Json(caller.baton.messages(&caller.actor, &channel, &paging).await?))
}

/// Post a message
///
/// One that starts with `/assign`, `/escalate` or `/cancel` carries that command out.
#[utoipa::path(post, path = "/channels/{channel}/messages", tag = "Channels",
    request_body = NewMessage, responses((status = CREATED, body = Message)))]
async fn post_message(
    caller: Caller,
    Path((_, channel)): PathTo<ChannelRef>,
    Json(new): Json<NewMessage>,
) -> Created<Message> {
    caller.create(PostMessage { channel, content: new.content }).await
}

/// List a channel's latest messages and events
///
/// Each page is oldest first, and its cursor leads to earlier entries.
#[utoipa::path(get, path = "/channels/{channel}/timeline", tag = "Channels",
    params(Paging), responses((status = OK, body = Page<TimelineEntry>)))]
async fn get_timeline(
    caller: Caller,
    Path((_, channel)): PathTo<ChannelRef>,
    Query(paging): Query<Paging>,
) -> Answer<Page<TimelineEntry>> {
    Ok(Json(caller.baton.channel_timeline(&caller.actor, &channel, &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewListener {
    agent: PrincipalRef,
}

/// Add an agent to a channel
#[utoipa::path(post, path = "/channels/{channel}/agents", tag = "Channels",
    request_body = NewListener, responses((status = OK, body = Channel)))]
async fn add_listener(
    caller: Caller,
    Path((_, channel)): PathTo<ChannelRef>,
    Json(new): Json<NewListener>,
) -> Answer<Channel> {
    caller.execute(SetListening { channel, agent: new.agent, listening: true }).await
}

/// Take an agent out of a channel
#[utoipa::path(delete, path = "/channels/{channel}/agents/{agent}", tag = "Channels", responses((status = NO_CONTENT)))]
async fn remove_listener(
    caller: Caller,
    Path((_, channel, agent)): Path<(IgnoredAny, ChannelRef, PrincipalRef)>,
) -> Result<StatusCode, Problem> {
    caller.execute(SetListening { channel, agent, listening: false }).await.map(|_| StatusCode::NO_CONTENT)
}
