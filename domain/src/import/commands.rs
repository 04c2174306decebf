//! The steps of an import. Each is small enough that other writes hardly wait for it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ImportedProject, ImportedRelation, ImportedTicket, Note};

/// Puts on record who began an import. Its other events are Baton's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordImport {
    pub format: String,
    pub tickets: usize,
}

/// Creates those that have no namesake yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportProjects {
    pub projects: Vec<ImportedProject>,
}

/// Creates or updates some tickets, with their comments and collaborators.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportTickets {
    pub provider: String,
    pub tickets: Vec<ImportedTicket>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub warnings: Vec<Note>,
    pub unrelated: Vec<Unrelated>,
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
    pub provider: String,
    pub tickets: Vec<Unrelated>,
}
