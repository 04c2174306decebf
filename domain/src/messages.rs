//! Messages, and the timeline in which they stand among events. A comment is a message in a ticket's channel.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    audit::Event,
    ids::{ChannelId, MessageId, TicketRef},
    members::Principal,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Message {
    pub id: MessageId,
    pub channel_id: ChannelId,
    /// Absent if Baton wrote it, or someone in another tracker who matches no member.
    pub author: Option<Principal>,
    pub author_name: String,
    /// Markdown.
    pub content: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TimelineEntry {
    Message(Message),
    /// Abridged: long texts are cut short.
    Event(Event),
}

impl TimelineEntry {
    pub fn at(&self) -> Timestamp {
        match self {
            Self::Message(message) => message.created_at,
            Self::Event(event) => event.at,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PostComment {
    pub ticket: TicketRef,
    pub content: String,
}
