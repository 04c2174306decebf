//! Small edits to a ticket, which show at once and are rolled back, with the reason, if the server refuses.

use std::collections::HashMap;

use baton_domain::audit::Field;
use baton_domain::ids::TicketId;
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

/// The workspace's edits that its reads do not show yet. Whatever shows a ticket lays these over it.
#[derive(Clone, Copy, Default)]
pub struct Edits(RwSignal<HashMap<TicketId, Ahead>>);

struct Ahead {
    ticket: TicketRow,
    unanswered: u32,
    /// The version that holds the answered edits.
    saved_as: i64,
}

pub fn use_edits() -> Edits {
    expect_context()
}

impl Edits {
    /// The ticket as the viewer should see it.
    pub fn over(self, saved: &TicketRow) -> TicketRow {
        let all = self.0.read();
        let ahead = all.get(&saved.id).filter(|ahead| ahead.unanswered > 0 || ahead.saved_as > saved.version);
        ahead.map_or(saved, |ahead| &ahead.ticket).clone()
    }

    fn apply(self, workspace: OpenWorkspace, saved: TicketRow, edit: Edit) {
        let (id, mut edited) = (saved.id, untrack(|| self.over(&saved)));
        edit.clone().show_on(&mut edited);
        self.0.update(|all| {
            let (unanswered, saved_as) = all.get(&id).map_or((0, 0), |ahead| (ahead.unanswered, ahead.saved_as));
            all.insert(id, Ahead { ticket: edited.clone(), unanswered: unanswered + 1, saved_as });
        });

        let sent = edit.clone();
        let version = move || self.0.try_read_untracked()?.get(&id).map(|ahead| ahead.ticket.version);
        let reply = workspace.run_in_turn(move || sent.command(id, version().unwrap_or(saved.version)));
        spawn_local(async move {
            match reply.await {
                Ok(Reply::EditTicket(ticket)) => self.answered(id, ticket.version),
                Ok(Reply::SetStatus(outcome)) => self.answered(id, outcome.ticket.version),
                Ok(_) => {}
                Err(failure) => {
                    self.0.try_update(|all| all.remove(&id));
                    workspace.toasts.failed(edit.explain(&edited, &failure));
                }
            }
        });
    }

    fn answered(self, id: TicketId, version: i64) {
        self.0.try_update(|all| {
            let Some(ahead) = all.get_mut(&id) else { return };
            ahead.unanswered = ahead.unanswered.saturating_sub(1);
            ahead.saved_as = version;
            // The next edit builds on this one, unless someone else's came between, which its author has yet to see.
            ahead.ticket.version += i64::from(ahead.ticket.version + 1 == version);
        });
    }
}

/// Edits one ticket, or several alike.
#[derive(Clone, Copy)]
pub struct Editor {
    saved: Signal<Vec<TicketRow>>,
    edits: Edits,
    workspace: OpenWorkspace,
}

impl Editor {
    pub fn new(saved: Signal<Vec<TicketRow>>) -> Self {
        Self { saved, edits: use_edits(), workspace: use_workspace() }
    }

    /// The tickets, with the edits that are under way.
    pub fn tickets(self) -> Vec<TicketRow> {
        self.saved.read().iter().map(|saved| self.edits.over(saved)).collect()
    }

    pub fn all(self, holds: impl Fn(&TicketRow) -> bool) -> bool {
        self.tickets().iter().all(holds)
    }

    pub fn apply(self, edit: Edit) {
        self.apply_each(|_| edit.clone());
    }

    /// Applies an edit that depends on what the ticket holds.
    pub fn apply_each(self, edit: impl Fn(&TicketRow) -> Edit) {
        for ticket in untrack(|| self.tickets()) {
            let edit = edit(&ticket);
            self.edits.apply(self.workspace, ticket, edit);
        }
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

    fn command(self, id: TicketId, seen_version: i64) -> Command {
        let (ticket, expected_version) = (id.into(), Some(seen_version));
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
