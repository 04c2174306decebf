//! Files that are shared in a channel or attached to a text. An upload is announced, stored, and then published.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Code, Refusal,
    ids::{ArtifactId, AssignmentId, ChannelId, ChannelRef, WorkspaceId},
    limits,
    members::{Access, Actor, Principal, Workspace},
};

/// How long after its announcement an upload may begin.
pub const UPLOAD_WINDOW: SignedDuration = SignedDuration::from_mins(15);
/// By then an upload has ended, one way or the other.
pub const UPLOAD_SETTLED: SignedDuration = SignedDuration::from_hours(2);
/// How long an attachment is kept while no text links to it. A draft may lie for some days.
pub const UNPOSTED: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The types that a page shows as pictures. SVG is not among them, because it can hold a script.
const RASTER_IMAGES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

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
    /// Absent for an attachment, which shows only where a text links to it.
    pub channel_id: Option<ChannelId>,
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
    pub fn storage_key(workspace: WorkspaceId, id: ArtifactId) -> String {
        format!("{workspace}/{id}")
    }

    /// The address of every artifact's file, up to its id.
    pub fn folder(workspace: &Workspace) -> String {
        format!("/w/{}/artifacts/", workspace.slug)
    }

    /// The artifacts that a text links to.
    pub fn ids_in(text: &str) -> impl Iterator<Item = ArtifactId> {
        text.split("/artifacts/").skip(1).filter_map(|rest| rest.get(..uuid::fmt::Hyphenated::LENGTH)?.parse().ok())
    }

    pub fn check_deleter(&self, actor: &Actor) -> Result<(), Refusal> {
        if actor.id() == Some(self.uploader.id) {
            return Ok(());
        }
        let theirs = |_| {
            Refusal::forbidden(format!(
                "Only {}, who uploaded it, or an admin can delete this file.",
                self.uploader.name
            ))
        };
        actor.authorize(Access::Admin).map_err(theirs)
    }

    /// Its type without parameters, if that is one of these.
    pub fn type_among(&self, known: &[&'static str]) -> Option<&'static str> {
        let stated = self.content_type.split(';').next().unwrap_or_default().trim();
        known.iter().copied().find(|known| known.eq_ignore_ascii_case(stated))
    }

    pub fn is_image(&self) -> bool {
        self.type_among(&RASTER_IMAGES).is_some()
    }

    /// The Markdown that shows it or, unless it is an image, links to it.
    pub fn markdown(&self, workspace: &Workspace) -> String {
        let escaped = |c: char| r"\[]<>&*_~`|".contains(c).then_some('\\').into_iter().chain([c]);
        let name: String = self.filename.chars().flat_map(escaped).collect();
        format!("{}[{name}]({}{})", if self.is_image() { "!" } else { "" }, Self::folder(workspace), self.id)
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
    /// Without one, the file is an attachment: it shows only where a text links to it.
    pub channel_id: Option<ChannelRef>,
    /// The caller's own assignment, whose run log will show the file.
    pub assignment_id: Option<AssignmentId>,
    pub filename: String,
    pub content_type: String,
    pub size_bytes: u64,
}

impl AnnounceArtifact {
    /// The file's name without its folders, its type, and its size.
    pub fn checked(&self) -> Result<(String, String, i64), Refusal> {
        let size = limits::file_size(self.size_bytes)?;
        let name = self.filename.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
        let content_type = limits::line("content type", &self.content_type, 255)?;
        Ok((limits::line("file's name", &name, 255)?, content_type, size))
    }
}

/// Records that the object store holds the file, whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkArtifactStored {
    pub artifact: ArtifactId,
}

/// Lets members download a stored file, and shows it in its channel if it has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishArtifact {
    pub artifact: ArtifactId,
}

/// Takes the sole right to write an artifact's file or, after failing to, gives it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimUpload {
    pub artifact: ArtifactId,
    pub claimed: bool,
}

/// Removes a file for good. Links to it stay, and lead nowhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteArtifact {
    pub artifact: ArtifactId,
}
