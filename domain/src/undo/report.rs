//! What to undo, and what came of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    audit::{Change, Field},
    ids::{AssignmentId, PrincipalRef},
    limits::counted,
    tickets::TicketTag,
};

/// An undo is one transaction, and the workspace's other writes wait for it.
pub const MOST_UNDONE: usize = 2_000;

/// Give `assignment`, or else `agent` and `since`.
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
}

pub enum UndoScope<'a> {
    Run { assignment: AssignmentId, delegated: bool },
    Span { agent: &'a PrincipalRef, since: Timestamp, until: Timestamp },
}

impl Undo {
    pub fn scope(&self) -> Result<UndoScope<'_>, Refusal> {
        match *self {
            Self { assignment: Some(assignment), delegated, agent: None, since: None, until: None } => {
                Ok(UndoScope::Run { assignment, delegated })
            }
            Self { since: Some(since), until: Some(until), .. } if until <= since => {
                Err(Refusal::invalid("The span ends before it begins."))
            }
            Self { assignment: None, delegated: false, agent: Some(ref agent), since: Some(since), until } => {
                Ok(UndoScope::Span { agent, since, until: until.unwrap_or(Timestamp::MAX) })
            }
            _ => Err(Refusal::invalid("Say what to undo: either an `assignment`, or an `agent` and `since`.")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UndoReport {
    /// Active assignments that were cancelled first.
    pub cancelled: usize,
    /// Those that have something to restore or to keep, oldest change first.
    pub tickets: Vec<UndoneTicket>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UndoneTicket {
    pub ticket: TicketTag,
    /// Whether it goes to the trash, because the agent created it.
    pub trashed: bool,
    /// From what the agent left to what was there before. Long texts are cut short.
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
    pub fn keep(&mut self, field: Option<Field>, reason: String) {
        self.kept.push(Kept { field, reason });
    }

    pub fn is_changed(&self) -> bool {
        self.trashed || !self.restored.is_empty()
    }
}

impl UndoReport {
    pub fn changed(&self) -> usize {
        self.tickets.iter().filter(|ticket| ticket.is_changed()).count()
    }

    pub fn summary(&self) -> String {
        let trashed = self.tickets.iter().filter(|ticket| ticket.trashed).count();
        let kept = self.tickets.iter().map(|ticket| ticket.kept.len()).sum();
        let mut text = format!("{} restored", counted(self.changed() - trashed, "ticket"));
        for (number, noun, what) in
            [(trashed, "ticket", "to the trash"), (self.cancelled, "assignment", "cancelled"), (kept, "change", "kept")]
        {
            if number > 0 {
                text += &format!(", {} {what}", counted(number, noun));
            }
        }
        text + "."
    }
}
