//! Appends an event to the workspace's chain.

use baton_domain::{
    audit::{ChainHead, Change, Content, EventActor, EventKind, Record},
    ids::{ProjectId, TicketId},
    projects::Project,
    tickets::Ticket,
};

use crate::{Error, Result, transaction::Writer};

/// An event that has yet to be given its actor, time and place in the chain.
pub(crate) struct Entry {
    kind: EventKind,
    ticket_id: Option<TicketId>,
    project_id: Option<ProjectId>,
    content: Content,
}

impl Entry {
    pub fn new(kind: EventKind, subject: &str) -> Self {
        let content = Content { subject: subject.to_owned(), ..Content::default() };
        Self { kind, ticket_id: None, project_id: None, content }
    }

    pub fn on_ticket(kind: EventKind, ticket: &Ticket) -> Self {
        let mut entry = Self::new(kind, &ticket.title);
        entry.ticket_id = Some(ticket.id);
        entry.project_id = ticket.project.as_ref().map(|project| project.id);
        entry.content.ticket = Some(ticket.key.clone());
        entry
    }

    pub fn on_project(kind: EventKind, project: &Project) -> Self {
        Self { project_id: Some(project.id), ..Self::new(kind, &project.name) }
    }

    /// Files it under this project, if it has none of its own.
    pub fn or_project(mut self, project: Option<ProjectId>) -> Self {
        self.project_id = self.project_id.or(project);
        self
    }

    pub fn changes(mut self, changes: impl IntoIterator<Item = Change>) -> Self {
        self.content.changes.extend(changes);
        self
    }

    pub fn note(mut self, note: Option<String>) -> Self {
        self.content.note = note;
        self
    }

    pub fn forced(mut self, forced: bool) -> Self {
        self.content.forced = forced;
        self
    }
}

impl Writer {
    /// Appends the event in the current actor's name, and returns its seq.
    pub async fn record(&mut self, entry: Entry) -> Result<i64> {
        let actor = EventActor::from(&self.actor);
        let content = Content { actor_name: actor.name, ..entry.content };
        let record = Record {
            workspace_id: self.workspace,
            seq: self.counters.head.seq + 1,
            at: self.now,
            kind: entry.kind.to_string(),
            actor_kind: actor.kind.to_string(),
            actor_id: actor.id,
            via: self.actor.via.to_string(),
            assignment_id: None,
            ticket_id: entry.ticket_id,
            project_id: entry.project_id,
            channel_id: None,
            content: serde_json::to_string(&content).map_err(Error::fault)?,
            salt: hex::encode(rand::random::<[u8; 16]>()),
            digest: String::new(),
            hash: String::new(),
        }
        .sealed(&self.counters.head.hash);
        let row = columns! {
            workspace_id: record.workspace_id,
            seq: record.seq,
            at: record.at,
            kind: record.kind,
            actor_kind: record.actor_kind,
            actor_id: record.actor_id,
            via: record.via,
            assignment_id: record.assignment_id,
            ticket_id: record.ticket_id,
            project_id: record.project_id,
            channel_id: record.channel_id,
            content: record.content,
            salt: record.salt,
            digest: record.digest,
            hash: record.hash,
        };
        self.db.execute(row.insert_into("events")).await?;
        self.counters.head = ChainHead { seq: record.seq, hash: record.hash };
        Ok(record.seq)
    }
}
