//! What an edit changes, and when two edits conflict.

use super::Ticket;
use crate::{
    Code, Refusal,
    audit::{Change, Field},
    members::Actor,
};

impl Ticket {
    /// The fields in which `after` differs from this ticket.
    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        [
            Change::between(Field::Title, &self.title, &after.title),
            Change::between(Field::Description, &self.description, &after.description),
            Change::between(Field::Status, &self.status, &after.status),
            Change::between(Field::Priority, &self.priority, &after.priority),
            Change::between(Field::Labels, &self.labels, &after.labels),
            Change::between(Field::DueDate, &self.due_date, &after.due_date),
            Change::between(Field::Assignee, &self.assignee, &after.assignee),
            Change::between(Field::Team, &self.team, &after.team),
            Change::between(Field::Parent, &self.parent, &after.parent),
            Change::between(Field::Project, &self.project, &after.project),
            Change::between(Field::LinkedPrs, &self.linked_prs, &after.linked_prs),
            Change::between(Field::Budget, &self.budget_cents, &after.budget_cents),
            Change::between(Field::ErrorMessage, &self.error_message, &after.error_message),
            Change::between(Field::CreatedBy, &self.created_by, &after.created_by),
            Change::between(Field::RawStatus, &self.raw_status, &after.raw_status),
            Change::between(Field::Url, &self.url, &after.url),
            Change::between(Field::ExternalAssignee, &self.external_assignee, &after.external_assignee),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Lets an edit of `fields` through if its author, who saw version `expected`, has missed no change to them.
    pub fn check_version(&self, fields: &[Field], expected: Option<i64>, actor: &Actor) -> Result<(), Refusal> {
        let Some(expected) = expected else {
            if actor.is_automation() && fields.iter().any(|field| matches!(field, Field::Title | Field::Description)) {
                let detail = format!(
                    "Replacing a title or description needs `expected_version`, so that nobody's text is lost. \
                     Read {} and send its version.",
                    self.key
                );
                return Err(Refusal::new(Code::VersionRequired, detail));
            }
            return Ok(());
        };
        if !(1..=self.version).contains(&expected) {
            return Err(
                self.conflict(format!("{} has had no version {expected}; it is at {}.", self.key, self.version))
            );
        }
        let missed = |field: &&Field| self.field_versions.get(field).is_some_and(|&version| version > expected);
        let clashing: Vec<_> = fields.iter().filter(missed).map(|field| field.label()).collect();
        if clashing.is_empty() {
            return Ok(());
        }
        Err(self.conflict(format!(
            "The {} of {} changed after version {expected}. Compare with version {}, then save again.",
            clashing.join(" and "),
            self.key,
            self.version
        )))
    }

    /// Starts the next version, in which these changes were made.
    pub fn raise_version(&mut self, changes: &[Change]) {
        self.version += 1;
        self.field_versions.extend(changes.iter().map(|change| (change.field, self.version)));
    }

    fn conflict(&self, detail: String) -> Refusal {
        Refusal { current: Some(Box::new(self.clone())), ..Refusal::new(Code::VersionConflict, detail) }
    }
}

/// The fields that `changes` touch.
pub fn fields_of(changes: &[Change]) -> Vec<Field> {
    changes.iter().map(|change| change.field).collect()
}
