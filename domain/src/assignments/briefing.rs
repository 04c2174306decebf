//! The briefing that an agent is sent with an assignment.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::width::{cut, json_width};
use super::{Assignment, Background, assignment_tools};
use crate::{
    audit::{ActorKind, EventKind},
    channels::TimelineEntry,
    handoffs::Contract,
    ids::{AssignmentId, ChannelId},
    limits,
    members::PrincipalKind,
    tickets::{Ticket, TicketTag},
};

pub const CONTEXT_EVENTS: usize = 20;
/// The events, besides messages, that agents hear of.
pub const CONTEXT_KINDS: [EventKind; 7] = [
    EventKind::MessagePosted,
    EventKind::ArtifactPublished,
    EventKind::AssignmentCompleted,
    EventKind::AssignmentFailed,
    EventKind::AssignmentCancelled,
    EventKind::AssignmentTimedOut,
    EventKind::AssignmentEscalated,
];
/// The events whose note was said to an agent. A briefing has those of earlier runs among its messages.
pub const FOLLOW_UP_KINDS: [EventKind; 3] =
    [EventKind::FollowUpSent, EventKind::EscalationResolved, EventKind::ChangesRequested];

// In bytes of JSON. The description is sent twice, and the whole must stay under 100 KB with the tools and the ticket.
const CONTEXT_BYTES: usize = 6_000;
const TEXT_BYTES: usize = 90_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Briefing {
    pub assignment_id: AssignmentId,
    pub channel_id: ChannelId,
    /// The task, with everything else that applies spelled out.
    pub description: String,
    /// The channel's latest events, oldest first, and then the assignment itself.
    pub messages: Vec<ChatMessage>,
    pub tools: Vec<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<TicketTag>,
    /// The contract, with its long texts cut short. The description has more of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Contract>,
    /// The run that this one continues, for a follow-up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<AssignmentId>,
}

vocabulary! {
    pub enum ChatRole("role in a chat") {
        User = "user",
        Assistant = "assistant",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChatMessage {
    pub role: ChatRole,
    pub content: String,
    pub name: String,
}

impl From<&TimelineEntry> for ChatMessage {
    fn from(entry: &TimelineEntry) -> Self {
        let (by_agent, name, content) = match entry {
            TimelineEntry::Message(message) => {
                let by_agent = message.author.as_ref().is_some_and(|author| author.kind == PrincipalKind::Agent);
                (by_agent, &message.author_name, message.content.clone())
            }
            TimelineEntry::Event(event) => {
                (event.actor.kind == ActorKind::Agent, &event.actor.name, event.plain_text())
            }
        };
        Self { role: if by_agent { ChatRole::Assistant } else { ChatRole::User }, content, name: name.clone() }
    }
}

impl Briefing {
    /// `context` is the channel's latest entries, oldest first.
    pub fn new(assignment: &Assignment, background: &Background, context: &[TimelineEntry]) -> Self {
        let contract = background.handoff.as_ref().map(|handoff| abridge(&handoff.contract));
        let room = TEXT_BYTES.saturating_sub(serde_json::to_vec(&contract).map_or(0, |json| json.len()));
        let description = cut(&background.describe(assignment), room.saturating_sub(CONTEXT_BYTES) / 2);
        let mut room = room.saturating_sub(2 * json_width(&description));
        let mut messages = Vec::new();
        let is_this_runs = |entry: &TimelineEntry| {
            matches!(entry, TimelineEntry::Event(event) if FOLLOW_UP_KINDS.contains(&event.kind)
                && assignment.follow_ups.iter().any(|it| event.note == Some(limits::clipped(&it.text, limits::SUMMARY_CHARS))))
        };
        for mut message in context.iter().rev().filter(|entry| !is_this_runs(entry)).map(ChatMessage::from) {
            room = room.saturating_sub(json_width(&message.name) + 50);
            let width = json_width(&message.content);
            if width > room {
                message.content = format!("[Earlier messages were cut for length.]\n{}", cut(&message.content, room));
                messages.push(message);
                break;
            }
            room -= width;
            messages.push(message);
        }
        messages.reverse();
        let name = assignment.assigned_by.as_ref().map_or("Baton", |by| &by.name).to_owned();
        messages.push(ChatMessage { role: ChatRole::User, content: format!("Assignment: {description}"), name });
        Self {
            assignment_id: assignment.id,
            channel_id: assignment.channel_id,
            description,
            messages,
            tools: assignment_tools(),
            ticket: background.ticket.as_ref().map(Ticket::tag),
            handoff: contract,
            continues: assignment.continues,
        }
    }
}

fn abridge(contract: &Contract) -> Contract {
    let short = |text: &String| cut(text, 2_000);
    let (context, output_format) = (contract.context.as_ref().map(short), contract.output_format.as_ref().map(short));
    Contract { task: short(&contract.task), context, output_format, ..contract.clone() }
}
