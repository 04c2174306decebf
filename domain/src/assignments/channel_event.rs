//! What a listening agent is told of a channel.

use serde::{Deserialize, Serialize};

use super::{Assignment, ChatMessage, ChatRole, FollowUp};
use crate::{
    audit::EventKind,
    channels::TimelineEntry,
    ids::{AssignmentId, ChannelId, PrincipalId},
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
    /// Set if this is said to one of the agent's runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<RunsFollowUp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunsFollowUp {
    pub assignment_id: AssignmentId,
    #[serde(flatten)]
    pub follow_up: FollowUp,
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
            follow_up: None,
        }
    }

    /// It is no mention either: that would start a second process beside the run.
    pub fn follow_up(run: &Assignment, follow_up: &FollowUp) -> Self {
        let text = format!("{}:\n\n{}", follow_up.heading(), follow_up.in_words());
        Self {
            r#type: "assignment".into(),
            follow_up: Some(RunsFollowUp { assignment_id: run.id, follow_up: follow_up.clone() }),
            ..Self::notice(run.channel_id, follow_up.id.to_string(), &text)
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
            follow_up: None,
        }
    }
}
