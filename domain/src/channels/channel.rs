//! A channel, and the agents that listen to it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    delegation::ChannelAutonomy,
    ids::{ChannelId, ChannelRef, PrincipalRef, TicketId},
    limits,
    members::Principal,
    tickets::{Ticket, TicketTag},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Channel {
    pub id: ChannelId,
    /// For a ticket's channel, the ticket's key.
    pub name: String,
    pub ticket_id: Option<TicketId>,
    /// The agents that receive its events: those that were added, mentioned or given work here.
    pub agents: Vec<Principal>,
    /// The levels that it sets in place of agents' own.
    pub autonomy: Vec<ChannelAutonomy>,
    /// It can be read, and takes no new messages or work.
    #[serde(default)]
    pub archived: bool,
    pub created_at: Timestamp,
}

/// Enough of a channel to point at it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChannelTag {
    pub id: ChannelId,
    /// For a ticket's channel, the ticket's key.
    pub name: String,
    pub ticket_id: Option<TicketId>,
}

impl ChannelTag {
    pub(crate) fn of_ticket(id: TicketId, key: &str) -> Self {
        Self { id: id.into(), name: key.to_owned(), ticket_id: Some(id) }
    }
}

impl From<&TicketTag> for ChannelTag {
    fn from(ticket: &TicketTag) -> Self {
        Self::of_ticket(ticket.id, &ticket.key)
    }
}

impl From<&Ticket> for ChannelTag {
    fn from(ticket: &Ticket) -> Self {
        Self::of_ticket(ticket.id, &ticket.key)
    }
}

/// `ACME-12` or `#general`.
impl std::fmt::Display for ChannelTag {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.ticket_id.is_some() { "" } else { "#" }, self.name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateChannel {
    /// Unique in the workspace, whatever its case.
    pub name: String,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ChannelPatch {
    pub name: Option<String>,
    pub archived: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditChannel {
    pub channel: ChannelRef,
    pub patch: ChannelPatch,
}

impl ChannelPatch {
    /// `is_busy` tells whether work is under way in the channel.
    pub fn applied_to(&self, before: &Channel, is_busy: bool) -> Result<Channel, Refusal> {
        if before.ticket_id.is_some() {
            return Err(Refusal::invalid("A ticket's comments have its key as their name, and are never archived."));
        }
        if self.archived == Some(true) && is_busy {
            return Err(Refusal::invalid(
                "Work is under way here. Let it end, or cancel it, and then archive the channel.",
            ));
        }
        let name = self.name.as_deref().map_or_else(|| Ok(before.name.clone()), channel_name)?;
        Ok(Channel { name, archived: self.archived.unwrap_or(before.archived), ..before.clone() })
    }
}

pub fn channel_name(text: &str) -> Result<String, Refusal> {
    limits::line("channel's name", text.trim().trim_start_matches('#'), limits::NAME_CHARS)
}

/// Adds an agent to a channel, or takes it out until it is next mentioned or given work there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetListening {
    pub channel: ChannelRef,
    pub agent: PrincipalRef,
    pub listening: bool,
}
