//! An event as readers see it, and the filter on the trail.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ActorKind, EventKind, Field};
use crate::{
    ids::{AssignmentId, ChannelId, PrincipalId, PrincipalRef, ProjectId, ProjectRef, TicketId, TicketRef},
    limits,
    members::{Actor, Principal, PrincipalKind, Via},
    tickets::AnyOf,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Event {
    /// Its place in the workspace's log: from 1, with no gaps.
    pub seq: i64,
    pub at: Timestamp,
    pub kind: EventKind,
    pub actor: EventActor,
    pub via: Via,
    /// The assignment that it belongs to, or was done under.
    pub assignment_id: Option<AssignmentId>,
    pub ticket_id: Option<TicketId>,
    /// The ticket's key.
    pub ticket: Option<String>,
    pub project_id: Option<ProjectId>,
    /// The channel that it happened in, other than a ticket's.
    pub channel_id: Option<ChannelId>,
    /// The title or name, at the time, of what it happened to.
    pub subject: String,
    pub changes: Vec<Change>,
    /// A reason or a remark.
    pub note: Option<String>,
    /// Whether a person moved a ticket outside the status graph.
    pub forced: bool,
    /// The person on whose approval an agent did this.
    pub approved_by: Option<Principal>,
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EventActor {
    pub id: Option<PrincipalId>,
    pub kind: ActorKind,
    pub name: String,
}

impl EventActor {
    pub fn principal(&self) -> Option<Principal> {
        let kind = match self.kind {
            ActorKind::Human => PrincipalKind::Human,
            ActorKind::Agent => PrincipalKind::Agent,
            ActorKind::System => return None,
        };
        Some(Principal { id: self.id?, name: self.name.clone(), kind })
    }
}

impl From<&Actor> for EventActor {
    fn from(actor: &Actor) -> Self {
        let kind = match actor.principal().map(|principal| principal.kind) {
            Some(PrincipalKind::Human) => ActorKind::Human,
            Some(PrincipalKind::Agent) => ActorKind::Agent,
            None => ActorKind::System,
        };
        Self { id: actor.id(), kind, name: actor.name().to_owned() }
    }
}

/// One field's value before and after, each in the form that the API gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Change {
    pub field: Field,
    pub before: Value,
    pub after: Value,
}

impl Change {
    pub fn new(field: Field, before: impl Serialize, after: impl Serialize) -> Self {
        // Only a map with keys that are not text fails to become JSON, and no field is one.
        let [before, after] = [serde_json::to_value(before), serde_json::to_value(after)].map(|value| {
            // A stored fingerprint covers this JSON, and a feature of serde_json would decide its order.
            let mut value = value.unwrap_or_default();
            value.sort_all_objects();
            value
        });
        Self { field, before, after }
    }

    pub fn between<T: PartialEq + Serialize>(field: Field, before: &T, after: &T) -> Option<Self> {
        (before != after).then(|| Self::new(field, before, after))
    }

    pub fn added(field: Field, value: impl Serialize) -> Self {
        Self::new(field, (), value)
    }

    pub fn removed(field: Field, value: impl Serialize) -> Self {
        Self::new(field, value, ())
    }

    /// Cuts long texts short.
    pub fn abridge(&mut self) {
        for value in [&mut self.before, &mut self.after] {
            if let Value::String(text) = value {
                *text = limits::clipped(text, limits::TITLE_CHARS);
            }
        }
    }

    /// Whether the field holds a text of any length.
    fn is_prose(&self) -> bool {
        matches!(self.field, Field::Description | Field::Content)
    }
}

impl Event {
    pub fn change(&self, field: Field) -> Option<&Change> {
        self.changes.iter().find(|change| change.field == field)
    }

    /// A field's new value, as the type that it was recorded from.
    pub fn after<T: serde::de::DeserializeOwned>(&self, field: Field) -> Option<T> {
        T::deserialize(&self.change(field)?.after).ok()
    }

    /// The channel that it happened in, a ticket's or another.
    pub fn channel(&self) -> Option<ChannelId> {
        self.channel_id.or(self.ticket_id.map(Into::into))
    }

    /// The description or the message that it edited, before and after.
    pub fn rewording(&self) -> Option<(&str, &str)> {
        let change = self.changes.iter().find(|change| change.is_prose())?;
        change.before.as_str().zip(change.after.as_str())
    }

    /// The event with no more than its sentence needs. It still shows whether there is a [`Self::rewording`].
    #[must_use]
    pub fn outlined(mut self) -> Self {
        self.changes.retain(|change| change.field != Field::Digest);
        for change in self.changes.iter_mut().filter(|change| change.is_prose()) {
            for value in [&mut change.before, &mut change.after] {
                if let Value::String(text) = value {
                    text.clear();
                }
            }
        }
        self.abridged()
    }

    /// The event with its long texts cut short, for lists that do not show them whole.
    #[must_use]
    pub fn abridged(mut self) -> Self {
        self.changes.iter_mut().for_each(Change::abridge);
        self.note = self.note.map(|note| limits::clipped(&note, limits::SUMMARY_CHARS));
        self
    }
}

vocabulary! {
    #[derive(Default)]
    pub enum Order("order") {
        #[default]
        Oldest = "oldest" | "asc",
        Newest = "newest" | "desc",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AuditFilter {
    /// A principal, `people`, `agents`, or `none` for what Baton did itself; or several with commas between.
    pub actor: Option<PrincipalRef>,
    /// One kind of event, or several with commas between.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>))]
    pub kind: Option<AnyOf<EventKind>>,
    pub ticket: Option<TicketRef>,
    /// A ticket's move out of it counts too.
    pub project: Option<ProjectRef>,
    /// False leaves out agents' reports of progress.
    pub progress: Option<bool>,
    /// Events at or after this time.
    pub since: Option<Timestamp>,
    /// Events before this time.
    pub until: Option<Timestamp>,
    /// Events on or after this day.
    pub from: Option<Date>,
    /// Events on or before this day.
    pub to: Option<Date>,
    /// The time zone of `from` and `to`, like `Europe/Paris`. The workspace's by default.
    pub zone: Option<String>,
    /// Which end comes first: `oldest` by default.
    pub order: Option<Order>,
}
