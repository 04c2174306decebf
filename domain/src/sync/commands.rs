//! What people ask of a synced ticket, and what a run of the sync reports.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Fate, Mirror, RemoteComment, RemoteTicket};
use crate::{
    audit::Field,
    ids::{ConnectionId, MessageId, TicketId, TicketRef},
};

/// Has a local ticket created in the other tracker. Repeating it does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PublishTicket {
    pub ticket: TicketRef,
    pub connection: ConnectionId,
}

/// Makes a local ticket the mirror of a remote one. The copy that sync had made of that is cancelled as a duplicate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TieTicket {
    pub ticket: TicketRef,
    /// The remote ticket's key, or its copy's.
    pub remote: String,
}

/// Sends one's own comment to the ticket's other tracker. Repeating it does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SendComment {
    pub message: MessageId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefreshTickets {
    pub connection: ConnectionId,
    pub tickets: Vec<RemoteTicket>,
}

/// Comments on anything that is not mirrored, such as a pull request, are passed over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefreshComments {
    pub connection: ConnectionId,
    pub comments: Vec<RemoteComment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkGone {
    pub ticket: TicketId,
    pub fate: Fate,
}

/// Asks leave to create a ticket or a comment remotely. It is given to one run at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClaimSending {
    pub ticket: TicketId,
    pub token: Uuid,
    /// Whether the run's pull has succeeded, and so would have shown an earlier attempt that arrived.
    pub is_pulled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettlePush {
    pub ticket: TicketId,
    pub outcome: Pushed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pushed {
    Fields { fields: Vec<Field>, sent: Box<Mirror>, answer: Box<RemoteTicket> },
    Comment { token: Uuid, version: i64 },
    Refused { reason: String },
}
