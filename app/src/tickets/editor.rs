//! Small edits to a ticket, which show at once and are rolled back, with the reason, if the server refuses.

use baton_domain::audit::Field;
use baton_domain::members::Principal;
use baton_domain::projects::ProjectTag;
use baton_domain::tickets::{EditTicket, Priority, SetStatus, Status, StatusChange, TicketPatch, TicketRow};
use baton_domain::{Command, Reply};
use jiff::civil::Date;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::Failure;
use crate::ui::day;
use crate::workspace::{OpenWorkspace, use_workspace};

#[derive(Clone)]
pub enum Edit {
    Status(Status),
    Priority(Priority),
    Assignee(Option<Principal>),
    Project(Option<ProjectTag>),
    Labels(Vec<String>),
    DueDate(Option<Date>),
    /// The parent's key.
    Parent(Option<String>),
}

#[derive(Clone, Copy)]
pub struct Editor {
    /// The ticket with the edits that are under way.
    pub ticket: RwSignal<TicketRow>,
    saved: Signal<TicketRow>,
    workspace: OpenWorkspace,
}

impl Editor {
    pub fn new(saved: Signal<TicketRow>) -> Self {
        let ticket = RwSignal::new(saved.get_untracked());
        Effect::watch(move || saved.get(), move |saved, _, _| ticket.set(saved.clone()), false);
        Self { ticket, saved, workspace: use_workspace() }
    }

    pub fn apply(self, edit: Edit) {
        let (seen, sent) = (self.ticket.get_untracked(), edit.clone());
        self.ticket.update(|ticket| edit.clone().show_on(ticket));
        let edited = self.ticket.get_untracked();
        let reply = self.workspace.run_in_turn(move || sent.command(&self.ticket.try_get_untracked().unwrap_or(seen)));
        spawn_local(async move {
            match reply.await {
                Ok(Reply::EditTicket(ticket)) => self.reach(ticket.version),
                Ok(Reply::SetStatus(outcome)) => self.reach(outcome.ticket.version),
                Ok(_) => {}
                Err(failure) => {
                    if let Some(saved) = self.saved.try_get_untracked() {
                        self.ticket.try_set(saved);
                    }
                    self.workspace.toasts.failed(edit.explain(&edited, &failure));
                }
            }
        });
    }

    /// Lets the next edit build on this one, unless someone else's came between, which its author has yet to see.
    fn reach(self, version: i64) {
        self.ticket.try_update(|ticket| ticket.version += i64::from(ticket.version + 1 == version));
    }
}

impl Edit {
    fn show_on(self, ticket: &mut TicketRow) {
        match self {
            Self::Status(status) => ticket.status = status,
            Self::Priority(priority) => ticket.priority = priority,
            Self::Assignee(assignee) => ticket.assignee = assignee,
            Self::Project(project) => ticket.project = project,
            Self::Labels(labels) => ticket.labels = labels,
            Self::DueDate(date) => ticket.due_date = date,
            Self::Parent(parent) => ticket.parent = parent,
        }
    }

    fn command(self, seen: &TicketRow) -> Command {
        let (ticket, expected_version) = (seen.id.into(), Some(seen.version));
        let mut patch = TicketPatch { expected_version, ..TicketPatch::default() };
        match self {
            Self::Status(status) => {
                return SetStatus { ticket, change: StatusChange::forced(status, expected_version) }.into();
            }
            Self::Priority(priority) => patch.priority = Some(priority),
            Self::Assignee(assignee) => patch.assignee = Some(assignee.map(|assignee| assignee.id.into())),
            Self::Project(project) => patch.project = Some(project.map(|project| project.id.into())),
            Self::Labels(labels) => patch.labels = Some(labels),
            Self::DueDate(date) => patch.due_date = Some(date),
            Self::Parent(parent) => patch.parent = Some(parent.map(Into::into)),
        }
        EditTicket { ticket, patch }.into()
    }

    /// The reason for a refusal. For a conflict, it gives both values.
    fn explain(&self, mine: &TicketRow, failure: &Failure) -> String {
        let Some(current) = &failure.0.current else { return failure.to_string() };
        let ((field, theirs), (_, yours)) = (self.value_on(&current.row()), self.value_on(mine));
        let (field, key) = (field.label(), &mine.key);
        format!("Someone else changed the {field} of {key} to “{theirs}”, so your change to “{yours}” was not saved.")
    }

    fn value_on(&self, ticket: &TicketRow) -> (Field, String) {
        let (field, value) = match self {
            Self::Status(_) => (Field::Status, Some(ticket.status.label().to_owned())),
            Self::Priority(_) => (Field::Priority, Some(ticket.priority.label().to_owned())),
            Self::Assignee(_) => (Field::Assignee, ticket.assignee.as_ref().map(|assignee| assignee.name.clone())),
            Self::Project(_) => (Field::Project, ticket.project.as_ref().map(|project| project.name.clone())),
            Self::Labels(_) => (Field::Labels, Some(ticket.labels.join(", ")).filter(|labels| !labels.is_empty())),
            Self::DueDate(_) => (Field::DueDate, ticket.due_date.map(day)),
            Self::Parent(_) => (Field::Parent, ticket.parent.clone()),
        };
        (field, value.unwrap_or_else(|| "none".to_owned()))
    }
}
