//! The commands on a ticket, and their replies.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{
    Fields, Priority, Status, Ticket, check_date, check_estimate, check_labels, check_pull_requests, check_sub_tickets,
    check_title,
};
use crate::{
    Refusal,
    audit::{Change, Field},
    ids::{IterationRef, PrincipalRef, ProjectRef, TeamRef, TicketRef},
    labels::is_same_label,
    limits,
    patch::present,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateTicket {
    pub title: String,
    pub description: Option<String>,
    /// `open` by default. An agent may also ask for `backlog`; a person for anything but `failed`.
    pub status: Option<Status>,
    pub priority: Option<Priority>,
    pub labels: Option<Vec<String>>,
    pub due_date: Option<Date>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_date: Option<Date>,
    /// Its size, in whole points.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimate: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub iteration: Option<IterationRef>,
    pub assignee: Option<PrincipalRef>,
    /// In place of an assignee. Its leader is dispatched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<TeamRef>,
    pub parent: Option<TicketRef>,
    /// The parent's, by default.
    pub project: Option<ProjectRef>,
    pub linked_prs: Option<Vec<String>>,
    /// The titles of sub-tickets to create with it, in this order. They take its project and iteration.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sub_tickets: Vec<String>,
}

impl CreateTicket {
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// What to create below `parent`, which was made from this.
    pub fn parts(&self, parent: &Ticket) -> Result<Vec<Self>, Refusal> {
        let part = |title| Self {
            status: (parent.status == Status::Backlog).then_some(Status::Backlog),
            parent: Some(parent.id.into()),
            iteration: self.iteration.clone(),
            ..Self::titled(title)
        };
        Ok(check_sub_tickets(&self.sub_tickets)?.into_iter().map(part).collect())
    }

    /// All but the status and the sub-tickets, as an edit of a blank ticket.
    pub fn into_patch(self) -> TicketPatch {
        TicketPatch {
            expected_version: None,
            title: Some(self.title),
            description: self.description,
            priority: self.priority,
            labels: self.labels,
            add_labels: Vec::new(),
            remove_labels: Vec::new(),
            linked_prs: self.linked_prs,
            due_date: Some(self.due_date),
            start_date: Some(self.start_date),
            estimate: Some(self.estimate),
            iteration: self.iteration.map(Some),
            assignee: Some(self.assignee),
            team: self.team.map(Some),
            parent: Some(self.parent),
            project: self.project.map(Some),
            with_descendants: false,
            make_public: false,
        }
    }
}

/// The fields to set. One that is left out stays as it is, and null clears one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TicketPatch {
    /// The version that the edit's author saw.
    pub expected_version: Option<i64>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub title: Option<String>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub description: Option<String>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub priority: Option<Priority>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub labels: Option<Vec<String>>,
    /// Added to the labels that the ticket has by then, so it never conflicts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_labels: Vec<String>,
    /// Taken from the labels that the ticket has by then, so it never conflicts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove_labels: Vec<String>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(nullable = false))]
    pub linked_prs: Option<Vec<String>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub due_date: Option<Option<Date>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub start_date: Option<Option<Date>>,
    /// Its size, in whole points.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Option<u32>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub iteration: Option<Option<IterationRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<Option<PrincipalRef>>,
    /// Makes the team's leader the assignee, and dispatches it. The same team again does nothing.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub team: Option<Option<TeamRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub parent: Option<Option<TicketRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub project: Option<Option<ProjectRef>>,
    /// Takes its descendants to `project` too: those that were in its project, or in none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub with_descendants: bool,
    /// A person's confirmation that it is to leave a private project for all to see.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub make_public: bool,
}

impl TicketPatch {
    /// Those of the patch's changes that someone else's can clash with.
    pub fn contested(&self, mut changes: Vec<Change>) -> Vec<Change> {
        changes.retain(|change| change.field != Field::Labels || self.labels.is_some());
        changes
    }
    /// Checks and sets the fields that refer to nothing else. The rest need looking up.
    pub fn apply_values(&self, ticket: &mut Ticket) -> Result<(), Refusal> {
        if let (Some(Some(_)), Some(Some(_))) = (&self.assignee, &self.team) {
            return Err(Refusal::invalid("Give either `assignee` or `team`: a team's leader becomes the assignee."));
        }
        let Fields {
            title,
            description,
            priority,
            labels,
            linked_prs,
            due_date,
            start_date,
            estimate,
            // To be looked up.
            iteration: _,
            assignee: _,
            team: _,
            parent: _,
            project: _,
            // Set by other commands.
            rank: _,
            status: _,
            budget_cents: _,
            error_message: _,
            created_by: _,
            raw_status: _,
            url: _,
            external_assignee: _,
        } = &mut ticket.fields;
        if let Some(given) = &self.title {
            *title = check_title(given)?;
        }
        if let Some(given) = &self.description {
            *description = limits::prose("description", given)?;
        }
        if let Some(given) = self.priority {
            *priority = given;
        }
        if let Some(given) = &self.labels {
            *labels = check_labels(given)?;
        }
        if !self.add_labels.is_empty() || !self.remove_labels.is_empty() {
            let (added, removed) = (check_labels(&self.add_labels)?, check_labels(&self.remove_labels)?);
            labels.retain(|label| !removed.iter().any(|gone| is_same_label(gone, label)));
            *labels = check_labels(&[labels.clone(), added].concat())?;
        }
        if let Some(given) = &self.linked_prs {
            *linked_prs = check_pull_requests(given)?;
        }
        if let Some(given) = self.due_date {
            *due_date = check_date(given)?;
        }
        if let Some(given) = self.start_date {
            *start_date = check_date(given)?;
        }
        if let Some(given) = self.estimate {
            *estimate = check_estimate(given)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditTicket {
    pub ticket: TicketRef,
    pub patch: TicketPatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct StatusChange {
    pub status: Status,
    /// Lets a person leave the status graph.
    #[serde(default)]
    pub force: bool,
    /// Goes into the audit trail; for `failed` it becomes the ticket's `error_message`.
    pub reason: Option<String>,
    pub expected_version: Option<i64>,
}

impl StatusChange {
    pub fn to(status: Status) -> Self {
        Self { status, force: false, reason: None, expected_version: None }
    }

    /// A change as the browser sends it.
    pub fn forced(status: Status, expected_version: Option<i64>) -> Self {
        Self { force: true, expected_version, ..Self::to(status) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetStatus {
    pub ticket: TicketRef,
    pub change: StatusChange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StatusOutcome {
    /// False if the ticket had that status already, or the move is outside the graph.
    pub applied: bool,
    pub ticket: Ticket,
    /// Where the graph leads from the ticket's status now.
    pub allowed: Vec<Status>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkPullRequest {
    pub ticket: TicketRef,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnlinkPullRequest {
    pub ticket: TicketRef,
    pub url: String,
}

/// Moves a ticket and its descendants to the trash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteTicket {
    pub ticket: TicketRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Deleted {
    pub key: String,
    /// The ticket and its descendants.
    pub count: i64,
}

/// Brings a ticket back from the trash, with all that was deleted with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RestoreTicket {
    pub ticket: TicketRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Restored {
    pub ticket: Ticket,
    /// The ticket and its descendants.
    pub count: i64,
    /// Each link, or the parent, that could not come back, and why.
    pub dropped: Vec<String>,
}
