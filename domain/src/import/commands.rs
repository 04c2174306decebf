//! The steps of an import. Each is small enough that other writes hardly wait for it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Changed, ImportedProject, ImportedRelation, ImportedTicket, Note, Source, Unsaid};

/// Puts on record who began an import. Its other events are Baton's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordImport {
    pub format: String,
    pub tickets: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RememberSource {
    pub source: Source,
    /// The keys that it takes over from the one source that format 1 had for all plain files.
    pub inherited: Vec<String>,
}

/// Creates those that have no namesake yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportProjects {
    pub projects: Vec<ImportedProject>,
    /// Whether the source has been imported before, so that its projects may since have been renamed or deleted.
    pub again: bool,
}

/// Creates or updates some tickets, with their comments and collaborators.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportTickets {
    pub provider: String,
    pub source: Source,
    /// As for [`ImportProjects`].
    pub again: bool,
    pub tickets: Vec<ImportedTicket>,
    pub unsaid: Unsaid,
    /// If the file has a manual order, the workspace's last number from before the import. They go behind that ticket.
    pub ordered_behind: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub warnings: Vec<Note>,
    pub unrelated: Vec<Unrelated>,
    pub changed: Vec<Changed>,
}

/// A ticket that is stored but for some of its relations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unrelated {
    pub row: usize,
    pub key: String,
    pub relations: Vec<ImportedRelation>,
    /// Of all that the file says of it.
    pub digest: String,
    pub updated_at: Option<Timestamp>,
}

/// Adds parents and links, once every ticket of the import exists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportRelations {
    /// The source's id.
    pub source: String,
    pub tickets: Vec<Unrelated>,
}
