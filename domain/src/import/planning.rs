//! What Baton's own export holds beside projects and tickets.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::labels::Label;
use crate::schedule::Health;
use crate::templates::TemplatePatch;

/// Adds those that the workspace does not have yet. Each comes with its line in the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportPlanning {
    pub iterations: Vec<(usize, ImportedIteration)>,
    /// Those that have a colour.
    pub labels: Vec<(usize, Label)>,
    /// With projects and people by name.
    pub templates: Vec<(usize, TemplatePatch)>,
    pub updates: Vec<(usize, ImportedUpdate)>,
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
