//! Takes out of a thing that can be seen whatever it says of things that cannot. Every reply must say how.

use std::collections::HashMap;

use serde_json::{Value, json};
use uuid::Uuid;

use super::{HIDDEN_TICKET, Veil};
use crate::agents::*;
use crate::assignments::{Assignment, AwaitedAs, RunToken};
use crate::audit::{Change, Event, EventKind, Field, Redacted};
use crate::channels::{Artifact, Channel, Message, TimelineEntry};
use crate::collaborators::Collaborator;
use crate::delegation::{Approval, Delegated};
use crate::handoffs::Handoff;
use crate::ids::ProjectId;
use crate::import::{Note, Stored};
use crate::iterations::Iteration;
use crate::labels::Label;
use crate::links::{Relation, RelationKind};
use crate::mail::OutboxEntry;
use crate::members::*;
use crate::pictures::GraphNode;
use crate::pipelines::{Pipeline, Run};
use crate::plans::Plan;
use crate::projects::{Color, Project, ProjectTag, ProjectUpdate};
use crate::sync::Connection;
use crate::teams::Team;
use crate::templates::Template;
use crate::tickets::*;
use crate::undo::UndoReport;
use crate::views::SavedView;
use crate::webhooks::{KeyedWebhook, Webhook, WebhookDelivery};
use crate::{Code, Refusal};

pub trait Conceal {
    fn conceal(&mut self, veil: &mut Veil);
}

/// For things that point at no ticket or project but their own.
macro_rules! seen_whole {
    ($($type:ty),+ $(,)?) => {$(
        impl Conceal for $type {
            fn conceal(&mut self, _: &mut Veil) {}
        }
    )+};
}

seen_whole! {
    (), bool, Agent, Artifact, Channel, Collaborator, Connection, Deleted, Handoff, Issued<Agent>,
    Issued<Invitation>, Issued<RunToken>, Issued<Token>, Iteration, Joined, JoinRequest, JoinToken, KeyedWebhook, Label,
    Member, Message, Note, OutboxEntry, Pipeline, Policy, Project, ProjectUpdate, Redacted, Run, SavedView, Stored, Team,
    Template, Webhook, WebhookDelivery, Workspace,
}

impl<T: Conceal> Conceal for Vec<T> {
    fn conceal(&mut self, veil: &mut Veil) {
        self.iter_mut().for_each(|item| item.conceal(veil));
    }
}

impl<T: Conceal> Conceal for Option<T> {
    fn conceal(&mut self, veil: &mut Veil) {
        self.iter_mut().for_each(|item| item.conceal(veil));
    }
}

impl<Key, T: Conceal> Conceal for (Key, T) {
    fn conceal(&mut self, veil: &mut Veil) {
        self.1.conceal(veil);
    }
}

impl Conceal for Ticket {
    fn conceal(&mut self, veil: &mut Veil) {
        if veil.take(&mut self.fields.parent) {
            self.parent_id = None;
        }
        veil.take(&mut self.delegation_root);
        veil.recount(self.id, &mut self.children);
        if veil.scope.is_guests() {
            (self.fields.budget_cents, self.channel_id) = (None, None);
        }
    }
}

impl Conceal for TicketRow {
    fn conceal(&mut self, veil: &mut Veil) {
        veil.take(&mut self.parent);
        veil.recount(self.id, &mut self.children);
    }
}

/// An agent still learns how its own work has ended, when it no longer sees the ticket.
impl Conceal for Assignment {
    fn conceal(&mut self, veil: &mut Veil) {
        if self.channel.ticket_id.is_some() && veil.hides(&self.channel.name) {
            (self.channel.name, self.description) = (HIDDEN_TICKET.into(), String::new());
            (self.ticket, self.result, self.last_update, self.late_result) = (None, None, None, None);
            (self.escalation, self.handoff, self.pipeline) = (None, None, None);
            (self.earlier_attempts, self.earlier_escalations, self.follow_ups) = Default::default();
            self.waits_for = None;
            (self.permission, self.check, self.change) = (None, None, None);
        }
        if let Some(wait) = &mut self.waits_for {
            // One hidden sub-ticket stands for all, as they are in no count.
            let mut has_one = false;
            wait.tickets.retain(|it| {
                it.relation != AwaitedAs::SubTicket || !veil.hides(&it.ticket) || !std::mem::replace(&mut has_one, true)
            });
            wait.tickets.iter_mut().map(|it| &mut it.ticket).chain(&mut wait.refusal).for_each(|it| veil.reword(it));
        }
    }
}

impl Conceal for Plan {
    fn conceal(&mut self, veil: &mut Veil) {
        self.steps.retain(|step| !veil.hides(&step.ticket.key));
        self.steps.iter_mut().for_each(|step| step.assignment.conceal(veil));
    }
}

impl Conceal for Readiness {
    fn conceal(&mut self, veil: &mut Veil) {
        self.reasons.iter_mut().for_each(|reason| veil.reword(reason));
    }
}

/// The links of a picture. A hidden ticket shows only where it is in the way.
pub struct Blocking(pub Vec<(GraphNode, GraphNode)>);

impl Conceal for Blocking {
    fn conceal(&mut self, veil: &mut Veil) {
        let mut hidden = HashMap::new();
        self.0.retain_mut(|(blocker, _)| {
            if !veil.hides(&blocker.key) {
                return true;
            }
            let next = hidden.len() as i64 + 1;
            *blocker = GraphNode::hidden(*hidden.entry(blocker.number).or_insert(next), blocker.status);
            !blocker.cleared
        });
    }
}

impl Conceal for Relation {
    fn conceal(&mut self, veil: &mut Veil) {
        if veil.hides(&self.key) {
            *self = Self::hidden(self.kind, self.status);
        }
    }
}

impl Relation {
    /// A hidden ticket shows only where it is in the way.
    pub fn is_worth_showing(&self) -> bool {
        !self.hidden || self.kind == RelationKind::BlockedBy && !Readiness::CLEARED.contains(&self.status)
    }
}

impl Conceal for Event {
    fn conceal(&mut self, veil: &mut Veil) {
        self.changes.retain(|change| change.field != Field::Budget || !veil.scope.is_guests());
        self.changes.conceal(veil);
        self.project_id.take_if(|project| !veil.scope.sees_project(Some(*project)));
        if let (EventKind::TicketDeleted | EventKind::TicketRestored, Some(note)) = (self.kind, &mut self.note) {
            veil.reword(note);
        }
    }
}

impl Conceal for Change {
    fn conceal(&mut self, veil: &mut Veil) {
        for value in [&mut self.before, &mut self.after] {
            conceal_value(self.field, value, veil);
        }
    }
}

fn conceal_value(field: Field, value: &mut Value, veil: &mut Veil) {
    match field {
        Field::Parent if value.as_str().is_some_and(|key| veil.hides(key)) => *value = HIDDEN_TICKET.into(),
        Field::Relation if value["key"].as_str().is_some_and(|key| veil.hides(key)) => {
            *value = json!({ "kind": value["kind"], "key": HIDDEN_TICKET, "id": Uuid::nil() });
        }
        Field::Project => {
            let id: Option<ProjectId> = value["id"].as_str().and_then(|id| id.parse().ok());
            if id.is_some() && !veil.scope.sees_project(id) {
                *value =
                    json!(ProjectTag { id: Uuid::nil().into(), name: "a hidden project".into(), color: Color::Gray });
            }
        }
        _ => {}
    }
}

impl Conceal for Refusal {
    fn conceal(&mut self, veil: &mut Veil) {
        // That repeats the caller's own words, and must read the same for what is hidden as for what never was.
        if self.code != Code::NotFound {
            veil.reword(&mut self.detail);
        }
        for clash in &mut self.clashes {
            clash.field.parse().into_iter().for_each(|field| conceal_value(field, &mut clash.theirs, veil));
        }
        let Some(current) = self.current.as_deref_mut() else { return };
        if let Ok(mut ticket) = serde_json::from_value::<Ticket>(current.clone()) {
            ticket.conceal(veil);
            *current = json!(ticket);
        } else if let Ok(mut approval) = serde_json::from_value::<Approval>(current.clone()) {
            approval.conceal(veil);
            *current = json!(approval);
        }
    }
}

impl Conceal for TimelineEntry {
    fn conceal(&mut self, veil: &mut Veil) {
        match self {
            Self::Event(event) => event.conceal(veil),
            Self::Message(message) => message.conceal(veil),
        }
    }
}

impl Conceal for Approval {
    fn conceal(&mut self, veil: &mut Veil) {
        self.preview.retain(|event| !event.ticket.as_ref().is_some_and(|key| veil.hides(key)));
        self.preview.conceal(veil);
        self.obstacle.iter_mut().chain(&mut self.outcome).for_each(|sentence| veil.reword(sentence));
    }
}

impl Conceal for UndoReport {
    fn conceal(&mut self, veil: &mut Veil) {
        for ticket in &mut self.tickets {
            ticket.restored.conceal(veil);
            ticket.kept.iter_mut().for_each(|kept| veil.reword(&mut kept.reason));
        }
    }
}

impl Conceal for Restored {
    fn conceal(&mut self, veil: &mut Veil) {
        self.ticket.conceal(veil);
        self.dropped.iter_mut().for_each(|sentence| veil.reword(sentence));
    }
}

impl Conceal for StatusOutcome {
    fn conceal(&mut self, veil: &mut Veil) {
        self.ticket.conceal(veil);
    }
}

impl Conceal for Delegated {
    fn conceal(&mut self, veil: &mut Veil) {
        self.ticket.conceal(veil);
    }
}
