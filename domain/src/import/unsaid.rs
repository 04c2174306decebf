//! A file with fewer columns than the last says nothing of what the others held, so importing it takes none of that away.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::audit::Field;
use crate::labels::{is_same_label, without_twins};
use crate::tickets::{Fields, Status};

/// For each field that is made of a file's columns, the names of those that the file has.
pub type Feeders = BTreeMap<Field, BTreeSet<String>>;

/// Among [`Feeders`], the field's own column, whatever its heading.
pub const OWN_COLUMN: &str = "";
/// With one of [`FACT_SOURCES`], starts the part of a description that lists, as `- Name: value`, the columns that have no field.
pub const FACTS_HEADING: &str = "## From ";
pub const FACT_SOURCES: [&str; 3] = ["Jira", "Linear", "the file"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unsaid {
    /// The fields for which the file has no column at all.
    wholly: BTreeSet<Field>,
    /// The columns that earlier files had and this one lacks.
    dropped: Feeders,
}

impl Unsaid {
    pub(super) fn between(had: &Feeders, has: &Feeders) -> Self {
        let dropped = has.iter().filter_map(|(field, names)| Some((*field, had.get(field)? - names)));
        Self {
            wholly: has.iter().filter(|(_, names)| names.is_empty()).map(|(&field, _)| field).collect(),
            dropped: dropped.filter(|(_, names)| !names.is_empty()).collect(),
        }
    }

    /// Fills out what the file says from what earlier ones `brought`, and gives the fields on which it has no news.
    pub fn fill_out(&self, file: &mut Fields, brought: &Fields, here: &Fields) -> BTreeSet<Field> {
        let mut kept = self.wholly.clone();
        if let Some(dropped) = self.dropped.get(&Field::Description)
            && let Some(whole) =
                Description::of(&file.description).with(&Description::of(&brought.description), dropped)
        {
            file.description = whole;
        }
        if self.dropped.contains_key(&Field::Labels) {
            file.labels.retain(|label| !brought.labels.iter().any(|old| is_same_label(old, label)));
            kept.extend(file.labels.is_empty().then_some(Field::Labels));
            file.labels = without_twins([&here.labels[..], &file.labels].concat());
        }
        // A row without a status is only taken to be open, and one without its resolution to be done.
        let is_guess = file.raw_status.is_none() && file.status == Status::Open
            || (brought.status, file.status) == (Status::Cancelled, Status::Done);
        if kept.contains(&Field::Status) || is_guess && self.dropped.contains_key(&Field::Status) {
            kept.extend([Field::Status, Field::RawStatus]);
        }
        kept
    }
}

struct Description<'a> {
    text: &'a str,
    /// The tracker that the facts are from.
    source: Option<&'a str>,
    /// Each without its dash.
    facts: Vec<&'a str>,
}

impl<'a> Description<'a> {
    fn of(whole: &'a str) -> Self {
        let parts = whole.rsplit_once(FACTS_HEADING).and_then(|(text, rest)| Some((text, rest.split_once("\n\n- ")?)));
        match parts.filter(|(_, (source, _))| FACT_SOURCES.contains(source)) {
            Some((text, (source, facts))) => {
                Self { text: text.trim_end(), source: Some(source), facts: facts.split("\n- ").collect() }
            }
            None => Self { text: whole, source: None, facts: Vec::new() },
        }
    }

    /// With the parts of an earlier one that came from `dropped` columns, and in its order. Nothing if it has none.
    fn with(mut self, earlier: &Self, dropped: &BTreeSet<String>) -> Option<String> {
        let is_dropped = |fact: &&&str| fact.match_indices(':').any(|(end, _)| dropped.contains(&fact[..end]));
        let carried: Vec<_> = earlier.facts.iter().filter(is_dropped).collect();
        if carried.is_empty() && !dropped.contains(OWN_COLUMN) {
            return None;
        }
        self.facts.extend(carried);
        let places: BTreeMap<_, _> = earlier.facts.iter().zip(0..).collect();
        self.facts.sort_by_key(|fact| places.get(fact).copied().unwrap_or(usize::MAX));
        let text = if dropped.contains(OWN_COLUMN) { earlier.text } else { self.text };
        let gap = if text.is_empty() { "" } else { "\n\n" };
        let listed = |source| format!("{text}{gap}{FACTS_HEADING}{source}\n\n- {}", self.facts.join("\n- "));
        Some(self.source.or(earlier.source).filter(|_| !self.facts.is_empty()).map_or_else(|| text.to_owned(), listed))
    }
}
