//! Talking and sharing files, on a ticket or in any other channel.

use baton_domain::channels::{AnnounceArtifact, PostComment, PostMessage, UPLOAD_WINDOW};
use baton_domain::ids::{AssignmentId, ChannelRef, TicketRef};
use baton_domain::limits;
use baton_workflow::Error;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::arguments::Both;
use crate::artifacts::upload_url;
use crate::mcp::caller::Caller;
use crate::mcp::lists::Pages;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "comment_on_ticket",
            Effect::Creates,
            comment_on_ticket,
            "Comment on a ticket. Write @name to call on someone. \
             A text that starts with /assign, /escalate or /cancel is carried out as that command.",
        ),
        Tool::new(
            "post_message",
            Effect::Creates,
            post_message,
            "Post in your assignment's channel, or in another. Write @name to call on someone. \
             A text that starts with /assign, /escalate or /cancel is carried out as that command.",
        ),
        Tool::new(
            "list_messages",
            Effect::Reads,
            list_messages,
            "Read a channel's messages or a ticket's comments in full, oldest first. Other tools clip long ones.",
        ),
        Tool::new(
            "upload_artifact",
            Effect::Creates,
            upload_artifact,
            "Share a file of up to 100 MB in your assignment's channel, or in another. You get an `upload_url`: \
             PUT the bytes there within 15 minutes, with no credentials (curl -T FILE URL), and the file appears.",
        ),
    ]
}

#[derive(Deserialize, ToSchema)]
pub struct Place {
    /// A channel's id or name, or a ticket's key. The default is your assignment's channel.
    channel_id: Option<ChannelRef>,
    /// Instead of `channel_id`. Both may be left out while you have exactly one active assignment.
    assignment_id: Option<AssignmentId>,
}

impl Place {
    /// The channel, and the assignment that it was found by.
    pub async fn find(self, caller: &Caller) -> Result<(ChannelRef, Option<AssignmentId>), Error> {
        if let Some(channel) = self.channel_id {
            return Ok((channel, self.assignment_id));
        }
        let assignment = caller.assignment(self.assignment_id).await?;
        Ok((assignment.channel_id.into(), Some(assignment.id)))
    }
}

#[derive(Deserialize, ToSchema)]
struct Comment {
    ticket: TicketRef,
    /// The comment, in Markdown.
    text: String,
}

async fn comment_on_ticket(caller: Caller, Comment { ticket, text }: Comment) -> Answer {
    Ok(views::clipped_message(&caller.execute(PostComment { ticket, content: text }).await?))
}

#[derive(Deserialize, ToSchema)]
struct Post {
    /// The message, in Markdown.
    text: String,
}

async fn post_message(caller: Caller, Both(place, Post { text }): Both<Place, Post>) -> Answer {
    let (channel, _) = place.find(&caller).await?;
    Ok(views::clipped_message(&caller.execute(PostMessage { channel, content: text }).await?))
}

async fn list_messages(caller: Caller, Both(place, pages): Both<Place, Pages>) -> Answer {
    let (caller, (channel, _)) = (&caller, &place.find(&caller).await?);
    pages
        .read(|paging| async move { caller.baton().messages(&caller.actor, channel, &paging).await }, views::message)
        .await
}

#[derive(Deserialize, ToSchema)]
struct File {
    /// With its extension.
    filename: String,
    /// Its media type, such as text/markdown.
    content_type: String,
    /// Its exact size in bytes.
    file_size: u64,
    /// What the file is. It is posted as a message.
    description: Option<String>,
}

async fn upload_artifact(caller: Caller, Both(place, file): Both<Place, File>) -> Answer {
    let File { filename, content_type, file_size: size_bytes, description } = file;
    let caption = description.filter(|text| !text.trim().is_empty());
    let caption = caption.map(|text| limits::line("description", &text, limits::SUMMARY_CHARS)).transpose()?;
    let (channel_id, assignment_id) = place.find(&caller).await?;

    let announcement =
        AnnounceArtifact { channel_id: Some(channel_id.clone()), assignment_id, filename, content_type, size_bytes };
    let artifact = caller.execute_part("first", announcement).await?;
    if let Some(caption) = caption {
        let content = format!("{}: {caption}", artifact.filename);
        caller.execute(PostMessage { channel: channel_id, content }).await?;
    }
    Ok(json!({
        "artifact_id": artifact.id,
        "upload_url": upload_url(&caller.state, &caller.origin, &caller.actor, &artifact)?,
        "expires_at": artifact.created_at + UPLOAD_WINDOW,
    }))
}
