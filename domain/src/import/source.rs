//! Where a file comes from. Rows are known again by their source and key, and a source remembers how it was read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{DateOrder, ImportOptions};
use crate::{search::fold, tickets::Status};

/// The provider of a file that is from no tracker. Its keys mean something only within its source.
pub const PLAIN: &str = "csv";
const MOST_MARKS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The provider and, if that is not enough, a digest of the name that it first had.
    pub id: String,
    /// Digests of the names and contents that it has had, the latest last.
    marks: Vec<String>,
    pub date_order: Option<DateOrder>,
    pub time_zone: Option<String>,
    pub statuses: BTreeMap<String, Status>,
}

pub(super) fn short_digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}

/// The same however an editor has ended the lines, or spaced them.
fn digest_of_lines(text: &str) -> String {
    let lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    hex::encode(lines.fold(Sha256::new(), |all, line| all.chain_update(line).chain_update("\n")).finalize())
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
        source.statuses.retain(|old, _| options.statuses.keys().all(|new| fold(new.trim()) != fold(old.trim())));
        source.statuses.extend(options.statuses.clone());
        source
    }

    /// How its files are read.
    pub fn options(&self) -> ImportOptions {
        let Self { date_order, time_zone, statuses, .. } = self.clone();
        ImportOptions { date_order, time_zone, statuses, ..ImportOptions::default() }
    }

    fn mark(&mut self, marks: impl IntoIterator<Item = String>) {
        for mark in marks {
            self.marks.retain(|other| *other != mark);
            self.marks.push(mark);
        }
        self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }
}
