//! Appends an event to the workspace's chain.

use baton_domain::{
    Refusal,
    assignments::{Assignment, AssignmentStatus},
    audit::{ChainHead, Change, Content, EventActor, EventKind, Field, Record},
    channels::{Artifact, ChannelTag},
    ids::{AssignmentId, ChannelId, ProjectId, TicketId},
    members::Principal,
    projects::Project,
    tickets::Ticket,
};

use crate::{Error, Result, command::Writer, store::Columns};

/// An event that has yet to be given its actor, time and place in the chain.
pub(crate) struct Entry {
    kind: EventKind,
    ticket_id: Option<TicketId>,
    project_id: Option<ProjectId>,
    channel_id: Option<ChannelId>,
    assignment_id: Option<AssignmentId>,
    content: Content,
}

impl Entry {
    pub fn new(kind: EventKind, subject: &str) -> Self {
        let content = Content { subject: subject.to_owned(), ..Content::default() };
        Self { kind, ticket_id: None, project_id: None, channel_id: None, assignment_id: None, content }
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

    pub fn in_channel(kind: EventKind, channel: &ChannelTag) -> Self {
        let mut entry = Self::new(kind, &channel.to_string());
        entry.ticket_id = channel.ticket_id;
        entry.channel_id = channel.ticket_id.is_none().then_some(channel.id);
        entry.content.ticket = channel.ticket_id.map(|_| channel.name.clone());
        entry
    }

    /// In a channel if there is one, and otherwise about `subject`.
    pub fn anywhere(kind: EventKind, channel: Option<&ChannelTag>, subject: &str) -> Self {
        channel.map_or_else(|| Self::new(kind, subject), |channel| Self::in_channel(kind, channel))
    }

    pub fn on_assignment(kind: EventKind, assignment: &Assignment) -> Self {
        let agent = Change::added(Field::Agent, assignment.chain.agents.last());
        Self::in_channel(kind, &assignment.channel).under(Some(assignment.id)).changes([agent])
    }

    /// `subject` is what it is about if it is in no channel.
    pub fn on_refused_work(channel: Option<&ChannelTag>, subject: &str, agent: Principal, why: &Refusal) -> Self {
        let facts = [Change::added(Field::Agent, agent), Change::added(Field::Code, why.code)];
        Self::anywhere(EventKind::DelegationRefused, channel, subject).changes(facts).note(Some(why.detail.clone()))
    }

    /// The assignment's step from `before` to its present status.
    pub fn on_step(before: AssignmentStatus, assignment: &Assignment) -> Self {
        let step = Change::between(Field::AssignmentStatus, &before, &assignment.status);
        Self::on_assignment(EventKind::of_assignment(assignment.status), assignment).changes(step)
    }

    /// Puts it in this assignment's run log. By default an agent's event goes to that of its current work.
    pub fn under(self, assignment_id: Option<AssignmentId>) -> Self {
        Self { assignment_id, ..self }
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

pub(crate) fn new_salt() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

impl Writer {
    /// Appends the event in the current actor's name, and returns its seq.
    pub async fn record(&mut self, mut entry: Entry) -> Result<i64> {
        if let (Some(ticket), true) = (entry.ticket_id, entry.content.ticket.as_ref() == Some(&entry.content.subject)) {
            // An event in a ticket's channel knows only the key, and is filed under the ticket's title and project.
            let query = sql!("SELECT title, project_id FROM @all_tickets WHERE id = ?", ticket);
            (entry.content.subject, entry.project_id) = self.db.one(query).await?;
        }
        self.record_all(vec![entry])
    }

    /// Appends events that know their subjects, and returns the last one's seq.
    pub fn record_all(&mut self, entries: Vec<Entry>) -> Result<i64> {
        let rows = entries.into_iter().map(|entry| self.seal(entry)).collect::<Result<_>>()?;
        self.db.insert_later("events", rows, "").map(|()| self.counters.head.seq)
    }

    /// Makes the event the head of the chain, and gives its row.
    fn seal(&mut self, entry: Entry) -> Result<Columns> {
        let channel = entry.channel_id.or(entry.ticket_id.map(Into::into));
        self.trace.note(entry.kind, entry.ticket_id, channel);
        let actor = EventActor::from(&self.actor);
        let content = Content { actor_name: actor.name, approved_by: self.trace.approved_by.clone(), ..entry.content };
        let record = Record {
            workspace_id: self.workspace,
            seq: self.counters.head.seq + 1,
            at: self.now,
            kind: entry.kind.to_string(),
            actor_kind: actor.kind.to_string(),
            actor_id: actor.id,
            via: self.actor.via.to_string(),
            assignment_id: entry.assignment_id.or(self.trace.assignment_for(channel)),
            ticket_id: entry.ticket_id,
            project_id: entry.project_id,
            channel_id: entry.channel_id,
            content: serde_json::to_string(&content).map_err(Error::fault)?,
            salt: new_salt(),
            digest: String::new(),
            hash: String::new(),
        }
        .sealed(&self.counters.head.hash);
        self.trace.posted.extend(Artifact::ids_in(&record.content).map(|artifact| (artifact, record.seq)));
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
        self.counters.head = ChainHead { seq: record.seq, hash: record.hash };
        Ok(row)
    }
}
