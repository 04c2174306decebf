//! Being in a workspace: roles, removal, and agents as members.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Access, Actor, Principal, PrincipalKind, Role};
use crate::{
    Refusal,
    ids::{PrincipalId, PrincipalRef},
};

/// A principal with its place in the workspace. Agents have the member role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Member {
    pub id: PrincipalId,
    pub name: String,
    pub kind: PrincipalKind,
    pub role: Role,
    pub email: Option<String>,
    pub created_at: Timestamp,
}

impl Member {
    pub fn principal(&self) -> Principal {
        Principal { id: self.id, name: self.name.clone(), kind: self.kind }
    }

    /// Whether decisions can be put to this member.
    pub fn can_decide(&self) -> bool {
        self.kind == PrincipalKind::Human && self.role >= Role::Member
    }

    /// Decides a change of this member's role, or with `None` their removal, in a workspace of `owners` owners.
    pub fn check_change(&self, actor: &Actor, to: Option<Role>, owners: i64) -> Result<(), Refusal> {
        let leaving = to.is_none() && actor.id() == Some(self.id);
        if !leaving {
            actor.authorize(Access::Admin)?;
            check_grant(actor, to.map_or(self.role, |role| role.max(self.role)))?;
        }
        if to.is_some() && self.kind == PrincipalKind::Agent {
            return Err(Refusal::invalid(format!("{} is an agent, and agents have no role to change.", self.name)));
        }
        if self.role == Role::Owner && to != Some(Role::Owner) && owners == 1 {
            return Err(Refusal::invalid(format!(
                "{} is the last owner. Make someone else an owner first.",
                self.name
            )));
        }
        Ok(())
    }
}

/// Nobody gives or takes a role above their own.
pub fn check_grant(actor: &Actor, role: Role) -> Result<(), Refusal> {
    if role > actor.role {
        return Err(Refusal::forbidden("Only an owner can make, change or remove an owner."));
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetRole {
    pub member: PrincipalRef,
    pub role: Role,
}

/// Removes a person or revokes an agent, with all their tokens. People may remove themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveMember {
    pub member: PrincipalRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RenameWorkspace {
    pub name: String,
    /// The name that the caller saw. If it has another by now, the answer is 409.
    pub expected_name: Option<String>,
}

impl RenameWorkspace {
    pub fn check_seen(&self, current: &str) -> Result<(), Refusal> {
        if self.expected_name.as_ref().is_none_or(|seen| seen == current) || self.name == current {
            return Ok(());
        }
        let detail = format!("Someone else has renamed the workspace to “{current}”. Rename it again to replace that.");
        Err(Refusal::new(crate::Code::VersionConflict, detail))
    }
}

/// Changes the name that the caller goes by in this workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RenameSelf {
    pub name: String,
}
