//! The ticket itself, and its shorter forms.

use std::{
    collections::BTreeMap,
    ops::{Deref, DerefMut},
};

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{Fields, OriginKind, Priority, Progress, Rank, Status};
use crate::{
    audit::Field,
    ids::{ChannelId, ProjectId, TicketId},
    iterations::IterationTag,
    members::{Actor, Principal},
    projects::ProjectTag,
};

/// A plain record of work. Setting its assignee records ownership and starts nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Ticket {
    pub id: TicketId,
    pub key: String,
    pub number: i64,
    pub version: i64,
    pub origin_kind: OriginKind,
    #[serde(flatten)]
    pub fields: Fields,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The tracker that it came from.
    pub provider: Option<String>,
    pub external_key: Option<String>,

    /// Its author in that tracker, while no member matches.
    pub external_creator: Option<String>,

    pub parent_id: Option<TicketId>,
    /// The channel that it came from.
    pub channel_id: Option<ChannelId>,
    pub delegated_by: Option<Principal>,
    /// The hops between agents that led to it: 0 unless an agent delegated it.
    pub delegation_depth: i64,
    /// The key of the ticket at which its delegation began.
    pub delegation_root: Option<String>,

    /// Its direct sub-tickets.
    pub children: Progress,

    pub started_at: Option<Timestamp>,
    pub blocked_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,

    /// Set while it is in the trash.
    pub deleted_at: Option<Timestamp>,

    /// The version that last changed each field; a field is absent until it changes.
    #[serde(skip)]
    pub field_versions: BTreeMap<Field, i64>,
}

impl Ticket {
    /// An open ticket with nothing but a title.
    pub fn new(id: TicketId, number: i64, title: String, author: &Actor, now: Timestamp) -> Self {
        Self {
            id,
            key: author.workspace.ticket_key(number),
            number,
            version: 1,
            origin_kind: OriginKind::Manual,
            fields: Fields { title, created_by: author.principal.clone(), ..Fields::default() },
            created_at: now,
            updated_at: now,
            provider: None,
            external_key: None,
            external_creator: None,
            parent_id: None,
            channel_id: None,
            delegated_by: None,
            delegation_depth: 0,
            delegation_root: None,

            children: Progress::default(),
            started_at: None,
            blocked_at: None,
            finished_at: None,

            deleted_at: None,
            field_versions: BTreeMap::new(),
        }
    }

    pub fn tag(&self) -> TicketTag {
        TicketTag { id: self.id, key: self.key.clone(), title: self.title.clone(), status: self.status }
    }

    pub fn row(&self) -> TicketRow {
        TicketRow {
            id: self.id,
            key: self.key.clone(),
            number: self.number,
            version: self.version,
            origin_kind: self.origin_kind,
            title: self.title.clone(),
            status: self.status,
            priority: self.priority,
            labels: self.labels.clone(),
            due_date: self.due_date,
            start_date: self.start_date,
            estimate: self.estimate,
            iteration: self.iteration.clone(),
            rank: self.rank.clone(),
            blocked: false,
            at_work: None,
            assignee: self.assignee.clone(),
            external_assignee: self.external_assignee.clone(),
            co_assignees: Vec::new(),
            parent: self.parent.clone(),
            project: self.project.clone(),
            children: self.children,
            external_key: self.external_key.clone(),
            created_at: self.created_at,
            updated_at: self.updated_at,
            deleted_at: self.deleted_at,
        }
    }

    pub fn project_id(&self) -> Option<ProjectId> {
        self.project.as_ref().map(|project| project.id)
    }

    /// Whether it goes along when its ancestor leaves the project `from`.
    pub fn follows_out_of(&self, from: Option<ProjectId>) -> bool {
        self.project.is_none() || self.project_id() == from
    }

    pub fn set_parent(&mut self, parent: Option<&TicketTag>) {
        self.parent = parent.map(|parent| parent.key.clone());
        self.parent_id = parent.map(|parent| parent.id);
    }
}

impl Deref for Ticket {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.fields
    }
}

impl DerefMut for Ticket {
    fn deref_mut(&mut self) -> &mut Fields {
        &mut self.fields
    }
}

/// A ticket as lists show it: without its description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TicketRow {
    pub id: TicketId,
    pub key: String,
    pub number: i64,
    pub version: i64,
    pub origin_kind: OriginKind,
    pub title: String,
    pub status: Status,
    pub priority: Priority,
    pub labels: Vec<String>,
    pub due_date: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_date: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimate: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub iteration: Option<IterationTag>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<Rank>,
    /// Whether it has a blocker, and neither of them is done or cancelled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
    /// The name of an agent that has acknowledged work on it, and not yet ended that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_work: Option<String>,
    pub assignee: Option<Principal>,
    /// Whom another tracker had as its assignee, while no member goes by that name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_assignee: Option<String>,
    /// The names of those who have the role `assignee` beside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub co_assignees: Vec<String>,
    /// The parent's key.
    pub parent: Option<String>,
    pub project: Option<ProjectTag>,
    pub children: Progress,
    pub external_key: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub deleted_at: Option<Timestamp>,
}

/// Enough of a ticket to point at it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TicketTag {
    pub id: TicketId,
    pub key: String,
    pub title: String,
    pub status: Status,
}
