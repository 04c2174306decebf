//! What the importer is told, and what it answers.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{ColumnMapping, ColumnUse, Import, ImportedTicket, PersonMapping, PriorityMapping, SampleRow, chosen_for};
use crate::{
    Refusal,
    audit::Field,
    search::fold,
    tickets::{Priority, Status},
};

vocabulary! {
    pub enum DateOrder("date order") {
        DayFirst = "day-first" | "dmy",
        MonthFirst = "month-first" | "mdy",
    }
}

/// What a file cannot say for itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportOptions {
    /// Tells this file's tickets from others that have the same keys.
    pub source: Option<String>,
    /// The source of a plain file, unless one is given.
    pub file_name: Option<String>,
    /// The zone for a source that is given none and remembers none.
    pub local_zone: Option<String>,
    /// How to read 01/02/2026.
    pub date_order: Option<DateOrder>,
    /// The zone of times that have none, like `Europe/Paris`. UTC by default.
    pub time_zone: Option<String>,
    /// Baton's status for some of the file's own.
    pub statuses: BTreeMap<String, Status>,
    pub priorities: BTreeMap<String, Priority>,
    /// By heading.
    pub columns: BTreeMap<String, ColumnUse>,
    /// The member whom a name in the file means. An empty text is nobody.
    pub people: BTreeMap<String, String>,
    /// The project for all its tickets. An empty text gives them back the file's own.
    pub project: Option<String>,
    /// A label of the Encoding Standard, like `windows-1252`. UTF-8 by default.
    pub encoding: Option<String>,
}

/// A row of the file, and what there is to say about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub row: usize,
    pub reason: String,
}

impl Note {
    pub fn on(row: usize, key: &str, reason: &str) -> Self {
        Self { row, reason: format!("{key:.100}: {reason}") }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportReport {
    pub format: String,
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub skipped: usize,
    pub statuses: Vec<StatusMapping>,
    pub priorities: Vec<PriorityMapping>,
    pub columns: Vec<ColumnMapping>,
    pub people: Vec<PersonMapping>,
    /// The project that all its tickets go to.
    pub project: Option<String>,
    pub sample: Vec<SampleRow>,
    /// The zone in which times that have none were read.
    pub time_zone: Option<String>,
    /// Each of the tickets that are `updated`.
    pub changed: Vec<Changed>,
    pub skipped_rows: Vec<Note>,
    pub warnings: Vec<Note>,
}

/// A ticket from an earlier import that this one changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changed {
    /// Its key in Baton.
    pub key: String,
    pub title: String,
    pub fields: Vec<Field>,
}

impl Changed {
    /// "title, comments".
    pub fn summary(&self) -> String {
        let label = |field: &Field| match field {
            Field::Content => "comments".to_owned(),
            Field::Relation => "links".to_owned(),
            field => field.label(),
        };
        self.fields.iter().map(label).collect::<Vec<_>>().join(", ")
    }
}

/// One of the file's own statuses, and what it becomes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusMapping {
    pub name: String,
    pub status: Status,
    pub tickets: usize,
}

/// A line of the answer to an upload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ImportNews {
    Progress {
        done: usize,
        total: usize,
    },
    Report(Box<ImportReport>),
    /// A sheet that can be read once someone has said which of these is its title.
    Untitled {
        headings: Vec<String>,
    },
    Refused(Refusal),
}

impl Import {
    /// Refuses a name that no ticket has, which is more likely a slip than a wish.
    pub fn check_mapping(&self, statuses: &BTreeMap<String, Status>) -> Result<(), Refusal> {
        let names: HashSet<_> = self.tickets.iter().filter_map(|it| it.raw_status.as_deref()).map(fold).collect();
        match statuses.keys().find(|name| !names.contains(&fold(name.trim()))) {
            Some(name) => Err(Refusal::invalid(format!("No ticket in the file has the status \"{name:.60}\"."))),
            None => Ok(()),
        }
    }

    pub fn map_statuses(&mut self, statuses: &BTreeMap<String, Status>) {
        for ticket in &mut self.tickets {
            ticket.status = ticket.mapped_status(statuses).unwrap_or(ticket.status);
        }
    }

    pub fn status_mappings(&self) -> Vec<StatusMapping> {
        let mut counts = BTreeMap::<_, usize>::new();
        for ticket in &self.tickets {
            if let Some(name) = &ticket.raw_status {
                *counts.entry((ticket.status, name)).or_default() += 1;
            }
        }
        counts
            .into_iter()
            .map(|((status, name), tickets)| StatusMapping { name: name.clone(), status, tickets })
            .collect()
    }
}

impl ImportedTicket {
    pub fn mapped_status(&self, statuses: &BTreeMap<String, Status>) -> Option<Status> {
        chosen_for(statuses, self.raw_status.as_deref()?).copied()
    }
}
