//! Works out, from one ticket's events, what to put back and what someone has changed since.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    audit::{ActorKind, Change, Event, EventKind, Field, Replay},
    members::Via,
};

/// One change in the log: its event, and its place in that event's changes. An event with none has place 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub seq: i64,
    pub place: i64,
}

#[derive(Debug, Default)]
pub struct Reversal {
    /// How the work last brought the ticket into the workspace's lists or out of them, if that is not as it began.
    pub existence: Option<Existence>,
    /// Who last took the ticket up since the work first did, and how: "Ann has commented on it".
    pub taken_up: Option<String>,
    strands: Vec<Strand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    Created(Mark),
    Deleted(Mark),
    Restored(Mark),
}

/// One link, one role, or one family of fields that the work changed. It is put back whole or not at all.
#[derive(Debug)]
pub struct Strand {
    thing: (Field, [Value; 2]),
    /// From the values now to the ones to put back. Empty if the work left it as it was.
    pub way_back: Vec<Change>,
    /// The changes that this takes back, oldest first.
    pub marks: Vec<Mark>,
    /// Who has changed it since.
    pub overtaken_by: Option<String>,
}

impl Strand {
    pub const fn field(&self) -> Field {
        self.thing.0
    }
}

impl Reversal {
    /// The kinds of event to read: those that change a ticket, and those that show that someone relies on it.
    pub fn kinds() -> Vec<EventKind> {
        use EventKind::*;
        [Replay::KINDS, &[MessagePosted, AssignmentCreated, TicketPublished, TicketTied]].concat()
    }

    /// Takes the ticket's next event, which is either to be undone or someone else's.
    /// A change that was `undone` and the change that undid it cancel out, so neither counts.
    pub fn read(&mut self, event: Event, to_undo: bool, undone: &HashSet<Mark>) {
        let mark = |place| Mark { seq: event.seq, place };
        let is_spent = undone.contains(&mark(0));
        if is_spent && (event.via == Via::Undo || event.changes.is_empty()) {
            return;
        }
        let changes = if Replay::KINDS.contains(&event.kind) { event.changes.as_slice() } else { &[] };
        let live: Vec<_> = (0..).map(mark).zip(changes).filter(|(mark, _)| !undone.contains(mark)).collect();
        if live.is_empty() && !changes.is_empty() {
            return;
        }
        self.read_passage(&event, to_undo && !is_spent);
        if !to_undo && (event.actor.kind != ActorKind::System || matches!(event.via, Via::Sync | Via::Import)) {
            let deed = match event.kind {
                EventKind::MessagePosted => "commented on",
                EventKind::AssignmentCreated => "dispatched",
                EventKind::TicketCompleted => "completed",
                _ => "changed",
            };
            self.taken_up = Some(format!("{} has {deed} it", event.actor.name));
        }
        for (mark, change) in live {
            match to_undo {
                true => self.follow(mark, change),
                false => self.overtake(change, &event.actor.name),
            }
        }
    }

    fn read_passage(&mut self, event: &Event, to_undo: bool) {
        let mark = Mark { seq: event.seq, place: 0 };
        self.existence = match (event.kind, to_undo, self.existence) {
            (EventKind::TicketCreated, true, _) => Some(Existence::Created(mark)),
            (EventKind::TicketDeleted, true, None) => Some(Existence::Deleted(mark)),
            (EventKind::TicketRestored, true, None) => Some(Existence::Restored(mark)),
            (_, _, created @ Some(Existence::Created(_))) => created,
            (EventKind::TicketDeleted | EventKind::TicketRestored, _, _) => None,
            (_, _, existence) => existence,
        };
    }

    fn follow(&mut self, mark: Mark, change: &Change) {
        let thing = thing_of(change);
        let earlier = self.strands.iter().position(|strand| strand.thing == thing).map(|at| self.strands.remove(at));
        // Work on top of someone else's change goes back to that change, and no further.
        let fresh = || Strand { thing, way_back: Vec::new(), marks: Vec::new(), overtaken_by: None };
        let mut strand = earlier.filter(|strand| strand.overtaken_by.is_none()).unwrap_or_else(fresh);
        let Change { field, before, after } = change.clone();
        match strand.way_back.iter_mut().find(|step| step.field == field) {
            Some(step) => step.before = after,
            None => strand.way_back.push(Change { field, before: after, after: before }),
        }
        strand.marks.push(mark);
        self.strands.push(strand);
    }

    fn overtake(&mut self, change: &Change, name: &str) {
        let thing = thing_of(change);
        if let Some(strand) = self.strands.iter_mut().find(|strand| strand.thing == thing) {
            strand.overtaken_by = Some(name.to_owned());
        }
    }

    /// Whether the work changed nothing that is still to be undone.
    pub fn is_empty(&self) -> bool {
        self.existence.is_none() && self.strands.is_empty()
    }

    pub fn changes(&self, field: Field) -> bool {
        self.strands.iter().any(|strand| strand.field() == field)
    }

    /// In the order in which to put them back.
    pub fn into_strands(mut self) -> Vec<Strand> {
        for strand in &mut self.strands {
            strand.way_back.retain(|step| step.before != step.after);
        }
        // A link that was turned round must go before the old one can come back.
        self.strands.sort_by_key(|strand| (strand.field(), strand.way_back.iter().any(|step| !step.after.is_null())));
        self.strands
    }
}

/// What a change is to: its family of fields and, for a link or a role, which one.
fn thing_of(change: &Change) -> (Field, [Value; 2]) {
    let value = if change.after.is_null() { &change.before } else { &change.after };
    let name = match change.field {
        Field::Relation => [&value["kind"], &value["id"]],
        Field::Collaborator => [&value["principal_id"]; 2],
        _ => [&Value::Null; 2],
    };
    (change.field.family(), name.map(Value::clone))
}
