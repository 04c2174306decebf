//! The briefing that an agent is sent with an assignment.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Assignment, assignment_tools};
use crate::{
    audit::{ActorKind, EventKind},
    channels::TimelineEntry,
    handoffs::{Contract, Handoff},
    ids::{AssignmentId, ChannelId},
    members::PrincipalKind,
    tickets::{Fields, Ticket, TicketTag},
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

// In bytes of JSON. The description is sent twice, and the whole must stay under 100 KB with the tools and the ticket.
const TASK_BYTES: usize = 20_000;
const CONTEXT_BYTES: usize = 6_000;
const TEXT_BYTES: usize = 90_000;
const CUT: &str = "\n[Cut here for length. Baton has the whole text.]";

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
    pub fn new(
        assignment: &Assignment,
        ticket: Option<&Ticket>,
        handoff: Option<&Handoff>,
        context: &[TimelineEntry],
    ) -> Self {
        let contract = handoff.map(|handoff| abridge(&handoff.contract));
        let room = TEXT_BYTES.saturating_sub(serde_json::to_vec(&contract).map_or(0, |json| json.len()));
        let description = cut(&describe(assignment, ticket, handoff), room.saturating_sub(CONTEXT_BYTES) / 2);
        let mut room = room.saturating_sub(2 * json_width(&description));
        let mut messages = Vec::new();
        for mut message in context.iter().rev().map(ChatMessage::from) {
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
            ticket: ticket.map(Ticket::tag),
            handoff: contract,
        }
    }
}

/// Some clients show their model nothing else. The ticket's text comes last, where a cut does least harm.
fn describe(assignment: &Assignment, ticket: Option<&Ticket>, handoff: Option<&Handoff>) -> String {
    if ticket.is_none() && assignment.earlier_attempts.is_empty() {
        return assignment.description.clone();
    }
    let mut text = cut(&assignment.description, TASK_BYTES);
    if let Some(handoff) = handoff {
        text += &spell_out(handoff);
    }
    for attempt in &assignment.earlier_attempts {
        let _ = write!(text, "\n\n## Earlier attempt by {} ({})\n\n{}", attempt.agent, attempt.status, attempt.notes);
    }
    if let Some(Ticket { key, fields: Fields { title, status, priority, description, .. }, .. }) = ticket {
        // A handoff's ticket starts as a copy of the task.
        let description =
            description.strip_prefix(&assignment.description).filter(|_| handoff.is_some()).unwrap_or(description);
        let _ =
            write!(text, "\n\n## Ticket {key}: {title}\n\nStatus: {status}. Priority: {priority}.\n\n{description}");
    }
    text.trim_end().to_owned()
}

fn spell_out(Handoff { contract, sender, rejections, .. }: &Handoff) -> String {
    let Contract { task_id, deadline, priority, .. } = contract;
    let mut text = format!(
        "\n\n## Handoff {task_id} from {}\n\nDeadline: {deadline}. Priority: {priority}.\n\n\
         If you cannot take it on, decline it, or write a message with the line \"❌ Cannot accept {task_id}: your reason\". \
         Finish by completing the assignment with your result and how each criterion is met. Do not close the ticket: \
         your result is verified first.\n\n### Acceptance criteria\n\n{}",
        sender.name,
        contract.criteria_list()
    );
    for rejection in rejections {
        let _ =
            write!(text, "\n\n### {} rejected an earlier result\n\n{}", rejection.by, cut(&rejection.reason, 3_000));
    }
    for (heading, section) in [("Output format", &contract.output_format), ("Context", &contract.context)] {
        if let Some(section) = section {
            let _ = write!(text, "\n\n### {heading}\n\n{}", cut(section, 8_000));
        }
    }
    text
}

fn abridge(contract: &Contract) -> Contract {
    let short = |text: &String| cut(text, 2_000);
    let (context, output_format) = (contract.context.as_ref().map(short), contract.output_format.as_ref().map(short));
    Contract { task: short(&contract.task), context, output_format, ..contract.clone() }
}

fn char_width(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => c.len_utf8(),
    }
}

fn json_width(text: &str) -> usize {
    text.chars().map(char_width).sum()
}

/// The text, or as much as takes about `most` bytes of JSON and a remark that it was cut.
fn cut(text: &str, most: usize) -> String {
    let mut width = 0;
    let end = text.char_indices().find(|&(_, c)| {
        width += char_width(c);
        width > most
    });
    end.map_or_else(|| text.to_owned(), |(end, _)| format!("{}{CUT}", &text[..end]))
}
