//! How an agent that holds only the workspace's join token gets credentials of its own.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::{ids::PrincipalId, members::Secret};

/// Requests that may wait in one workspace, so that a leaked join token cannot flood the page.
pub const MOST_WAITING: usize = 100;

/// An agent that waits on an open connection for an admin's decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct JoinRequest {
    /// Becomes the agent's id, unless it replaces another.
    pub id: PrincipalId,
    pub name: String,
    pub description: String,
    pub capabilities: Vec<String>,
    /// Its language, platform and client, as it states them.
    pub runtime: String,
    /// Whether an agent has this name already, so that approval must rename or replace.
    pub name_taken: bool,
    pub created_at: Timestamp,
}

/// Replaces the workspace's join token. The new one is shown once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RotateJoinToken {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct JoinToken {
    pub token: Option<Secret>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestToJoin {
    pub name: String,
    pub description: String,
    pub capabilities: Vec<String>,
    pub runtime: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Admission {
    /// A name in place of the one that it asked for.
    pub name: Option<String>,
    /// Lets it take over the agent of that name, whose credentials are revoked.
    pub replace: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApproveJoin {
    pub request: PrincipalId,
    pub admission: Admission,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RejectJoin {
    pub request: PrincipalId,
}

/// Ends a request for the connection that made it: with credentials if it was approved, and withdrawn if not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CloseJoin {
    pub request: PrincipalId,
}

/// The agent, with a token that serves as its refresh token.
pub type Joined = Option<crate::members::Issued<Agent>>;
