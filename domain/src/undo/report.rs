//! What to undo, and what came of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::members::Access;
use crate::{
    Refusal,
    audit::{Change, Field},
    channels::ChannelTag,
    ids::{AssignmentId, PrincipalRef},
    limits::counted,
    tickets::{Ticket, TicketTag},
};

/// An undo is one transaction, and the workspace's other writes wait for it.
pub const MOST_UNDONE: usize = 2_000;

/// Give `assignment`, or `agent` and `since`, or `requests`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Undo {
    /// It is cancelled first, if it is still active.
    pub assignment: Option<AssignmentId>,
    /// Whether to take in all the work that the assignment delegated, at any depth.
    #[serde(default)]
    pub delegated: bool,
    pub agent: Option<PrincipalRef>,
    /// Changes at or after this time.
    pub since: Option<Timestamp>,
    /// Changes before this time. The default is now.
    pub until: Option<Timestamp>,
    /// The idempotency keys under which the caller made the changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<String>,
    /// The `fingerprint` of a preview. If the undo would now do anything else, it is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
}

pub enum UndoScope<'a> {
    Run { assignment: AssignmentId, delegated: bool },
    Span { agent: &'a PrincipalRef, since: Timestamp, until: Timestamp },
    Requests(&'a [String]),
}

impl UndoScope<'_> {
    /// Anyone who edits can take back their own requests. Agents' work is for members.
    pub const fn access(&self) -> Access {
        match self {
            Self::Run { .. } | Self::Span { .. } => Access::HumanContributor,
            Self::Requests(_) => Access::HumanParticipant,
        }
    }
}

impl Undo {
    pub fn scope(&self) -> Result<UndoScope<'_>, Refusal> {
        match *self {
            Self {
                assignment: None, delegated: false, agent: None, since: None, until: None, ref requests, ..
            } if (1..=MOST_UNDONE).contains(&requests.len()) => Ok(UndoScope::Requests(requests)),
            _ if !self.requests.is_empty() => {
                Err(Refusal::invalid(format!("Give `requests` alone, and at most {MOST_UNDONE} of them.")))
            }
            Self { assignment: Some(assignment), delegated, agent: None, since: None, until: None, .. } => {
                Ok(UndoScope::Run { assignment, delegated })
            }
            Self { since: Some(since), until: Some(until), .. } if until <= since => {
                Err(Refusal::invalid("The span ends before it begins."))
            }
            Self { assignment: None, delegated: false, agent: Some(ref agent), since: Some(since), until, .. } => {
                Ok(UndoScope::Span { agent, since, until: until.unwrap_or(Timestamp::MAX) })
            }
            _ => Err(Refusal::invalid("Say what to undo: an `assignment`, an `agent` and `since`, or `requests`.")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UndoReport {
    /// How many active assignments it cancels.
    pub cancelled: usize,
    /// Each of those.
    #[serde(default)]
    pub runs: Vec<StoppedRun>,
    /// Those that have something to restore or to keep, oldest change first.
    pub tickets: Vec<UndoneTicket>,
    /// Stands for all that it does. Send it back as `preview`.
    #[serde(default)]
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StoppedRun {
    pub id: AssignmentId,
    pub agent: String,
    pub channel: ChannelTag,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UndoneTicket {
    pub ticket: TicketTag,
    /// The ticket's version once its fields are put back.
    #[serde(default)]
    pub version: i64,
    /// Whether it goes to the trash, because the work created or restored it.
    pub trashed: bool,
    /// Whether it comes back from the trash.
    #[serde(default)]
    pub recovered: bool,
    /// From what the work left to what was there before. Long texts are cut short.
    pub restored: Vec<Change>,
    pub kept: Vec<Kept>,
}

/// Something that stays as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Kept {
    /// Null for the whole ticket.
    pub field: Option<Field>,
    pub reason: String,
}

impl UndoneTicket {
    pub fn untouched(ticket: &Ticket) -> Self {
        Self {
            ticket: ticket.tag(),
            version: ticket.version,
            trashed: false,
            recovered: false,
            restored: Vec::new(),
            kept: Vec::new(),
        }
    }
    pub fn keep(&mut self, field: Option<Field>, reason: String) {
        self.kept.push(Kept { field, reason });
    }

    pub fn is_changed(&self) -> bool {
        self.trashed || self.recovered || !self.restored.is_empty()
    }
}

impl UndoReport {
    pub fn changed(&self) -> usize {
        self.tickets.iter().filter(|ticket| ticket.is_changed()).count()
    }

    pub fn summary(&self) -> String {
        let trashed = self.tickets.iter().filter(|ticket| ticket.trashed).count();
        let kept = self.tickets.iter().map(|ticket| ticket.kept.len()).sum();
        let mut text = format!("{} restored", counted((self.changed() - trashed) as i64, "ticket"));
        for (number, noun, what) in
            [(trashed, "ticket", "to the trash"), (self.cancelled, "assignment", "cancelled"), (kept, "change", "kept")]
        {
            if number > 0 {
                text += &format!(", {} {what}", counted(number as i64, noun));
            }
        }
        text + "."
    }
}
