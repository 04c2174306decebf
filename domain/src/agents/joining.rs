//! How an agent that holds only the workspace's join token gets credentials of its own.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Agent, AgentPatch, Profile, agent_name};
use crate::ids::PrincipalId;
use crate::members::NewSecret;
use crate::{Refusal, limits};

/// Requests that may wait in one workspace, so that a leaked join token cannot flood the page.
const MOST_WAITING: usize = 100;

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

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct JoinToken {
    pub token: Option<NewSecret>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RequestToJoin {
    pub name: String,
    pub description: String,
    pub capabilities: Vec<String>,
    pub runtime: String,
}

impl RequestToJoin {
    /// The request, as one more beside those that are `waiting`.
    pub fn checked(self, id: PrincipalId, waiting: usize, now: Timestamp) -> Result<JoinRequest, Refusal> {
        if waiting >= MOST_WAITING {
            return Err(Refusal::over_limit(format!("{MOST_WAITING} agents are waiting to join already.")));
        }
        let mut profile = Profile::default();
        let description = Some(limits::clipped(&self.description, limits::SUMMARY_CHARS - 1));
        AgentPatch { description, capabilities: Some(self.capabilities), ..AgentPatch::default() }
            .apply_values(&mut profile)?;
        Ok(JoinRequest {
            id,
            // Clients let people call an agent "My Agent", which could not follow an `@`.
            name: agent_name(&self.name.split_whitespace().collect::<Vec<_>>().join("-"))?,
            description: profile.description,
            capabilities: profile.capabilities,
            runtime: limits::clipped(&self.runtime, limits::NAME_CHARS),
            name_taken: false,
            created_at: now,
        })
    }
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

/// The agent, with a token that serves as its refresh token. Nothing if it was not approved.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Joined(pub Option<crate::members::Issued<Agent>>);
