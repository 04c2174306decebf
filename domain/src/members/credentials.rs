//! Invitations and API tokens. Their secrets are shown once and stored hashed.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Access, Actor, Principal, PrincipalKind, Role};
use crate::{
    Refusal,
    ids::{InvitationId, PrincipalRef, TokenId},
};

pub const INVITATION_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A credential in the clear. Its `Debug` form hides it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Something new, with the secret that goes with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Issued<T> {
    #[serde(flatten)]
    pub item: T,
    /// Shown once: a repeat under the same idempotency key leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<Secret>,
}

/// A link that admits one person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Invitation {
    pub id: InvitationId,
    /// If set, only this address can use the invitation.
    pub email: Option<String>,
    pub role: Role,
    pub invited_by: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

impl Invitation {
    pub fn admits(&self, email: &str) -> Result<(), Refusal> {
        match &self.email {
            Some(invited) if invited != email => {
                Err(Refusal::forbidden(format!("This invitation is for {invited}, not {email}.")))
            }
            _ => Ok(()),
        }
    }
}

/// What the holder of an invitation link sees before joining.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvitationPreview {
    pub workspace: super::Workspace,
    pub invitation: Invitation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Invite {
    pub email: Option<String>,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RevokeInvitation {
    pub invitation: InvitationId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: TokenId,
    pub name: String,
    pub holder: Principal,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateToken {
    pub name: String,
    /// An agent to make the token for. The default is the caller.
    pub holder: Option<PrincipalRef>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RevokeToken {
    pub token: TokenId,
}

/// People see, make and revoke their own tokens; admins also those of agents. Nobody gets another person's.
pub fn check_token_holder(actor: &Actor, holder: &Principal) -> Result<(), Refusal> {
    match holder.kind {
        _ if actor.is_system() || actor.id() == Some(holder.id) => Ok(()),
        PrincipalKind::Agent => actor.authorize(Access::Admin),
        PrincipalKind::Human => Err(Refusal::forbidden(format!("Only {} can manage their own tokens.", holder.name))),
    }
}
