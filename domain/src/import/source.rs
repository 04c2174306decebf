//! Where a file comes from. Rows are known again by their source and key, and a source remembers how it was read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{ColumnUse, DateOrder, Feeders, Import, ImportOptions, ImportedRelation, OWN_COLUMN, Unsaid, chosen_for};
use crate::tickets::{Priority, Status};

/// The provider of a file that is from no tracker. Its keys mean something only within its source.
pub const PLAIN: &str = "csv";
/// The format of a sheet that Baton has exported.
pub const OWN_CSV: &str = "Baton CSV";
const MOST_MARKS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// The provider and, if that is not enough, a digest of the name that it first had.
    pub id: String,
    /// Digests of the names and contents that it has had, the latest last.
    marks: Vec<String>,
    pub date_order: Option<DateOrder>,
    pub time_zone: Option<String>,
    pub statuses: BTreeMap<String, Status>,
    pub priorities: BTreeMap<String, Priority>,
    pub columns: BTreeMap<String, ColumnUse>,
    pub people: BTreeMap<String, String>,
    /// Where the tickets of the file in hand go.
    pub project: Option<String>,
    /// The projects that were chosen, by a digest of their files' home. All of Jira's files are one source, but not one project.
    projects: BTreeMap<String, String>,
    /// The columns that any of its files has had.
    had: Feeders,
    /// By the key of their ticket, the relations to tickets that a later file may bring.
    pub awaited: BTreeMap<String, Vec<ImportedRelation>>,
}

pub fn short_digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}

/// The same however an editor has ended the lines, or spaced them.
fn digest_of_lines(text: &str) -> String {
    let lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    hex::encode(lines.fold(Sha256::new(), |all, line| all.chain_update(line).chain_update("\n")).finalize())
}

fn remember<T: Clone>(known: &mut BTreeMap<String, T>, given: &BTreeMap<String, T>) {
    known.retain(|name, _| chosen_for(given, name).is_none());
    known.extend(given.clone());
}

impl Source {
    /// The source of a file: the known one that had this content or this name, or else a new one. What the options
    /// give replaces what it remembers.
    pub fn of(provider: &str, text: &str, options: &ImportOptions, known: &[Self]) -> Self {
        let name = options.source.as_ref().or(options.file_name.as_ref().filter(|_| provider == PLAIN));
        let id = name.map_or(provider.to_owned(), |name| format!("{provider}:{}", short_digest(name.trim())));
        let content = digest_of_lines(text);
        let marked = |mark: &String| known.iter().find(|source| source.marks.contains(mark));
        let remembered = marked(&content).or_else(|| marked(&id)).cloned();

        let mut source = remembered.unwrap_or_else(|| Self { id: id.clone(), ..Self::default() });
        source.mark([content, id]);
        source.date_order = options.date_order.or(source.date_order);
        source.time_zone = options.time_zone.clone().or(source.time_zone).or_else(|| options.local_zone.clone());
        remember(&mut source.statuses, &options.statuses);
        remember(&mut source.priorities, &options.priorities);
        remember(&mut source.columns, &options.columns);
        remember(&mut source.people, &options.people);
        source
    }

    /// Takes the project that is given for this file, or else the one that was for its like. A blank one is none.
    pub fn aim(&mut self, import: &Import, given: Option<&String>) {
        let home = short_digest(import.home());
        self.projects.extend(given.map(|name| (home.clone(), name.trim().to_owned())));
        self.project = self.projects.get(&home).filter(|name| !name.is_empty()).cloned();
    }

    /// Takes note of a file's columns, and tells what it leaves out. `again` is whether the source has tickets here.
    pub fn unsaid_by(&mut self, file: &Feeders, again: bool) -> Unsaid {
        // Format 1 kept no record of them.
        if again && self.had.is_empty() {
            self.had = file.keys().map(|&field| (field, [OWN_COLUMN.to_owned()].into())).collect();
        }
        for (&field, names) in file {
            self.had.entry(field).or_default().extend(names.iter().cloned());
        }
        Unsaid::between(&self.had, file)
    }

    #[must_use]
    pub fn awaiting(&self, awaited: BTreeMap<String, Vec<ImportedRelation>>) -> Self {
        Self { awaited, ..self.clone() }
    }

    /// How its files are read.
    pub fn options(&self) -> ImportOptions {
        let Self { date_order, time_zone, statuses, priorities, columns, .. } = self.clone();
        ImportOptions { date_order, time_zone, statuses, priorities, columns, ..ImportOptions::default() }
    }

    fn mark(&mut self, marks: impl IntoIterator<Item = String>) {
        for mark in marks {
            self.marks.retain(|other| *other != mark);
            self.marks.push(mark);
        }
        self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }
}

impl Import {
    /// Which part of its tracker it is from: the `OPS` of `OPS-12`, a repository, or a board.
    fn home(&self) -> &str {
        let Some(first) = self.tickets.first().filter(|_| self.provider != PLAIN) else { return "" };
        first.external_key.rsplit_once(['-', '#']).map(|(prefix, _)| prefix).or(first.project.as_deref()).unwrap_or("")
    }
}
