//! An approval: an agent's command, stored until a person decides on it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Code, Refusal,
    audit::{ActorKind, Change, Event, EventKind, Field},
    channels::ChannelTag,
    ids::ApprovalId,
    members::Principal,
};

vocabulary! {
    pub enum ApprovalStatus("status of an approval") {
        Pending = "pending",
        /// Approved, and carried out.
        Approved = "approved",
        Rejected = "rejected",
        /// Approved, but refused when it was checked again.
        Refused = "refused",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Approval {
    pub id: ApprovalId,
    pub status: ApprovalStatus,
    pub agent: Principal,
    /// The events that the command makes in a trial that is undone. A person who reads a pending approval gets a
    /// fresh trial. The keys of new tickets may turn out otherwise.
    pub preview: Vec<Event>,
    /// Stands for the preview. Send it back as `preview` when approving.
    #[serde(default)]
    pub fingerprint: String,
    /// Why approving it now would change nothing.
    #[serde(default)]
    pub obstacle: Option<String>,
    pub channel: Option<ChannelTag>,
    pub created_at: Timestamp,
    pub decided_by: Option<Principal>,
    /// What came of it, as the agent is told.
    pub outcome: Option<String>,
}

impl Approval {
    pub fn summary(&self) -> String {
        summary_of(&self.preview)
    }

    /// The answer to the agent, which is no failure: REST sends it with 202.
    pub fn awaited(&self) -> Refusal {
        let detail = format!(
            "Nothing has changed yet: this waits for a person's approval ({}). You will be told the outcome. Do not send it again.",
            self.id
        );
        Refusal { approval_id: Some(self.id), ..Refusal::new(Code::AwaitingApproval, detail) }
    }

    pub fn check_pending(&self) -> Result<(), Refusal> {
        match self.status {
            ApprovalStatus::Pending => Ok(()),
            status => {
                Err(Refusal::new(Code::AlreadyDecided, format!("This has been decided already: it was {status}.")))
            }
        }
    }
}

/// What these events do, without what differs between two trials of one command: new ids, times and bookkeeping.
pub fn effects_of(events: &[Event]) -> impl Serialize + use<> {
    use EventKind::*;
    let created: Vec<_> = events.iter().filter(|it| it.kind == TicketCreated).map(|it| it.ticket_id).collect();
    let is_bookkeeping = |event: &Event| match event.kind {
        AssignmentDispatched | DecisionRequested | ListenerAdded => true,
        kind => kind == MessagePosted && event.actor.kind == ActorKind::System,
    };
    let lasts = |change: &&Change| {
        !matches!(
            change.field,
            Field::Message | Field::Digest | Field::Handoff | Field::Deadline | Field::AssignmentStatus
        )
    };
    let effect = |event: &Event| {
        let ticket = event.ticket_id.filter(|_| !created.contains(&event.ticket_id));
        let stopped = event.assignment_id.filter(|_| event.kind == AssignmentCancelled);
        (event.kind, ticket, stopped, event.changes.iter().filter(lasts).cloned().collect::<Vec<_>>())
    };
    events.iter().filter(|event| !is_bookkeeping(event)).map(effect).collect::<Vec<_>>()
}

/// The first few events, as sentences.
pub fn summary_of(events: &[Event]) -> String {
    let sentences: Vec<_> = events.iter().take(5).map(|event| event.clone().abridged().plain_text()).collect();
    sentences.join("; ")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecideApproval {
    pub approval: ApprovalId,
    pub approve: bool,
    pub reason: Option<String>,
    /// The `fingerprint` that the person saw. Without one, it is that of the request in their inbox.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
}
