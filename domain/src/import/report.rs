//! What the importer is told, and what it answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Import;
use crate::{Refusal, search::fold, tickets::Status};

vocabulary! {
    pub enum DateOrder("date order") {
        DayFirst = "day-first" | "dmy",
        MonthFirst = "month-first" | "mdy",
    }
}

/// What a file cannot say for itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportOptions {
    /// How to read 01/02/2026.
    pub date_order: Option<DateOrder>,
    /// The zone of times that have none, like `Europe/Paris`. UTC by default.
    pub time_zone: Option<String>,
    /// Baton's status for some of the file's own.
    pub statuses: BTreeMap<String, Status>,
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
    pub skipped_rows: Vec<Note>,
    pub warnings: Vec<Note>,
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
    Progress { done: usize, total: usize },
    Report(ImportReport),
    Refused(Refusal),
}

impl Import {
    /// Refuses a name that no ticket has, which is more likely a slip than a wish.
    pub fn map_statuses(&mut self, statuses: &BTreeMap<String, Status>) -> Result<(), Refusal> {
        for (name, &status) in statuses {
            let (folded, mut found) = (fold(name.trim()), false);
            for ticket in
                self.tickets.iter_mut().filter(|it| it.raw_status.as_ref().is_some_and(|it| fold(it) == folded))
            {
                (ticket.status, found) = (status, true);
            }
            if !found {
                return Err(Refusal::invalid(format!("No ticket in the file has the status \"{name:.60}\".")));
            }
        }
        Ok(())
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
