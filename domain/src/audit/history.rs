//! A ticket as it stood at a past event, replayed from its events alone.

use serde::{Deserialize, Serialize};
use std::ops::Deref;

use super::{Change, Event, EventKind, Field};
use crate::scope::HIDDEN_TICKET;
use crate::{
    collaborators::{Collaborator, with_assignee},
    ids::TicketId,
    links::{Relation, RelationKind},
    tickets::{FieldChange, Fields, TicketTag},
};

/// One step of a ticket's history.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Snapshot {
    pub ticket: PastTicket,
    /// With the titles and statuses that the other tickets had then.
    pub links: Vec<Relation>,
    pub collaborators: Vec<Collaborator>,
    /// The ticket's latest event by then, with its long texts cut short.
    pub event: Event,
    /// The `seq` of the ticket's event before that one.
    pub previous: Option<i64>,
    /// The `seq` of the ticket's event after that one.
    pub next: Option<i64>,
}

/// The fields that events record. A principal or a project has the name that it had when it was set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PastTicket {
    pub id: TicketId,
    pub key: String,
    #[serde(flatten)]
    pub fields: Fields,
    pub in_trash: bool,
}

impl Deref for PastTicket {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.fields
    }
}

/// A ticket part of the way through its events.
#[derive(Clone, Debug)]
pub struct Replay {
    pub ticket: PastTicket,
    /// Inert ones too: whether the other end was in the trash is for its own history to say.
    pub links: Vec<RecordedLink>,
    collaborators: Vec<Collaborator>,
}

/// A link as its event has it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct RecordedLink {
    pub kind: RelationKind,
    pub id: TicketId,
    pub key: String,
}

impl Replay {
    /// The kinds of event that change a ticket. Others, like an ignored move, name its fields and change none.
    pub const KINDS: &[EventKind] = {
        use EventKind::*;
        &[
            TicketCreated,
            TicketUpdated,
            TicketAssigned,
            TicketUnassigned,
            TicketParentChanged,
            TicketStatusChanged,
            TicketCompleted,
            TicketFailed,
            TicketCancelled,
            TicketDeleted,
            TicketRestored,
            LinkAdded,
            LinkRemoved,
            CollaboratorChanged,
        ]
    };

    /// The blank ticket from which `TicketCreated` records the differences.
    pub fn new(id: TicketId, key: String) -> Self {
        let ticket = PastTicket { id, key, fields: Fields::default(), in_trash: false };
        Self { ticket, links: Vec::new(), collaborators: Vec::new() }
    }

    /// Takes the ticket's next event. It fails only on one that was altered.
    pub fn apply(&mut self, event: Event) -> serde_json::Result<()> {
        if event.kind == EventKind::TicketCreated {
            self.ticket.fields.created_by = event.actor.principal();
        }
        match event.kind {
            EventKind::TicketDeleted => self.ticket.in_trash = true,
            EventKind::TicketRestored => self.ticket.in_trash = false,
            kind if Self::KINDS.contains(&kind) => event.changes.into_iter().try_for_each(|it| self.change(it))?,
            _ => {}
        }
        Ok(())
    }

    fn change(&mut self, change: Change) -> serde_json::Result<()> {
        use serde_json::from_value as read;
        if let Some(change) = FieldChange::read(&change)? {
            self.ticket.fields.apply(change);
        }
        let Change { field, before, after } = change;
        match field {
            Field::Relation => {
                let removed: Option<RecordedLink> = read(before)?;
                self.links.retain(|link| Some(link) != removed.as_ref());
                self.links.extend(read::<Option<RecordedLink>>(after)?);
                self.links.sort_by_key(|link| (link.kind, link.id));
            }
            Field::Collaborator => {
                let left = read::<Option<Collaborator>>(before)?.map(|row| row.principal_id);
                self.collaborators.retain(|row| Some(row.principal_id) != left);
                self.collaborators.extend(read::<Option<Collaborator>>(after)?);
                self.collaborators.sort_by_key(|row| row.principal_id);
            }
            _ => {}
        }
        Ok(())
    }

    /// Leaves out what its events, as they were shown, have only as hidden.
    pub fn forget_hidden(&mut self) {
        self.ticket.fields.parent.take_if(|key| key == HIDDEN_TICKET);
        self.links.retain(|link| link.key != HIDDEN_TICKET);
    }

    pub fn collaborators(&self) -> Vec<Collaborator> {
        with_assignee(self.collaborators.clone(), self.ticket.assignee.as_ref())
    }

    /// This ticket as the far end of a link, unless it was in the trash.
    pub fn into_relation(self, kind: RelationKind) -> Option<Relation> {
        let PastTicket { id, key, fields: Fields { title, status, .. }, in_trash } = self.ticket;
        (!in_trash).then(|| Relation::new(kind, TicketTag { id, key, title, status }))
    }
}
