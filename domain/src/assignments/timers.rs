//! Deadlines, which are rows and so outlast a restart.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// How long a dispatched ticket may lie with nobody on it before its responsible person is asked about it.
pub const UNATTENDED: SignedDuration = SignedDuration::from_hours(24);

vocabulary! {
    pub enum TimerKind("kind of timer") {
        /// An assignment's `deadline`.
        Assignment = "assignment",
        /// A ticket with neither an active assignment nor a place in an inbox.
        Ticket = "ticket",
        /// A channel's work that came back, and was dismissed.
        Returned = "returned",
        /// An upload that was announced and never published.
        Artifact = "artifact",
        /// An attachment that no text links to yet.
        Attachment = "attachment",
        /// A handoff's receiver is late to acknowledge. The subject is its ticket, as for the next.
        HandoffReminder = "handoff_reminder",
        HandoffDeadline = "handoff_deadline",
        /// A decision has been left for a day. The subject is its inbox item.
        Decision = "decision",
        /// A ticket's due date is near or past.
        DueDate = "due_date",
        /// A run has a step to start.
        PipelineStep = "pipeline_step",
        /// An iteration begins or has ended. The subject is the workspace, as for the next two.
        Iterations = "iterations",
        /// The labels were stored by a release that told their cases apart.
        Labels = "labels",
        /// The search index was made by a release with other tokens.
        Search = "search",
        /// A template's next ticket is to be made.
        Template = "template",
        /// No server ran for a while. It is due from when that began, and no assignment's deadline fires before it.
        Outage = "outage",
    }
}

/// Acts on a timer if it is still set and due, so firing one twice is harmless.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FireTimer {
    pub kind: TimerKind,
    pub subject: Uuid,
}
