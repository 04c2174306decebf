//! Importing a row again: only what has changed in the file is applied, and never over an edit made here.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::source::short_digest;
use crate::{audit::Field, tickets::Fields};

/// A digest of each field that a file sets. The text itself would be one more copy to redact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imprint(BTreeMap<Field, String>);

/// The fields that have changed in the file.
#[derive(Debug, Default, PartialEq)]
pub struct Merge {
    /// Those that nobody has changed here.
    pub taken: Vec<Field>,
    /// Those that have been changed here too, to something else. They stay.
    pub clashing: Vec<Field>,
}

impl Imprint {
    /// `assignee` is named as files do, so that it is the same before and after that person joins.
    pub fn of(fields: &Fields, assignee: Option<&str>) -> Self {
        let Fields {
            title,
            description,
            status,
            priority,
            labels,
            due_date,
            start_date,
            estimate,
            project,
            iteration,
            raw_status,
            url,
            // Set with the status, or given as `assignee`.
            error_message: _,
            assignee: _,
            external_assignee: _,
            team: _,
            // A relation, which waits for every ticket to exist.
            parent: _,
            // Set only when a ticket is first imported.
            linked_prs: _,
            rank: _,
            budget_cents: _,
            created_by: _,
        } = fields;
        let mut labels = labels.clone();
        labels.sort_unstable();
        let texts = [
            (Field::Title, title.clone()),
            (Field::Description, description.clone()),
            (Field::Status, status.to_string()),
            (Field::Priority, priority.to_string()),
            (Field::Labels, labels.join("\n")),
            (Field::DueDate, due_date.map(|date| date.to_string()).unwrap_or_default()),
            (Field::StartDate, start_date.map(|date| date.to_string()).unwrap_or_default()),
            (Field::Estimate, estimate.map(|points| points.to_string()).unwrap_or_default()),
            (Field::Assignee, assignee.map(str::to_lowercase).unwrap_or_default()),
            (Field::Project, project.as_ref().map(|project| project.id.to_string()).unwrap_or_default()),
            (Field::Iteration, iteration.as_ref().map(|it| it.id.to_string()).unwrap_or_default()),
            (Field::RawStatus, raw_status.clone().unwrap_or_default()),
            (Field::Url, url.clone().unwrap_or_default()),
        ];
        let filled = texts.into_iter().filter(|(_, text)| !text.is_empty());
        Self(filled.map(|(field, text)| (field, short_digest(&text))).collect())
    }

    pub fn agrees(&self, other: &Self, field: Field) -> bool {
        self.0.get(&field) == other.0.get(&field)
    }

    /// Says of a field that the file has nothing new on it.
    pub fn keep(&mut self, field: Field, base: &Self) {
        self.0.remove(&field);
        self.0.extend(base.0.get(&field).map(|digest| (field, digest.clone())));
    }

    /// `self` is what the file said last time.
    pub fn merge(&self, file: &Self, here: &Self) -> Merge {
        let fields = Fields::ALL.iter().map(|&(field, _)| field);
        let news = fields.filter(|&field| !file.agrees(self, field) && !file.agrees(here, field));
        let (taken, clashing) = news.partition(|&field| here.agrees(self, field));
        Merge { taken, clashing }
    }
}
