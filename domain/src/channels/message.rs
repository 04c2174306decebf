//! Messages, and the timeline in which they stand among events.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    audit::Event,
    ids::{AssignmentId, ChannelId, ChannelRef, MessageId, TicketRef},
    members::Principal,
};

vocabulary! {
    pub enum MessageKind("kind of message") {
        Text = "text",
        /// `/assign`, `/escalate` or `/cancel`, which was carried out.
        Command = "command",
        /// An assignment's summary, or the reason that it failed.
        Result = "result",
        /// A result that came after its assignment had timed out or been cancelled.
        LateResult = "late_result",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Message {
    pub id: MessageId,
    pub channel_id: ChannelId,
    pub kind: MessageKind,
    /// Absent if Baton wrote it, or someone in another tracker who matches no member.
    pub author: Option<Principal>,
    pub author_name: String,
    /// Markdown.
    pub content: String,
    /// The agents that it calls on to answer.
    pub mentions: Vec<Principal>,
    /// The assignment that a command made or acted on, or that a result is for.
    pub assignment_id: Option<AssignmentId>,
    pub created_at: Timestamp,
    /// Rises with each edit.
    #[serde(default = "first_version")]
    pub version: i64,
    pub edited_at: Option<Timestamp>,
}

const fn first_version() -> i64 {
    1
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TimelineEntry {
    Message(Message),
    /// Abridged: long texts are cut short.
    Event(Event),
}

impl TimelineEntry {
    pub fn text(&self) -> Option<&str> {
        if let Self::Message(message) = self { Some(&message.content) } else { None }
    }
}

/// Posts in a channel or, if the first word is a command's, carries that command out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostMessage {
    pub channel: ChannelRef,
    pub content: String,
}

/// [`PostMessage`] in a ticket's channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostComment {
    pub ticket: TicketRef,
    pub content: String,
}
