//! Every edit knows what its author saw. A thing has a version, and an edit clashes if it would change a field that
//! someone has changed since the version that its author had.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Code, Refusal, agents::Agent, iterations::Iteration, pipelines::Pipeline, projects::Project, teams::Team,
    templates::Template, views::SavedView, webhooks::Webhook,
};

pub const fn first() -> i64 {
    1
}

/// A field that two people have changed, each value in the form that the API gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Clash {
    pub field: String,
    pub theirs: Value,
    pub yours: Value,
}

/// What an edit would do to one thing.
pub struct Revision<'a, T> {
    pub name: &'a str,
    pub current: &'a T,
    pub version: i64,
    /// Each field that it changes.
    pub edits: Vec<Clash>,
}

impl<T: Serialize> Revision<'_, T> {
    /// Lets the edit through if its author, who saw version `expected`, has missed no change to its fields.
    /// `changed_in` has the version that last changed each field.
    pub fn check(&self, expected: i64, changed_in: &BTreeMap<String, i64>) -> Result<(), Refusal> {
        let Self { name, version, .. } = *self;
        let missed = |edit: &&Clash| changed_in.get(&edit.field).is_some_and(|&changed| changed > expected);
        let clashes: Vec<_> = self.edits.iter().filter(missed).cloned().collect();
        let detail = match clashes.iter().map(Clash::label).collect::<Vec<_>>().join(" and ") {
            _ if !(1..=version).contains(&expected) => {
                format!("{name} has had no version {expected}; it is at {version}.")
            }
            fields if fields.is_empty() => return Ok(()),
            fields => format!(
                "The {fields} of {name} changed after version {expected}. Compare with version {version}, then save again."
            ),
        };
        let current = serde_json::to_value(self.current).ok().map(Box::new);
        Err(Refusal { current, clashes, ..Refusal::new(Code::VersionConflict, detail) })
    }
}

impl Clash {
    pub fn label(&self) -> String {
        self.field.parse().map_or_else(|_| self.field.replace('_', " "), crate::audit::Field::label)
    }
}

/// Something other than a ticket that is edited by patches. Its fields are the members of its JSON.
pub trait Versioned: Serialize + Sized {
    fn id(&self) -> Uuid;
    fn name(&self) -> &str;
    fn version(&self) -> i64;
    fn set_version(&mut self, version: i64);

    fn revision(&self, after: &Self) -> Revision<'_, Self> {
        let members =
            |it| if let Ok(Value::Object(members)) = serde_json::to_value(it) { members } else { Default::default() };
        let mut before = members(self);
        let edit = |(field, yours): (String, Value)| {
            let theirs = before.remove(&field).unwrap_or_default();
            (theirs != yours).then_some(Clash { field, theirs, yours })
        };
        let edits = members(after).into_iter().filter_map(edit).collect();
        Revision { name: self.name(), current: self, version: self.version(), edits }
    }
}

macro_rules! versioned {
    ($($type:ty),+) => {$(
        impl Versioned for $type {
            fn id(&self) -> Uuid {
                self.id.into()
            }

            fn name(&self) -> &str {
                &self.name
            }

            fn version(&self) -> i64 {
                self.version
            }

            fn set_version(&mut self, version: i64) {
                self.version = version;
            }
        }
    )+};
}

versioned!(Agent, Iteration, Pipeline, Project, SavedView, Team, Template, Webhook);
