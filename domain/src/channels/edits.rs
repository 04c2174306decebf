//! Who may edit a message, and when two edits conflict.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Message, MessageKind};
use crate::{
    Code, Refusal,
    ids::{MessageId, PrincipalId},
    limits,
    members::Actor,
};

/// Replaces the text of one's own comment or message. The new text runs no command and calls on no agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditMessage {
    pub message: MessageId,
    pub content: String,
    pub expected_version: Option<i64>,
}

impl Message {
    /// Who may edit it: its author, unless it is a command or a result, which record something that was done.
    pub fn editor(&self) -> Option<PrincipalId> {
        self.author.as_ref().filter(|_| self.kind == MessageKind::Text).map(|author| author.id)
    }

    /// The message's next version, or none if it says this already.
    pub fn edited(&self, edit: &EditMessage, actor: &Actor, now: Timestamp) -> Result<Option<Self>, Refusal> {
        if self.editor().is_none_or(|editor| Some(editor) != actor.id()) {
            return Err(Refusal::forbidden(match self.kind {
                MessageKind::Text => format!("Only its author, {}, can edit this message.", self.author_name),
                _ => "A command or a result cannot be edited. Post a correction instead.".to_owned(),
            }));
        }
        let content = limits::required_prose("message", &edit.content)?;
        if content == self.content {
            return Ok(None);
        }
        if let Some(expected) = edit.expected_version.filter(|&expected| expected != self.version) {
            let detail =
                format!("The message is at version {}, not {expected}. Read it, then save again.", self.version);
            return Err(Refusal::new(Code::VersionConflict, detail));
        }
        Ok(Some(Self { content, version: self.version + 1, edited_at: Some(now), ..self.clone() }))
    }
}
