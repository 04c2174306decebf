//! A change to one property of a ticket: how it shows, how it is sent, and how it is put into words.

use baton_domain::audit::Field;
use baton_domain::iterations::IterationTag;
use baton_domain::members::Principal;
use baton_domain::projects::ProjectTag;
use baton_domain::schedule::Dates;
use baton_domain::tickets::{EditTicket, Priority, SetStatus, Status, StatusChange, Ticket, TicketPatch, TicketRow};
use jiff::civil::Date;

use super::marks::points;
use crate::Failure;
use crate::ui::{day, days};
use crate::workspace::Order;

#[derive(Clone, PartialEq)]
pub enum Edit {
    Status(Status),
    Priority(Priority),
    Assignee(Option<Principal>),
    Project(Option<ProjectTag>, Move),
    Labels(Vec<String>),
    DueDate(Option<Date>),
    StartDate(Option<Date>),
    /// Both at once.
    Dates(Dates),
    Estimate(Option<u32>),
    Iteration(Option<IterationTag>),
    /// The parent's key.
    Parent(Option<String>),
}

/// What was answered on the way to another project.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Move {
    pub with_descendants: bool,
    pub make_public: bool,
}

impl Edit {
    pub(super) fn show_on(self, ticket: &mut TicketRow) {
        match self {
            Self::Status(status) => ticket.status = status,
            Self::Priority(priority) => ticket.priority = priority,
            Self::Assignee(assignee) => (ticket.assignee, ticket.external_assignee) = (assignee, None),
            Self::Project(project, _) => ticket.project = project,
            Self::Labels(labels) => ticket.labels = labels,
            Self::DueDate(date) => ticket.due_date = date,
            Self::StartDate(date) => ticket.start_date = date,
            Self::Dates(Dates { start, due }) => (ticket.start_date, ticket.due_date) = (start, due),
            Self::Estimate(estimate) => ticket.estimate = estimate,
            Self::Iteration(iteration) => ticket.iteration = iteration,
            Self::Parent(parent) => ticket.parent = parent,
        }
    }

    /// The edit that sets the same property to what `ticket` holds.
    pub(super) fn back_to(&self, ticket: &TicketRow) -> Self {
        match self {
            Self::Status(_) => Self::Status(ticket.status),
            Self::Priority(_) => Self::Priority(ticket.priority),
            Self::Assignee(_) => Self::Assignee(ticket.assignee.clone()),
            Self::Project(..) => Self::Project(ticket.project.clone(), Move::default()),
            Self::Labels(_) => Self::Labels(ticket.labels.clone()),
            Self::DueDate(_) => Self::DueDate(ticket.due_date),
            Self::StartDate(_) => Self::StartDate(ticket.start_date),
            Self::Dates(_) => Self::Dates(ticket.dates()),
            Self::Estimate(_) => Self::Estimate(ticket.estimate),
            Self::Iteration(_) => Self::Iteration(ticket.iteration.clone()),
            Self::Parent(_) => Self::Parent(ticket.parent.clone()),
        }
    }

    /// `before` is the ticket as its author saw it.
    pub(super) fn command(self, before: &TicketRow, seen_version: i64) -> Order {
        let (ticket, expected_version) = (before.id.into(), Some(seen_version));
        let mut patch = TicketPatch { expected_version, ..TicketPatch::default() };
        match self {
            Self::Status(status) => {
                return SetStatus { ticket, change: StatusChange::forced(status, expected_version) }.into();
            }
            Self::Priority(priority) => patch.priority = Some(priority),
            Self::Assignee(assignee) => patch.assignee = Some(assignee.map(|assignee| assignee.id.into())),
            Self::Project(project, how) => {
                patch.project = Some(project.map(|project| project.id.into()));
                (patch.with_descendants, patch.make_public) = (how.with_descendants, how.make_public);
            }
            Self::Labels(labels) => {
                patch.remove_labels = before.labels.iter().filter(|label| !labels.contains(label)).cloned().collect();
                patch.add_labels = labels.into_iter().filter(|label| !before.labels.contains(label)).collect();
            }
            Self::DueDate(date) => patch.due_date = Some(date),
            Self::StartDate(date) => patch.start_date = Some(date),
            Self::Dates(Dates { start, due }) => (patch.start_date, patch.due_date) = (Some(start), Some(due)),
            Self::Estimate(estimate) => patch.estimate = Some(estimate),
            Self::Iteration(iteration) => patch.iteration = Some(iteration.map(|iteration| iteration.id.into())),
            Self::Parent(parent) => patch.parent = Some(parent.map(Into::into)),
        }
        EditTicket { ticket, patch }.into()
    }

    /// Says that it was made to `subject`, which is a key or a number of tickets.
    pub(super) fn report(&self, subject: &str) -> String {
        match (self, self.words()) {
            // Each ticket keeps its other labels, so there is no one value to give.
            (Self::Labels(_), _) => format!("Changed the labels of {subject}."),
            (_, (field, Some(value))) => format!("Set the {field} of {subject} to {value}."),
            (_, (field, None)) => format!("Removed the {field} of {subject}."),
        }
    }

    /// The reason for a refusal. For a conflict, it gives both values.
    pub(super) fn explain(&self, failure: &Failure) -> String {
        let Some(current) = failure
            .0
            .current
            .as_deref()
            .and_then(|it| serde_json::from_slice::<Ticket>(it.to_string().as_bytes()).ok())
        else {
            return failure.to_string();
        };
        let ((field, theirs), (_, yours)) = (self.back_to(&current.row()).words(), self.words());
        let (key, theirs, yours) = (&current.key, theirs.as_deref(), yours.as_deref());
        let (theirs, yours) = (theirs.unwrap_or("none"), yours.unwrap_or("none"));
        format!("Someone else changed the {field} of {key} to “{theirs}”, so your change to “{yours}” was not saved.")
    }

    /// The property's name, and its value if it has one.
    pub(super) fn words(&self) -> (String, Option<String>) {
        let (field, value) = match self {
            Self::Status(status) => (Field::Status, Some(status.label().to_owned())),
            Self::Priority(Priority::None) => (Field::Priority, None),
            Self::Priority(priority) => (Field::Priority, Some(priority.label().to_owned())),
            Self::Assignee(assignee) => (Field::Assignee, assignee.as_ref().map(|assignee| assignee.name.clone())),
            Self::Project(project, _) => (Field::Project, project.as_ref().map(|project| project.name.clone())),
            Self::Labels(labels) => (Field::Labels, Some(labels.join(", ")).filter(|labels| !labels.is_empty())),
            Self::DueDate(date) => (Field::DueDate, date.map(day)),
            Self::StartDate(date) => (Field::StartDate, date.map(day)),
            Self::Dates(dates) => return ("dates".into(), days(*dates)),
            Self::Estimate(estimate) => (Field::Estimate, estimate.map(points)),
            Self::Iteration(iteration) => {
                (Field::Iteration, iteration.as_ref().map(|iteration| iteration.name.clone()))
            }
            Self::Parent(parent) => (Field::Parent, parent.clone()),
        };
        (field.label(), value)
    }
}
