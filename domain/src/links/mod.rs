//! Links between tickets, and the relations that they and the tree give each ticket.

mod cycles;

pub use cycles::{check_links, check_parent};
use serde::{Deserialize, Serialize};

use crate::{
    Code, Refusal,
    ids::{TicketId, TicketRef},
    tickets::{Status, TicketTag},
};

vocabulary! {
    pub enum LinkType("type of link") {
        Blocks = "blocks",
        RelatesTo = "relatesTo",
        DuplicateOf = "duplicateOf",
    }
}

vocabulary! {
    /// How a ticket stands to another. The link types `blocks` and `relatesTo` are accepted too.
    pub enum RelationKind("relation") {
        SubIssueOf = "subIssueOf" | "childOf",
        ParentOf = "parentOf",
        Blocking = "blocking" | "blocks",
        BlockedBy = "blockedBy",
        RelatedTo = "relatedTo" | "relatesTo" | "related",
        DuplicateOf = "duplicateOf" | "duplicates",
        DuplicatedBy = "duplicatedBy",
    }
}

/// What is stored for a relation between two tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge<'a> {
    Parent { child: &'a TicketTag, parent: &'a TicketTag },
    Link(Link<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link<'a> {
    pub kind: LinkType,
    pub source: &'a TicketTag,
    pub target: &'a TicketTag,
}

impl LinkType {
    /// The relation that this link gives its source.
    pub const fn outward(self) -> RelationKind {
        match self {
            Self::Blocks => RelationKind::Blocking,
            Self::RelatesTo => RelationKind::RelatedTo,
            Self::DuplicateOf => RelationKind::DuplicateOf,
        }
    }

    /// The relation that this link gives its target.
    pub const fn inward(self) -> RelationKind {
        match self {
            Self::Blocks => RelationKind::BlockedBy,
            Self::RelatesTo => RelationKind::RelatedTo,
            Self::DuplicateOf => RelationKind::DuplicatedBy,
        }
    }

    pub const fn is_symmetric(self) -> bool {
        matches!(self, Self::RelatesTo)
    }
}

impl RelationKind {
    pub const fn label(self) -> &'static str {
        match self {
            Self::SubIssueOf => "Sub-ticket of",
            Self::ParentOf => "Parent of",
            Self::Blocking => "Blocking",
            Self::BlockedBy => "Blocked by",
            Self::RelatedTo => "Related to",
            Self::DuplicateOf => "Duplicate of",
            Self::DuplicatedBy => "Duplicated by",
        }
    }

    /// The edge that gives `ticket` this relation to `other`. A symmetric link is the same from either end.
    pub fn edge<'a>(self, ticket: &'a TicketTag, other: &'a TicketTag) -> Result<Edge<'a>, Refusal> {
        if ticket.id == other.id {
            return Err(Refusal::new(Code::Cycle, format!("{} cannot be linked to itself.", ticket.key)));
        }
        let link = |kind, source, target| Edge::Link(Link { kind, source, target });
        Ok(match self {
            Self::SubIssueOf => Edge::Parent { child: ticket, parent: other },
            Self::ParentOf => Edge::Parent { child: other, parent: ticket },
            Self::Blocking => link(LinkType::Blocks, ticket, other),
            Self::BlockedBy => link(LinkType::Blocks, other, ticket),
            Self::RelatedTo if ticket.id < other.id => link(LinkType::RelatesTo, ticket, other),
            Self::RelatedTo => link(LinkType::RelatesTo, other, ticket),
            Self::DuplicateOf => link(LinkType::DuplicateOf, ticket, other),
            Self::DuplicatedBy => link(LinkType::DuplicateOf, other, ticket),
        })
    }
}

impl<'a> Link<'a> {
    pub fn keys(&self) -> (&'a str, &'a str) {
        (&self.source.key, &self.target.key)
    }
}

/// Another ticket, and how this one stands to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Relation {
    pub kind: RelationKind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub key: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    pub status: Status,
    pub id: TicketId,
    /// Set for a blocker that the reader cannot see. It has no key or title, and its id is all zeros.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

impl Relation {
    pub fn new(kind: RelationKind, other: TicketTag) -> Self {
        Self { kind, key: other.key, title: other.title, status: other.status, id: other.id, hidden: false }
    }

    pub fn hidden(kind: RelationKind, status: Status) -> Self {
        Self { kind, key: String::new(), title: String::new(), status, id: uuid::Uuid::nil().into(), hidden: true }
    }

    /// Its key, for a sentence.
    pub fn name(&self) -> &str {
        if self.hidden { crate::scope::HIDDEN_TICKET } else { &self.key }
    }
}

/// Gives `ticket` a relation to `target`, by a link or by setting a parent. Adding one twice does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddRelation {
    pub ticket: TicketRef,
    pub kind: RelationKind,
    pub target: TicketRef,
}

/// Removes a relation. Removing one that is not there does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveRelation {
    pub ticket: TicketRef,
    pub kind: RelationKind,
    pub target: TicketRef,
}
