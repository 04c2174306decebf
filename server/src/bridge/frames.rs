//! The bridge's wire format, for both ends: `{"type": …, "payload": {…}, "id": …}`.

use std::fmt;

use baton_domain::assignments::{Briefing, ChannelEvent};
use baton_domain::coding::{Branch, Check, Consent, FileDiff, MergeOrder, MergeOutcome, Passage};
use baton_domain::ids::{
    ApprovalId, ArtifactId, AssignmentId, ChannelRef, FollowUpId, PermissionId, PrincipalId, WorkspaceId,
};
use baton_domain::limits::BODY_BYTES;
use baton_domain::members::Secret;
use baton_domain::{Code, Refusal};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The `code` of the last frame on a connection whose agent has connected again.
pub const REPLACED: &str = "replaced";
/// The `code` of the last frame on a connection whose token has been revoked.
pub const REVOKED: &str = "revoked";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
pub enum FromAgent {
    BridgeHello(Hello),
    BridgeAuth {
        /// A JWT, or an agent's API token.
        token: Secret,
        /// How many assignments this connection takes at once. The rest wait in the agent's queue.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        parallel: Option<u32>,
        /// False if it answers no mentions. A person's then starts a run.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mentions: Option<bool>,
    },
    BridgeRefresh {
        agent_id: String,
        refresh_token: Secret,
    },
    Heartbeat,
    Message {
        channel_id: ChannelRef,
        content: String,
    },
    AssignmentAck {
        assignment_id: AssignmentId,
    },
    StatusUpdate {
        assignment_id: AssignmentId,
        status: Option<String>,
        message: Option<String>,
    },
    AssignmentComplete {
        assignment_id: AssignmentId,
        success: bool,
        result: Option<String>,
    },
    /// Unlike a message with `/escalate`, it tells apart an agent's assignments in one channel.
    AssignmentEscalate {
        assignment_id: AssignmentId,
        reason: String,
    },
    FollowUpAck {
        assignment_id: AssignmentId,
        follow_up_id: FollowUpId,
    },
    RunTokenRequest {
        assignment_id: AssignmentId,
        /// True if the token is not to complete the run.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        supervised: bool,
    },
    Transcript {
        assignment_id: AssignmentId,
        after: u32,
        passages: Vec<Passage>,
    },
    PermissionRequest {
        assignment_id: AssignmentId,
        permission_id: PermissionId,
        tool: String,
        command: String,
    },
    Check {
        assignment_id: AssignmentId,
        check: Check,
    },
    Diff {
        assignment_id: AssignmentId,
        after: u32,
        files: Vec<FileDiff>,
    },
    Branch {
        assignment_id: AssignmentId,
        branch: Branch,
    },
    MergeResult {
        assignment_id: AssignmentId,
        #[serde(flatten)]
        outcome: MergeOutcome,
    },
    Usage {
        assignment_id: AssignmentId,
        cost_cents: Option<i64>,
        tokens: Option<i64>,
    },
    ArtifactUploadRequest {
        channel_id: ChannelRef,
        assignment_id: Option<AssignmentId>,
        filename: String,
        content_type: String,
        size_bytes: u64,
        request_id: Option<FrameId>,
    },
    ArtifactUploadComplete {
        artifact_id: ArtifactId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub join_token: Secret,
    pub agent_name: String,
    pub description: Option<String>,
    /// This and `runtime` are only shown to people, so no shape of theirs is a reason to turn an agent away.
    #[serde(default)]
    pub capabilities: Value,
    #[serde(default)]
    pub runtime: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
pub enum FromServer {
    BridgePending {
        agent_id: PrincipalId,
        message: String,
    },
    BridgeApproved {
        agent_id: PrincipalId,
        jwt: Secret,
        refresh_token: Secret,
    },
    BridgeRejected {},
    BridgeAuthResult {
        success: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent_id: Option<PrincipalId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<AuthError>,
        /// A new JWT, in answer to `bridge_refresh`.
        #[serde(skip_serializing_if = "Option::is_none")]
        token: Option<Secret>,
    },
    BridgeWelcome {
        agent_id: PrincipalId,
        workspace_id: WorkspaceId,
        /// As in the REST routes.
        workspace_slug: String,
    },
    BridgeError {
        /// A refusal's code, [`REPLACED`] or [`REVOKED`].
        code: String,
        message: String,
        /// Of the frame that is refused.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<FrameId>,
    },
    Assignment(Box<Briefing>),
    AssignmentCancelled {
        assignment_id: AssignmentId,
        reason: String,
    },
    ChannelEvent(Box<ChannelEvent>),
    PermissionAnswer {
        assignment_id: AssignmentId,
        permission_id: PermissionId,
        answer: Consent,
    },
    Merge(MergeOrder),
    RunToken {
        assignment_id: AssignmentId,
        token: Secret,
        /// Of the frame that asked for it.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<FrameId>,
    },
    ArtifactUploadReady {
        artifact_id: ArtifactId,
        upload_url: Secret,
        #[serde(skip_serializing_if = "Option::is_none")]
        request_id: Option<FrameId>,
    },
    Ack {
        id: FrameId,
        /// Set, with `message`, if the change has been stored for a person's approval instead of being made.
        #[serde(skip_serializing_if = "Option::is_none")]
        approval_id: Option<ApprovalId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthError {
    /// The socket stays open for `bridge_refresh`. After the other two, clients erase their credentials.
    TokenExpired,
    InvalidToken,
    InvalidRefresh,
}

/// An agent's own name for a frame, which is echoed as it came.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum FrameId {
    Text(String),
    Number(i64),
}

impl From<String> for FrameId {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl fmt::Display for FrameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// A frame from an agent. With an `id` it takes effect once however often it is sent, and is answered by `ack`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Envelope {
    #[serde(flatten)]
    pub frame: FromAgent,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<FrameId>,
    /// The run that what it does belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignment_id: Option<AssignmentId>,
}

impl Envelope {
    /// The frame, or the `bridge_error` that answers it.
    pub fn parse(text: &str) -> Result<Self, FromServer> {
        let refuse = |code, detail: String, id| FromServer::refusal(Refusal::new(code, detail), id);
        let mut fields: Map<String, Value> = serde_json::from_str(text).map_err(|cause| {
            refuse(Code::BadRequest, format!("The frame is not a JSON object: {}", brief(&cause)), None)
        })?;
        let id: Option<FrameId> = serde_json::from_value(fields.remove("id").unwrap_or_default())
            .map_err(|_| refuse(Code::Invalid, "A frame's `id` is a string or an integer.".into(), None))?;
        let assignment_id =
            serde_json::from_value(fields.remove("assignment_id").unwrap_or_default()).map_err(|_| {
                refuse(Code::Invalid, "A frame's `assignment_id` is an assignment's id.".into(), id.clone())
            })?;
        // A result that is too long is cut. To refuse it would leave finished work to time out.
        if text.len() > BODY_BYTES && fields.get("type").is_none_or(|kind| kind != "assignment_complete") {
            let detail = format!("The frame has {} bytes; the limit is 1 MB ({BODY_BYTES} bytes).", text.len());
            return Err(refuse(Code::TooLarge, detail, id));
        }
        // serde takes no payload, not even `{}`, for a variant without fields.
        if fields.get("type").is_some_and(|kind| kind == "heartbeat") {
            fields.remove("payload");
        }
        match serde_json::from_value(fields.into()) {
            Ok(frame) => Ok(Self { frame, id, assignment_id }),
            Err(cause) => Err(refuse(Code::Invalid, format!("The frame is invalid: {}", brief(&cause)), id)),
        }
    }
}

/// serde quotes the value that it could not take, which may be most of a megabyte.
fn brief(cause: &serde_json::Error) -> String {
    baton_domain::limits::clipped(&cause.to_string(), 500)
}

impl FromServer {
    pub fn refusal(refusal: Refusal, id: Option<FrameId>) -> Self {
        Self::BridgeError { code: refusal.code.to_string(), message: refusal.detail, id }
    }
}
