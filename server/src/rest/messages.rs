//! Comments, which are the messages in a ticket's channel.

use baton_domain::channels::{EditMessage, Message, PostComment};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use super::tickets::TicketPath;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_comments, post_comment)).routes(routes!(get_message, edit_message))
}

/// List a ticket's comments
#[utoipa::path(get, path = "/tickets/{key}/comments", tag = "Comments",
    params(Paging), responses((status = OK, body = Page<Message>)))]
async fn list_comments(
    caller: Caller,
    Path((_, ticket)): TicketPath,
    Query(paging): Query<Paging>,
) -> Answer<Page<Message>> {
    Ok(Json(caller.baton.comments(&caller.actor, &ticket, &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    /// Markdown.
    pub content: String,
}

/// Comment on a ticket
#[utoipa::path(post, path = "/tickets/{key}/comments", tag = "Comments",
    request_body = NewMessage, responses((status = CREATED, body = Message)))]
async fn post_comment(caller: Caller, Path((_, ticket)): TicketPath, Json(new): Json<NewMessage>) -> Created<Message> {
    caller.create(PostComment { ticket, content: new.content }).await
}

/// Get a comment, or a message in a channel
#[utoipa::path(get, path = "/messages/{id}", tag = "Comments", responses((status = OK, body = Message)))]
async fn get_message(caller: Caller, Path((_, id)): PathTo<String>) -> Answer<Message> {
    Ok(Json(caller.baton.message(&caller.actor, id.parse()?).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct MessagePatch {
    /// Markdown.
    content: String,
    /// If the message has been edited since this version, the answer is 409.
    expected_version: Option<i64>,
}

/// Edit one's own comment or message
///
/// The new text runs no command and calls on no agent. It notifies only people whom no earlier version mentioned.
#[utoipa::path(patch, path = "/messages/{id}", tag = "Comments",
    request_body = MessagePatch, responses((status = OK, body = Message)))]
async fn edit_message(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    Json(patch): Json<MessagePatch>,
) -> Answer<Message> {
    let MessagePatch { content, expected_version } = patch;
    caller.execute(EditMessage { message: id.parse()?, content, expected_version }).await
}
