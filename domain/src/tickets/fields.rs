//! The one list of a ticket's fields: what edits set, events record, history replays and an undo puts back.

use jiff::civil::Date;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Priority, Rank, Status};
use crate::{
    audit::{Change, Field, Holds},
    iterations::IterationTag,
    members::Principal,
    projects::ProjectTag,
    teams::TeamTag,
};

/// Each line gives a field's name and type, its word in events, and what a redaction may find in it.
macro_rules! ticket_fields {
    ($($(#[$meta:meta])* $name:ident: $type:ty = $field:ident holds $holds:ident,)+) => {
        /// The fields that events record. The default is a blank ticket's.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema), schema(as = TicketFields))]
        pub struct Fields {
            $($(#[$meta])* pub $name: $type,)+
        }

        /// A [`Change`] to one of a ticket's [`Fields`], with its values in their own type.
        #[derive(Clone, Debug, PartialEq)]
        pub enum FieldChange {
            $($field { before: $type, after: $type },)+
        }

        impl Fields {
            pub const ALL: &[(Field, Holds)] = &[$((Field::$field, Holds::$holds)),+];

            /// The fields in which `after` differs.
            pub fn changes_to(&self, after: &Self) -> Vec<Change> {
                [$(Change::between(Field::$field, &self.$name, &after.$name)),+].into_iter().flatten().collect()
            }

            pub fn apply(&mut self, change: FieldChange) {
                match change {
                    $(FieldChange::$field { after, .. } => self.$name = after,)+
                }
            }
        }

        impl FieldChange {
            /// `None` for a change to something else, like a link. It fails only on an event that was altered.
            pub fn read(Change { field, before, after }: &Change) -> serde_json::Result<Option<Self>> {
                Ok(match field {
                    $(Field::$field => Some(Self::$field { before: or_blank(before)?, after: or_blank(after)? }),)+
                    _ => None,
                })
            }
        }
    };
}

ticket_fields! {
    title: String = Title holds Text,
    /// Markdown.
    description: String = Description holds Text,
    status: Status = Status holds Structure,
    priority: Priority = Priority holds Structure,
    labels: Vec<String> = Labels holds Text,
    due_date: Option<Date> = DueDate holds Structure,
    /// When work on it is planned to begin.
    start_date: Option<Date> = StartDate holds Structure,
    /// Its size, in points.
    estimate: Option<u32> = Estimate holds Structure,
    iteration: Option<IterationTag> = Iteration holds Name,
    /// Its place in the manual order, once it has been moved. Until then that is by its age.
    rank: Option<Rank> = Rank holds Structure,
    assignee: Option<Principal> = Assignee holds Name,
    /// The team that it was assigned to, whose leader became its assignee.
    team: Option<TeamTag> = Team holds Name,
    /// The parent's key.
    parent: Option<String> = Parent holds Structure,
    project: Option<ProjectTag> = Project holds Name,
    linked_prs: Vec<String> = LinkedPrs holds Text,
    /// The most that all work on it and below it may cost.
    budget_cents: Option<i64> = Budget holds Structure,
    error_message: Option<String> = ErrorMessage holds Text,
    created_by: Option<Principal> = CreatedBy holds Name,
    /// Its status as the tracker that it came from names it.
    raw_status: Option<String> = RawStatus holds Text,
    url: Option<String> = Url holds Text,
    /// Its assignee in that tracker, while no member matches.
    external_assignee: Option<String> = ExternalAssignee holds Name,
}

/// A new ticket's event has null for every value before.
fn or_blank<T: DeserializeOwned + Default>(value: &Value) -> serde_json::Result<T> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

impl Fields {
    /// Giving a team's ticket to anyone else takes it from the team.
    pub fn set_assignee(&mut self, assignee: Option<Principal>) {
        self.team.take_if(|_| assignee != self.assignee);
        self.assignee = assignee;
        self.external_assignee = None;
    }
}

impl Field {
    /// Some fields are set together, and make sense only together. This is the one that stands for them all.
    pub const fn family(self) -> Self {
        match self {
            Self::ErrorMessage => Self::Status,
            Self::Team | Self::ExternalAssignee => Self::Assignee,
            alone => alone,
        }
    }
}
