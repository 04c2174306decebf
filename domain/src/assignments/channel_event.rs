//! What a listening agent is told of a channel.

use serde::{Deserialize, Serialize};

use super::{ChatMessage, ChatRole};
use crate::{
    audit::EventKind,
    channels::TimelineEntry,
    ids::{ChannelId, PrincipalId},
};

/// Something that happened in a channel, as one listening agent is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelEvent {
    pub channel_id: ChannelId,
    pub event_id: String,
    /// `message`, `artifact` or `assignment`.
    pub r#type: String,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender_id: Option<PrincipalId>,
    /// Set when an agent wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<PrincipalId>,
    pub message: ChatMessage,
    pub mentions: Vec<Mention>,
    /// Whether this agent is called on to answer. Clients start a model run on it.
    pub is_mentioned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub agent_id: PrincipalId,
    pub agent_name: String,
}

impl ChannelEvent {
    /// Baton's word to one agent. It is no mention: a model that answered each refusal by trying again would never stop.
    pub fn notice(channel_id: ChannelId, event_id: String, text: &str) -> Self {
        Self {
            channel_id,
            event_id,
            r#type: "message".into(),
            content: text.into(),
            sender_id: None,
            agent_id: None,
            message: ChatMessage { role: ChatRole::User, content: text.into(), name: "Baton".into() },
            mentions: Vec::new(),
            is_mentioned: false,
        }
    }

    pub fn new(channel_id: ChannelId, entry: &TimelineEntry, listener: PrincipalId) -> Self {
        let (event_id, kind, sender_id, called) = match entry {
            TimelineEntry::Message(it) => {
                (it.id.to_string(), "message", it.author.as_ref().map(|by| by.id), it.mentions.as_slice())
            }
            TimelineEntry::Event(it) => {
                let kind = if it.kind == EventKind::ArtifactPublished { "artifact" } else { "assignment" };
                (it.seq.to_string(), kind, it.actor.id, [].as_slice())
            }
        };
        let message = ChatMessage::from(entry);
        Self {
            channel_id,
            event_id,
            r#type: kind.into(),
            content: message.content.clone(),
            sender_id,
            agent_id: sender_id.filter(|_| message.role == ChatRole::Assistant),
            message,
            mentions: called.iter().map(|it| Mention { agent_id: it.id, agent_name: it.name.clone() }).collect(),
            is_mentioned: called.iter().any(|agent| agent.id == listener),
        }
    }
}
