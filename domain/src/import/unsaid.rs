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
/// Starts the part of a description that lists, as `- Name: value`, the columns that have no field.
pub const FACTS_HEADING: &str = "## From ";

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
        if let Some(dropped) = self.dropped.get(&Field::Description) {
            file.description = Description::of(&file.description).with(&Description::of(&brought.description), dropped);
        }
        if self.dropped.contains_key(&Field::Labels) {
            file.labels.retain(|label| !brought.labels.iter().any(|old| is_same_label(old, label)));
            kept.extend(file.labels.is_empty().then_some(Field::Labels));
            file.labels = without_twins([&here.labels[..], &file.labels].concat());
        }
        // A row without a status is only taken to be open, and how a ticket ended may have been in the column that is gone.
        let is_guess = file.raw_status.is_none() && file.status == Status::Open
            || file.status.is_terminal() && brought.status.is_terminal();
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
        match parts.filter(|(_, (source, _))| !source.contains('\n')) {
            Some((text, (source, facts))) => {
                Self { text: text.trim_end(), source: Some(source), facts: facts.split("\n- ").collect() }
            }
            None => Self { text: whole, source: None, facts: Vec::new() },
        }
    }

    /// With the parts of an earlier one that came from `dropped` columns, and in its order.
    fn with(mut self, earlier: &Self, dropped: &BTreeSet<String>) -> String {
        let is_from = |fact: &str, name: &String| fact.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'));
        let carried = earlier.facts.iter().filter(|fact| dropped.iter().any(|name| is_from(fact, name)));
        let before = self.facts.len();
        self.facts.extend(carried);
        if self.facts.len() > before {
            let places: BTreeMap<_, _> = earlier.facts.iter().zip(0..).collect();
            self.facts.sort_by_key(|fact| places.get(fact).copied().unwrap_or(usize::MAX));
        }
        let text = if dropped.contains(OWN_COLUMN) { earlier.text } else { self.text };
        match self.source.or(earlier.source).filter(|_| !self.facts.is_empty()) {
            Some(source) => {
                let gap = if text.is_empty() { "" } else { "\n\n" };
                format!("{text}{gap}{FACTS_HEADING}{source}\n\n- {}", self.facts.join("\n- "))
            }
            None => text.to_owned(),
        }
    }
}
