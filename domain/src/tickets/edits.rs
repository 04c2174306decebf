//! When two edits of a ticket conflict.

use super::Ticket;
use crate::{
    Code, Refusal,
    audit::{Change, Field},
    members::Actor,
    versions::{Clash, Revision},
};

impl Ticket {
    /// Lets `changes` through if their author, who saw version `expected`, has missed no change to their fields.
    pub fn check_version(&self, changes: &[Change], expected: Option<i64>, actor: &Actor) -> Result<(), Refusal> {
        let Some(expected) = expected else {
            if actor.is_automation() && changes.iter().any(|it| matches!(it.field, Field::Title | Field::Description)) {
                let detail = format!(
                    "Replacing a title or description needs `expected_version`, so that nobody's text is lost. \
                     Read {} and send its version.",
                    self.key
                );
                return Err(Refusal::new(Code::VersionRequired, detail));
            }
            return Ok(());
        };
        let edit =
            |it: &Change| Clash { field: it.field.to_string(), theirs: it.before.clone(), yours: it.after.clone() };
        let changed_in = self.field_versions.iter().map(|(field, &version)| (field.to_string(), version)).collect();
        let edits = changes.iter().map(edit).collect();
        Revision { name: &self.key, current: self, version: self.version, edits }.check(expected, &changed_in)
    }

    /// Starts the next version, in which these changes were made.
    pub fn raise_version(&mut self, changes: &[Change]) {
        self.version += 1;
        self.field_versions.extend(changes.iter().map(|change| (change.field, self.version)));
    }
}
