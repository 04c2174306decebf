//! What a file holds. Baton's own export is these types as JSON, so their fields are never renamed.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{ColumnMapping, Feeders, ImportPlanning, Note, PriorityMapping, Source};
use crate::{
    channels::MessageKind,
    collaborators::CollaboratorRole,
    ids::WorkspaceId,
    links::RelationKind,
    members::{Member, PrincipalKind, Role},
    projects::{Color, ProjectStatus},
    tickets::{Fields, Priority, Rank, Status, Ticket},
};

const NATIVE: &str = "baton:";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Import {
    /// The kind of file, as people call it.
    pub format: &'static str,
    /// The tracker, such as `beads`.
    pub provider: String,
    /// With an external key it identifies a ticket from one import to the next. The provider stands in for none.
    pub source: Option<Source>,
    /// Projects of which the file has more than a name.
    pub projects: Vec<ImportedProject>,
    pub planning: ImportPlanning,
    pub tickets: Vec<ImportedTicket>,
    /// Of a sheet.
    pub columns: Vec<ColumnMapping>,
    pub priorities: Vec<PriorityMapping>,
    pub feeders: Feeders,
    /// Rows that are not tickets.
    pub skipped: Vec<Note>,
    /// Parts of rows that were dropped or changed.
    pub warnings: Vec<Note>,
}

/// The provider of a Baton workspace's own export.
pub fn native_provider(workspace: WorkspaceId) -> String {
    format!("{NATIVE}{workspace}")
}

pub fn is_native(provider: &str) -> bool {
    provider.starts_with(NATIVE)
}

/// How Baton's own files name a member: a person by e-mail address, and an agent as `@name`.
pub fn name_in_files(member: &Member) -> String {
    match (&member.email, member.kind) {
        (Some(email), _) => email.clone(),
        (None, PrincipalKind::Agent) => format!("@{}", member.name),
        (None, PrincipalKind::Human) => member.name.clone(),
    }
}

impl Member {
    /// Whether their bare name in a file means them. An outsider's or an agent's does not.
    pub fn is_known_by_name(&self) -> bool {
        self.kind == PrincipalKind::Human && self.role != Role::Guest
    }
}

/// People are named as [`name_in_files`] says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedTicket {
    /// Its line or row in the file, from 1.
    #[serde(skip)]
    pub row: usize,
    #[serde(rename = "key")]
    pub external_key: String,
    /// The key that its row would have without the file's column of keys. A source may know it by that.
    #[serde(skip)]
    pub key_by_title: Option<String>,
    /// What else its tracker calls it: in another part of the same export, or after its title has changed.
    /// For a row without a key it stands for its place in the tree.
    #[serde(skip)]
    pub alias: Option<String>,
    /// Until then it is not ready work.
    #[serde(skip)]
    pub deferred_until: Option<Timestamp>,
    /// Its number in the workspace that exported it, which it keeps if that is free.
    pub number: Option<i64>,
    pub title: String,
    pub description: String,
    pub status: Status,
    pub raw_status: Option<String>,
    pub priority: Priority,
    pub labels: Vec<String>,
    pub due_date: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_date: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<u32>,
    /// An iteration's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iteration: Option<String>,
    /// Among the tickets of its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<Rank>,
    pub url: Option<String>,
    /// The tracker that the exporting workspace had it from.
    pub origin: Option<Origin>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub started_at: Option<Timestamp>,
    pub blocked_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    pub error_message: Option<String>,
    pub assignee: Option<String>,
    pub creator: Option<String>,
    /// A project's name.
    pub project: Option<String>,
    pub linked_prs: Vec<String>,
    pub budget_cents: Option<i64>,
    /// Its parent (`SubIssueOf`) and links. Of several parents the first that exists is kept.
    pub relations: Vec<ImportedRelation>,
    pub collaborators: Vec<ImportedCollaborator>,
    pub comments: Vec<ImportedComment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub provider: String,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportedRelation {
    pub kind: RelationKind,
    /// The other ticket's key in the file.
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImportedCollaborator {
    pub person: String,
    pub role: CollaboratorRole,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportedComment {
    /// Identifies it among its ticket's comments from one import to the next.
    #[serde(rename = "id")]
    pub external_id: String,
    pub author: Option<String>,
    pub content: String,
    /// Plain text, if absent.
    pub kind: Option<MessageKind>,
    pub created_at: Option<Timestamp>,
    pub edited_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedProject {
    #[serde(skip)]
    pub row: usize,
    pub name: String,
    pub description: String,
    pub color: Color,
    pub lead: Option<String>,
    pub target_date: Option<Date>,
    pub status: ProjectStatus,
    #[serde(default)]
    pub visibility: crate::projects::Visibility,
    pub created_at: Timestamp,
}

impl ImportedTicket {
    /// An open ticket with nothing but a key and a title.
    pub fn new(row: usize, external_key: String, title: String) -> Self {
        Self {
            row,
            external_key,
            key_by_title: None,
            alias: None,
            deferred_until: None,
            number: None,
            title,
            description: String::new(),
            status: Status::Open,
            raw_status: None,
            priority: Priority::None,
            labels: Vec::new(),
            due_date: None,
            start_date: None,
            estimate: None,
            iteration: None,
            rank: None,
            url: None,
            origin: None,
            created_at: None,
            updated_at: None,
            started_at: None,
            blocked_at: None,
            finished_at: None,
            error_message: None,
            assignee: None,
            creator: None,
            project: None,
            linked_prs: Vec::new(),
            budget_cents: None,
            relations: Vec::new(),
            collaborators: Vec::new(),
            comments: Vec::new(),
        }
    }

    pub fn note(&self, reason: &str) -> Note {
        Note::on(self.row, &self.external_key, reason)
    }

    /// Keeps unfinished work out of the ready work. Its tracker's status gets a name of its own, so that it maps apart.
    pub fn shelve(&mut self, why: &str, statuses: &BTreeMap<String, Status>) {
        if !self.mapped_status(statuses).unwrap_or(self.status).is_terminal() {
            self.status = Status::Backlog;
            self.raw_status =
                Some(self.raw_status.as_ref().map_or_else(|| why.to_owned(), |own| format!("{own} ({why})")));
        }
    }

    /// The key of its parent.
    pub fn parent(&self) -> Option<&str> {
        self.relations.iter().find(|it| it.kind == RelationKind::SubIssueOf).map(|it| it.target.as_str())
    }

    /// Copies the fields for which the file is the source.
    pub fn copy_to(&self, ticket: &mut Ticket, now: Timestamp) {
        let here = std::mem::take(&mut ticket.fields);
        ticket.fields = Fields {
            title: self.title.clone(),
            description: self.description.clone(),
            priority: self.priority,
            labels: self.labels.clone(),
            due_date: self.due_date,
            start_date: self.start_date,
            estimate: self.estimate,
            url: self.url.clone(),
            raw_status: self.raw_status.clone(),
            // Each is named, so that a new field cannot be forgotten.
            status: here.status,
            error_message: here.error_message,
            assignee: here.assignee,
            external_assignee: here.external_assignee,
            team: here.team,
            parent: here.parent,
            project: here.project,
            iteration: here.iteration,
            rank: here.rank,
            linked_prs: here.linked_prs,
            budget_cents: here.budget_cents,
            created_by: here.created_by,
        };
        ticket.started_at = ticket.started_at.or(self.started_at);
        if ticket.status != self.status {
            let since = self.blocked_at.or(self.finished_at).or(self.updated_at).unwrap_or(now);
            ticket.enter(self.status, self.error_message.as_deref(), since);
        }
    }
}
