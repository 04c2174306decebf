//! Messages, their mentions, and the timeline in which they stand among events.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    audit::Event,
    ids::{AssignmentId, ChannelId, ChannelRef, MessageId, TicketRef},
    members::Principal,
};

/// Further mentions in one message are plain text.
pub const MOST_MENTIONS: usize = 50;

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

/// The name that `text` starts with, as it would follow `@`. A full stop that ends a sentence is no part of it.
pub fn leading_name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.')).unwrap_or(text.len());
    text[..end].trim_end_matches('.')
}

/// The word by which `@` reaches a person: their name without its spaces.
pub fn handle(name: &str) -> String {
    name.split_whitespace().collect()
}

/// The names that follow `@`, each once. An e-mail address is no mention, and nor is anything in backticks.
pub fn mentioned_names(content: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for prose in content.split('`').step_by(2) {
        for (at, _) in prose.match_indices('@') {
            let inside_word = prose[..at].chars().next_back().is_some_and(|c| c.is_alphanumeric() || c == '/');
            let name = leading_name(&prose[at + 1..]);
            if !inside_word && !name.is_empty() && names.len() < MOST_MENTIONS && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_a_name_after_an_at_sign_outside_code() {
        let table: [(&str, &[&str]); 5] = [
            ("@a, ask @code-reviewer. Then @a again", &["a", "code-reviewer"]),
            ("(@v1.2) and **@bold**", &["v1.2", "bold"]),
            ("write to me@example.com or see npm/@scope", &[]),
            ("`@inline` and\n```\n@fenced\n```\n@after", &["after"]),
            ("@ @@", &[]),
        ];
        for (content, names) in table {
            assert_eq!(mentioned_names(content), names, "{content}");
        }
    }
}
