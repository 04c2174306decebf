//! Invitations and API tokens. Their secrets are shown once and stored hashed.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Access, Actor, Principal, PrincipalKind, Role};
use crate::ids::{ProjectId, ProjectRef};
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

/// A secret that Baton has just made. It cannot be serialized, and so neither can a reply that holds it: that has to
/// say what of it may be kept, as a [`Storable`](crate::reply::Storable).
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NewSecret(pub String);

impl fmt::Debug for NewSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("NewSecret(..)")
    }
}

impl NewSecret {
    /// To hand it over.
    pub fn reveal(self) -> Secret {
        Secret(self.0)
    }
}

/// Something new, with the secret that goes with it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Issued<T> {
    #[serde(flatten)]
    pub item: T,
    /// Shown once: a repeat under the same idempotency key leaves it out.
    pub token: Option<NewSecret>,
}

/// A link that admits one person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Invitation {
    pub id: InvitationId,
    /// If set, only this address can use the invitation.
    pub email: Option<String>,
    pub role: Role,
    /// The projects that its holder becomes a member of.
    #[serde(default)]
    pub projects: Vec<ProjectId>,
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
    /// The projects to make its holder a member of. A guest sees no others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<ProjectRef>,
}

impl Invite {
    pub const MOST_PROJECTS: usize = 100;

    pub fn check(&self, actor: &Actor) -> Result<(), Refusal> {
        if self.projects.len() > Self::MOST_PROJECTS {
            return Err(Refusal::over_limit(format!("An invitation can name {} projects.", Self::MOST_PROJECTS)));
        }
        super::check_grant(actor, self.role)
    }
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
