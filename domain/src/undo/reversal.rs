//! Works out, from one ticket's events, what to put back and what someone has changed since.

use serde_json::Value;

use crate::audit::{ActorKind, Change, Event, EventKind, Field};

#[derive(Debug, Default)]
pub struct Reversal {
    /// Whether the ticket was created by the work that is being undone.
    pub created: bool,
    /// The last person to change it since that work first did.
    pub edited_by: Option<String>,
    strands: Vec<Strand>,
}

/// One field, link or collaborator that the work changed.
#[derive(Debug)]
pub struct Strand {
    /// From the value now to the one to put back.
    pub way_back: Change,
    /// Who has changed it since.
    pub overtaken_by: Option<String>,
}

impl Reversal {
    /// Takes the ticket's next event, which is either to be undone or someone else's.
    pub fn read(&mut self, event: Event, to_undo: bool) {
        self.created |= to_undo && event.kind == EventKind::TicketCreated;
        if !to_undo && event.actor.kind == ActorKind::Human {
            self.edited_by = Some(event.actor.name.clone());
        }
        let overtaken_by = (!to_undo).then_some(event.actor.name);
        for Change { field, before, after } in event.changes {
            let mut way_back = Change { field, before: after, after: before };
            let own = self.strands.iter().position(|strand| is_same_thing(&strand.way_back, &way_back));
            match own.map(|index| self.strands.remove(index)) {
                // Work on top of someone else's change goes back to that change, and no further.
                Some(strand) if to_undo && strand.overtaken_by.is_some() => {}
                Some(strand) => way_back.after = strand.way_back.after,
                None => {}
            }
            if !to_undo {
                let tied = self.strands.iter_mut().filter(|strand| go_together(strand.way_back.field, field));
                tied.for_each(|strand| strand.overtaken_by.clone_from(&overtaken_by));
            }
            if to_undo || own.is_some() {
                self.strands.push(Strand { way_back, overtaken_by: overtaken_by.clone() });
            }
        }
    }

    /// What differs now from what was there before, in the order in which to put it back.
    pub fn into_strands(mut self) -> Vec<Strand> {
        self.strands.retain(|strand| strand.way_back.before != strand.way_back.after);
        // Setting a status or an assignee resets the fields that go with it, and a link that was turned round must go
        // before the old one can come back.
        self.strands.sort_by_key(|strand| (strand.way_back.field, !strand.way_back.after.is_null()));
        self.strands
    }
}

fn is_same_thing(one: &Change, other: &Change) -> bool {
    fn name(change: &Change) -> [&Value; 2] {
        let value = if change.after.is_null() { &change.before } else { &change.after };
        match change.field {
            Field::Relation => [&value["kind"], &value["id"]],
            Field::Collaborator => [&value["principal_id"]; 2],
            _ => [&Value::Null; 2],
        }
    }
    one.field == other.field && name(one) == name(other)
}

fn go_together(one: Field, other: Field) -> bool {
    let families: [&[Field]; 2] =
        [&[Field::Status, Field::ErrorMessage], &[Field::Assignee, Field::ExternalAssignee, Field::Team]];
    families.iter().any(|family| family.contains(&one) && family.contains(&other))
}
