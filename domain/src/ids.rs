//! Identifiers, and the looser references by which callers name things.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Refusal;

/// What every identifier type can do, so that storage handles them all in one way.
pub trait Id: Copy + From<Uuid> + Into<Uuid> {}

macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        pub struct $name(Uuid);

        impl Id for $name {}

        impl From<Uuid> for $name {
            fn from(uuid: Uuid) -> Self {
                Self(uuid)
            }
        }

        impl From<$name> for Uuid {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl FromStr for $name {
            type Err = Refusal;

            fn from_str(text: &str) -> Result<Self, Refusal> {
                text.parse().map(Self).map_err(|_| Refusal::not_found("id", text))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

ids! {
    WorkspaceId,
    /// A person's account, which spans workspaces.
    UserId,
    /// A human or an agent in one workspace.
    PrincipalId,
    InvitationId,
    TokenId,
    TicketId,
    ProjectId,
    ViewId,
    ChannelId,
    MessageId,
    AssignmentId,
    FollowUpId,
    PermissionId,
    /// Shared by all work that grew from one request.
    ChainId,
    ArtifactId,
    InboxItemId,
    ApprovalId,
    ConnectionId,
    TeamId,
    PipelineId,
    /// A run of a pipeline.
    RunId,
    WebhookId,
    DeliveryId,
    PlanId,
    MailId,
    IterationId,
    TemplateId,
    ProjectUpdateId,
}

/// A ticket's comments are a channel, which has the ticket's own id.
impl From<TicketId> for ChannelId {
    fn from(ticket: TicketId) -> Self {
        Self(ticket.0)
    }
}

macro_rules! references {
    ($($(#[$meta:meta])* $name:ident => $id:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                self.0.trim()
            }

            /// The id, if that is how the thing is named.
            pub fn id(&self) -> Option<$id> {
                Uuid::try_parse(self.as_str()).ok().map($id)
            }
        }

        impl From<$id> for $name {
            fn from(id: $id) -> Self {
                Self(id.to_string())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl FromStr for $name {
            type Err = std::convert::Infallible;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Ok(text.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.as_str().fmt(f)
            }
        }
    )+};
}

references! {
    /// A ticket's key (`ACME-12`) or id.
    TicketRef => TicketId,
    /// A principal's id, an agent's name, a person's e-mail address, or `me`.
    PrincipalRef => PrincipalId,
    /// A project's id or name.
    ProjectRef => ProjectId,
    /// A channel's id or name. A ticket's key or id names its comments.
    ChannelRef => ChannelId,
    /// A team's id or name.
    TeamRef => TeamId,
    /// An iteration's id or name, `current` or `next`.
    IterationRef => IterationId,
    /// A template's id or name.
    TemplateRef => TemplateId,
}
