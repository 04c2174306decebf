//! Files that are shared in a channel. An upload is announced, stored, and then published.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Code, Refusal,
    ids::{ArtifactId, AssignmentId, ChannelId, ChannelRef, WorkspaceId},
    limits,
    members::Principal,
};

/// How long after its announcement an upload may begin.
pub const UPLOAD_WINDOW: SignedDuration = SignedDuration::from_mins(15);
/// By then an upload has ended, one way or the other.
pub const UPLOAD_SETTLED: SignedDuration = SignedDuration::from_hours(2);

vocabulary! {
    pub enum ArtifactState("state of an artifact") {
        Announced = "announced",
        Stored = "stored",
        Published = "published",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Artifact {
    pub id: ArtifactId,
    pub channel_id: ChannelId,
    pub assignment_id: Option<AssignmentId>,
    pub filename: String,
    /// As the uploader states it. Never trust it when serving the file.
    pub content_type: String,
    pub size_bytes: i64,
    pub state: ArtifactState,
    pub uploader: Principal,
    pub created_at: Timestamp,
}

impl Artifact {
    /// Where its bytes are kept. No part of it comes from the uploader.
    pub fn storage_key(&self, workspace: WorkspaceId) -> String {
        format!("{workspace}/{}", self.id)
    }

    /// Whether its bytes may be sent now: once, and soon after the announcement.
    pub fn check_upload(&self, now: Timestamp) -> Result<(), Refusal> {
        if self.state != ArtifactState::Announced {
            return Err(Refusal::new(Code::AlreadyExists, "This file has been uploaded already."));
        }
        if now >= self.created_at + UPLOAD_WINDOW {
            return Err(Refusal::forbidden("This upload URL has expired. Ask for a new one."));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AnnounceArtifact {
    pub channel_id: ChannelRef,
    /// The caller's own assignment, whose run log will show the file.
    pub assignment_id: Option<AssignmentId>,
    pub filename: String,
    pub content_type: String,
    pub size_bytes: u64,
}

impl AnnounceArtifact {
    /// The file's name without its folders, its type, and its size.
    pub fn checked(&self) -> Result<(String, String, i64), Refusal> {
        if self.size_bytes > limits::ARTIFACT_BYTES {
            let detail =
                format!("The file has {} bytes; the limit is 100 MB ({}).", self.size_bytes, limits::ARTIFACT_BYTES);
            return Err(Refusal::new(Code::TooLarge, detail));
        }
        let name = self.filename.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
        let content_type = limits::line("content type", &self.content_type, 255)?;
        Ok((limits::line("file's name", &name, 255)?, content_type, self.size_bytes as i64))
    }
}

/// Records that the object store holds the file, whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkArtifactStored {
    pub artifact: ArtifactId,
}

/// Shows a stored file in its channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishArtifact {
    pub artifact: ArtifactId,
}
