//! Labels. Two names that differ only in case are one label, which keeps the spelling that it had first.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::patch::present;
use crate::projects::Color;
use crate::{Refusal, limits};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Label {
    pub name: String,
    /// Without one, its name decides how it is drawn.
    pub color: Option<Color>,
}

/// What is the same in all spellings of a label. Accents stay, because in many scripts they make another word.
pub fn folded_label(name: &str) -> String {
    name.to_lowercase()
}

/// Labels as a saved view's filter holds them, where one with a comma must stand alone.
pub fn list_of_labels(names: &[String]) -> Result<String, Refusal> {
    if names.len() > 1 && names.iter().any(|name| name.contains(',')) {
        return Err(Refusal::invalid("A saved view lists this label with others, so its name cannot have a comma."));
    }
    Ok(names.join(","))
}

pub fn is_same_label(one: &str, other: &str) -> bool {
    folded_label(one) == folded_label(other)
}

pub fn check_label(name: &str) -> Result<String, Refusal> {
    limits::line("label", name, limits::NAME_CHARS)
}

/// The first spelling of each.
pub fn without_twins(mut labels: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    labels.retain(|label| seen.insert(folded_label(label)));
    labels
}

/// The list with a label renamed or, with no new name, taken out.
pub fn replace_label(labels: &[String], old: &str, new: Option<&str>) -> Vec<String> {
    let replaced = labels.iter().filter_map(|label| if is_same_label(label, old) { new } else { Some(label) });
    without_twins(replaced.map(str::to_owned).collect())
}

/// From how many tickets have each spelling, the spellings of each label. The most used comes first.
pub fn spellings(uses: BTreeMap<String, i64>) -> Vec<Vec<String>> {
    let (mut uses, mut twins) = (Vec::from_iter(uses), BTreeMap::<_, Vec<_>>::new());
    uses.sort_by_key(|&(_, tickets)| -tickets);
    uses.into_iter().for_each(|(name, _)| twins.entry(folded_label(&name)).or_default().push(name));
    twins.into_values().collect()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LabelPatch {
    /// The name of another label merges this one into that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(alias = "colour", deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub color: Option<Option<Color>>,
}

/// A new name reaches its tickets, those in the trash too, and the views, templates and pipelines that name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditLabel {
    pub label: String,
    pub patch: LabelPatch,
}

/// Takes it off its tickets and templates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteLabel {
    pub label: String,
}
