//! The SHA-256 chain over a workspace's events.
//!
//! A record's hash covers the previous hash, its header and a salted digest of its content. Content can therefore be
//! redacted without breaking the chain, as long as a later `ContentRedacted` event vouches for what replaced it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Change, Event, EventActor};
use crate::{
    Refusal,
    ids::{AssignmentId, ChannelId, PrincipalId, ProjectId, TicketId, WorkspaceId},
    members::Principal,
};

/// The hash that comes before a workspace's first event.
pub const GENESIS: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// An event as it is stored, exported and hashed. Its words stay text, so that any alteration can be read and named.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub workspace_id: WorkspaceId,
    pub seq: i64,
    pub at: Timestamp,
    pub kind: String,
    pub actor_kind: String,
    pub actor_id: Option<PrincipalId>,
    pub via: String,
    pub assignment_id: Option<AssignmentId>,
    pub ticket_id: Option<TicketId>,
    pub project_id: Option<ProjectId>,
    pub channel_id: Option<ChannelId>,
    /// A [`Content`] as JSON. The digest is of exactly these bytes.
    pub content: String,
    pub salt: String,
    pub digest: String,
    pub hash: String,
}

/// The part of an event that can be redacted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    pub actor_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    pub subject: String,
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<Principal>,
}

impl Record {
    /// Fills in the digest and the hash that follow from the rest.
    #[must_use]
    pub fn sealed(mut self, previous_hash: &str) -> Self {
        self.digest = self.content_digest();
        self.hash = self.hash_after(previous_hash);
        self
    }

    pub fn content_digest(&self) -> String {
        hash_lines(&[&self.salt, &self.content])
    }

    pub(super) fn hash_after(&self, previous_hash: &str) -> String {
        fn id(id: Option<impl ToString>) -> String {
            id.map(|id| id.to_string()).unwrap_or_default()
        }
        hash_lines(&[
            previous_hash,
            &self.workspace_id.to_string(),
            &self.seq.to_string(),
            &self.at.as_microsecond().to_string(),
            &self.kind,
            &self.actor_kind,
            &id(self.actor_id),
            &self.via,
            &id(self.assignment_id),
            &id(self.ticket_id),
            &id(self.project_id),
            &id(self.channel_id),
            &self.digest,
        ])
    }

    pub fn to_event(&self) -> Result<Event, Refusal> {
        let content: Content = serde_json::from_str(&self.content)
            .map_err(|error| Refusal::invalid(format!("Event {} cannot be read: {error}.", self.seq)))?;
        Ok(Event {
            seq: self.seq,
            at: self.at,
            kind: self.kind.parse()?,
            actor: EventActor { id: self.actor_id, kind: self.actor_kind.parse()?, name: content.actor_name },
            via: self.via.parse()?,
            assignment_id: self.assignment_id,
            ticket_id: self.ticket_id,
            ticket: content.ticket,
            project_id: self.project_id,
            channel_id: self.channel_id,
            subject: content.subject,
            changes: content.changes,
            note: content.note,
            forced: content.forced,
            approved_by: content.approved_by,
            hash: self.hash.clone(),
        })
    }
}

fn hash_lines(lines: &[&str]) -> String {
    hex::encode(
        lines.iter().fold(Sha256::new(), |hasher, line| hasher.chain_update(line).chain_update("\n")).finalize(),
    )
}

/// The newest end of a chain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChainHead {
    pub seq: i64,
    pub hash: String,
}
