//! What Baton's own export holds beside projects and tickets.

use std::mem::take;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::labels::Label;
use crate::schedule::Health;
use crate::templates::TemplatePatch;

/// Adds those that the workspace does not have yet, and that no earlier import of the source brought.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdoptPlanning {
    pub planning: ImportPlanning,
    /// Whether the source has been imported before.
    pub again: bool,
}

/// Each comes with its line in the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportPlanning {
    pub iterations: Vec<(usize, ImportedIteration)>,
    /// Those that have a colour.
    pub labels: Vec<(usize, Label)>,
    /// With projects and people by name.
    pub templates: Vec<(usize, TemplatePatch)>,
    pub updates: Vec<(usize, ImportedUpdate)>,
}

impl ImportPlanning {
    /// Takes out the templates and updates, which no ticket names.
    pub fn split_off_writings(&mut self) -> Self {
        Self { templates: take(&mut self.templates), updates: take(&mut self.updates), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedIteration {
    pub name: String,
    pub start_date: Date,
    pub end_date: Date,
    pub repeats: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedUpdate {
    /// The project's name.
    pub project: String,
    pub author: String,
    pub health: Health,
    pub text: String,
    pub created_at: Timestamp,
}
