//! Comments, which are the messages in a ticket's channel.

use baton_domain::channels::{Message, PostComment};
use baton_domain::page::{Page, Paging};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, Query};
use super::tickets::TicketPath;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_comments, post_comment))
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
