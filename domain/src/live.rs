//! What an event may have changed, so that an open page reads again only what shows that.

use serde::{Deserialize, Serialize};

use crate::audit::{ActorKind, Event, EventKind, Field};
use crate::ids::{AssignmentId, ChannelId};
use crate::members::Via;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topic {
    /// Every read, whatever it follows.
    Everything,
    /// Any event at all.
    Log,
    /// Labels, and how much is in the inbox.
    Frame,
    /// Which tickets a list has, and what their rows show.
    Rows,
    /// When tickets were last updated, where nothing else of their rows has changed.
    Ages,
    /// How far a tree of tickets has come, and what it has cost.
    Trees,
    /// Assignments, handoffs and pipelines' runs.
    Work,
    /// The ticket with this key, and its timeline.
    Ticket(String),
    Channel(ChannelId),
    Run(AssignmentId),
    /// Messages that were posted before.
    Edits,
}

impl Event {
    pub fn topics(&self) -> Vec<Topic> {
        use EventKind::*;
        use Topic::*;
        let place = self.ticket.clone().map(Ticket).or(self.channel_id.map(Channel));
        let changes = |field| self.change(field).is_some();
        let mut topics = match self.kind {
            PipelineStepCompleted => vec![Work],
            FileAttached => vec![],
            // It brings back links and sub-tickets that no page knows of.
            TicketRestored => return vec![Everything],
            // An undo also withdraws notices.
            _ if place.is_none() || self.via == Via::Undo => return vec![Everything],
            TicketCreated | TicketUpdated | TicketStatusChanged | TicketParentChanged | TicketUnassigned => {
                let is_in_a_tree = self.kind != TicketCreated || changes(Field::Parent);
                let is_progress =
                    is_in_a_tree && [Field::Status, Field::Parent, Field::Estimate].into_iter().any(changes);
                [
                    Some(Rows),
                    is_progress.then_some(Trees),
                    [Field::Labels, Field::Budget, Field::Status, Field::Description]
                        .into_iter()
                        .any(changes)
                        .then_some(Frame),
                ]
                .into_iter()
                .flatten()
                .collect()
            }
            TicketCompleted | TicketFailed | TicketCancelled | TicketDeleted => {
                vec![Rows, Trees, Frame]
            }
            TicketAssigned | CollaboratorChanged => vec![Rows, Frame],
            LinkAdded | LinkRemoved => vec![Rows, Frame],
            // A message tells followers and whom it mentions, and a person's settles a stopped loop.
            MessagePosted if self.ticket.is_some() => vec![Frame, Ages],
            MessagePosted | MessageEdited => {
                let mentions = self.after::<String>(Field::Content).is_none_or(|content| content.contains('@'));
                Vec::from_iter((mentions || self.actor.kind == ActorKind::Human).then_some(Frame))
            }
            AssignmentUpdated => vec![Work],
            UsageReported => vec![Work, Trees],
            ChecksChanged | CheckRun | BranchReported => vec![],
            // Whatever else happens in a channel may concern any of these.
            _ => vec![Rows, Trees, Work, Frame],
        };
        let parents = self.change(Field::Parent).into_iter().flat_map(|change| [&change.before, &change.after]);
        topics.extend(parents.filter_map(|key| Some(Ticket(key.as_str()?.to_owned()))));
        topics.extend(place.into_iter().chain([Log]));
        topics.extend(self.assignment_id.into_iter().flat_map(|run| [Work, Run(run)]));
        topics.extend((self.kind == MessageEdited).then_some(Edits));
        // Whatever a person does settles a stopped loop there, and a sync tells those whose edits it replaces.
        topics.extend(matches!(self.via, Via::Page | Via::Sync).then_some(Frame));
        topics
    }
}
