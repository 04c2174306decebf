//! An owner's redaction: the command, and the report of where a text is stored.

use serde::{Deserialize, Serialize};

use crate::{Refusal, limits::counted, members::Secret};

/// The most records that one redaction changes. A text that is in more is a common phrase, and no credential.
const MOST_REDACTED: usize = 10_000;

/// Replaces a text wherever the workspace stores it. It cannot be undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Redact {
    /// At least 8 characters, matched exactly.
    pub text: Secret,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Redacted {
    /// How many records held the text.
    pub records: usize,
    /// What stands in its place. Null if it was nowhere, and then there is no event.
    pub marker: Option<String>,
    /// Set if the database's files may still hold the text: why, and what to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// Where a text is stored. Nothing in here holds the text itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Findings {
    pub records: usize,
    pub places: Vec<Place>,
}

/// One kind of record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Place {
    /// Such as `ticket`, `message` or `event`.
    pub kind: String,
    pub records: usize,
    /// The first ten that differ.
    pub sightings: Vec<Sighting>,
}

/// What stands on either side of the text in one record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Sighting {
    /// The key of the ticket that the record belongs to.
    pub ticket: Option<String>,
    pub before: String,
    pub after: String,
}

impl Findings {
    /// Counts in one record. Those of a kind must come together.
    pub fn add(&mut self, kind: &str, sighting: Sighting) -> Result<(), Refusal> {
        self.records += 1;
        if self.records > MOST_REDACTED {
            return Err(Refusal::over_limit(format!(
                "The text is in more than {MOST_REDACTED} records, which is the limit. Give more of it."
            )));
        }
        match self.places.last_mut().filter(|place| place.kind == kind) {
            Some(place) => {
                place.records += 1;
                if place.sightings.len() < 10 && !place.sightings.contains(&sighting) {
                    place.sightings.push(sighting);
                }
            }
            None => self.places.push(Place { kind: kind.to_owned(), records: 1, sightings: vec![sighting] }),
        }
        Ok(())
    }

    /// "1 ticket, 4 events".
    pub fn summary(&self) -> String {
        self.places.iter().map(Place::summary).collect::<Vec<_>>().join(", ")
    }
}

impl Place {
    /// "4 events".
    pub fn summary(&self) -> String {
        counted(self.records as i64, &self.kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_in_over_ten_thousand_records_is_refused() {
        let mut findings = Findings::default();
        let mut add = || findings.add("event", Sighting { ticket: None, before: String::new(), after: String::new() });
        assert!((0..10_000).all(|_| add().is_ok()));
        assert!(add().unwrap_err().detail.contains("more than 10000 records"));
    }
}
