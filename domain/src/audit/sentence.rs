//! Events as sentences: what the actor did, without the actor's name or the time.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Change, Event, EventKind, Field};
use crate::{
    coding::Consent,
    delegation::{Autonomy, dollars},
    limits::span,
    links::RelationKind,
    members::Via,
    schedule::Health,
    tickets::{Priority, Status},
};

/// A piece of a sentence. Pieces are joined with spaces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phrase {
    Words(String),
    /// A name or a value, to set apart.
    Value(String),
    Status(Status),
    /// A ticket's key, to link.
    Ticket(String),
}

impl Phrase {
    pub fn text(&self) -> &str {
        match self {
            Self::Words(text) | Self::Value(text) | Self::Ticket(text) => text,
            Self::Status(status) => status.label(),
        }
    }
}

fn words(text: impl Into<String>) -> Phrase {
    Phrase::Words(text.into())
}

fn ticket(key: String) -> Phrase {
    if key == crate::scope::HIDDEN_TICKET { Phrase::Words(key) } else { Phrase::Ticket(key) }
}

impl Event {
    /// For a list of everything: "moved ACME-1 from Open to Done".
    pub fn sentence(&self) -> Vec<Phrase> {
        let subject = self.ticket.clone().map_or_else(|| Phrase::Value(self.subject.clone()), Phrase::Ticket);
        self.sentence_about(subject)
    }

    /// For the timeline of the ticket or channel itself: "moved this from Open to Done".
    pub fn sentence_in_place(&self) -> Vec<Phrase> {
        let mut sentence = self.sentence_about(words("this"));
        // "in this" says nothing there.
        if sentence.ends_with(&[words("in"), words("this")]) {
            sentence.truncate(sentence.len() - 2);
        }
        sentence
    }

    /// The whole of it as plain text, with the actor and the note.
    pub fn plain_text(&self) -> String {
        let sentence = self.sentence();
        let said = sentence.iter().map(Phrase::text).collect::<Vec<_>>().join(" ");
        let note = self.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let approved = self.approved_by.as_ref().map(|by| format!(" (approved by {})", by.name)).unwrap_or_default();
        format!("{} {said}{approved}{note}", self.actor.name)
    }

    fn sentence_about(&self, it: Phrase) -> Vec<Phrase> {
        use EventKind::*;
        let before = |field| show(field, self.change(field).map_or(&Value::Null, |change| &change.before));
        let after = |field| show(field, self.change(field).map_or(&Value::Null, |change| &change.after));
        let (agent, handoff) = (|| after(Field::Agent), || after(Field::Handoff));
        let from_to = |verb, it, field| vec![words(verb), it, words("from"), before(field), words("to"), after(field)];
        let of_run = |verb, it| vec![words(format!("{verb} the pipeline")), after(Field::Pipeline), words("in"), it];
        match self.kind {
            TicketCreated if matches!(self.via, Via::Import | Via::Sync) => vec![words("imported"), it],
            TicketCreated => vec![words("created"), it],
            TicketAssigned if self.change(Field::Team).is_some_and(|team| !team.after.is_null()) => {
                vec![words("assigned"), it, words("to the team"), after(Field::Team)]
            }
            TicketAssigned => vec![words("assigned"), it, words("to"), after(Field::Assignee)],
            TicketUnassigned => vec![words("unassigned"), before(Field::Assignee), words("from"), it],
            TicketStatusChanged | TicketCompleted | TicketFailed | TicketCancelled => {
                from_to("moved", it, Field::Status)
            }
            TicketMoveIgnored => from_to("was not allowed to move", it, Field::Status),
            TicketDeleted => vec![words("moved"), it, words("to the trash")],
            TicketRestored => vec![words("restored"), it],
            LinkAdded | LinkRemoved => self.changes.iter().flat_map(|change| link(change, &it)).collect(),
            CollaboratorChanged => self.changes.iter().flat_map(|change| collaborator(change, &it)).collect(),
            MessagePosted => vec![words(if self.ticket.is_some() { "commented on" } else { "wrote in" }), it],
            MessageEdited => {
                vec![words(if self.ticket.is_some() { "edited a comment on" } else { "edited a message in" }), it]
            }
            TicketUpdated if self.changes.iter().all(|change| change.field == Field::Rank) => {
                vec![words("reordered"), it]
            }
            TicketUpdated | TicketParentChanged | ProjectUpdated | WorkspaceUpdated | AgentUpdated
            | IterationUpdated => edits(&self.changes, it),
            ProjectCreated => vec![words("created the project"), it],
            ProjectDeleted => vec![words("deleted the project"), it],
            ProjectMemberAdded => vec![words("added"), after(Field::Member), words("to the project"), it],
            ProjectMemberRemoved => vec![words("took"), before(Field::Member), words("out of the project"), it],
            ProjectUpdatePosted => vec![words("posted an update on"), it, words("as"), after(Field::Health)],
            ProjectUpdateDeleted => vec![words("deleted an update on"), it],
            IterationCreated => vec![words("created the iteration"), it],
            IterationClosed => vec![words("closed the iteration"), it],
            IterationDeleted => vec![words("deleted the iteration"), it],
            TemplateCreated => vec![words("created the template"), it],
            TemplateUpdated => vec![words("changed the template"), it],
            TemplateDeleted => vec![words("deleted the template"), it],
            LabelUpdated if self.change(Field::Name).is_some() => {
                vec![words("turned the label"), before(Field::Name), words("into"), it]
            }
            LabelUpdated => vec![words("changed the colour of the label"), it],
            LabelDeleted => vec![words("deleted the label"), it],
            ViewShared => vec![words("shared the view"), it],
            ViewUpdated if self.change(Field::Query).is_some() => vec![words("updated the view"), it],
            ViewUpdated => vec![words("renamed the view"), before(Field::Name), words("to"), it],
            ViewUnshared => vec![words("stopped sharing the view"), it],
            ViewDeleted => vec![words("deleted the view"), it],
            WorkspaceCreated => vec![words("created the workspace"), it],
            MemberJoined if self.actor.id.is_some() => vec![words("joined as"), after(Field::Role)],
            MemberJoined => vec![words("added"), it, words("as"), after(Field::Role)],
            MemberRenamed => from_to("changed", words("their name"), Field::Name),
            MemberRoleChanged => from_to("changed the role of", it, Field::Role),
            MemberRemoved => vec![words("removed"), it, words("from the workspace")],
            PasswordChanged => vec![words("changed the password of"), it],
            EmailChanged => vec![words("changed their e-mail address")],
            AgentCreated => vec![words("created the agent"), it],
            AgentPaused => vec![words("paused"), it],
            AgentResumed => vec![words("resumed"), it],
            AgentResting => vec![words("gave"), it, words("a rest")],
            AllAgentsPaused => vec![words("paused all agents")],
            AllAgentsResumed => vec![words("resumed all agents")],
            JoinTokenRotated => vec![words("made a new join token")],
            JoinRequested => vec![words("was asked to admit the agent"), it],
            JoinApproved => vec![words("admitted the agent"), it],
            JoinRejected => vec![words("turned away the agent"), it],
            JoinWithdrawn => vec![words("lost the waiting connection of"), it],
            ChannelCreated => vec![words("created"), it],
            ChannelUpdated => match self.after(Field::Archived) {
                Some(true) => vec![words("archived"), it],
                Some(false) => vec![words("reopened"), it],
                None => vec![words("renamed the channel"), before(Field::Name), words("to"), after(Field::Name)],
            },
            ListenerAdded => vec![words("added"), agent(), words("to"), it],
            ListenerRemoved => vec![words("took"), agent(), words("out of"), it],
            ArtifactPublished => vec![words("shared"), after(Field::Artifact), words("in"), it],
            FileAttached => vec![words("attached"), it],
            FileDeleted => vec![words("deleted the file"), before(Field::Artifact)],
            AssignmentCreated => vec![words("gave"), agent(), words("an assignment"), words("in"), it],
            AssignmentDispatched => vec![words("sent the assignment to"), agent()],
            AssignmentRequeued => vec![words("put the assignment back in the queue of"), agent()],
            AssignmentReleased => vec![words("ended the wait of"), agent(), words("in"), it],
            AssignmentDiverted => vec![words("passed the assignment to"), agent(), words("in"), it],
            AssignmentAccepted => vec![words("acknowledged its assignment"), words("in"), it],
            AssignmentUpdated => vec![words("reported progress"), words("in"), it],
            AssignmentCompleted => vec![words("completed its assignment"), words("in"), it],
            AssignmentFailed => vec![words("failed its assignment"), words("in"), it],
            AssignmentCancelled => vec![words("cancelled the assignment of"), agent(), words("in"), it],
            AssignmentTimedOut => vec![words("timed out the assignment of"), agent(), words("in"), it],
            AssignmentEscalated if agent().text() == self.actor.name => {
                vec![words("escalated its assignment"), words("in"), it]
            }
            AssignmentEscalated => vec![words("escalated the assignment of"), agent(), words("in"), it],
            AssignmentExtended => vec![words("gave"), agent(), words("more time"), words("in"), it],
            EscalationResolved => vec![words("resolved the escalation of"), agent(), words("in"), it],
            FollowUpSent => vec![words("sent"), agent(), words("a follow-up"), words("in"), it],
            FollowUpTaken => vec![words("took a follow-up"), words("in"), it],
            ChangesRequested => vec![words("requested changes to"), it],
            UsageReported => vec![words("reported usage"), words("in"), it],
            LateResultAccepted => vec![words("accepted the late result of"), agent(), words("in"), it],
            WorkGivenUp => vec![words("gave up the work that came back from"), agent(), words("in"), it],
            PermissionRequested => vec![words("asked for permission"), words("in"), it],
            PermissionAnswered => {
                let answer = self.after(Field::Answer).map_or("", Consent::label);
                vec![words("answered"), agent(), words("with"), Phrase::Value(answer.into()), words("in"), it]
            }
            CheckRun => vec![words("had its check run, and found it"), after(Field::Checks), words("in"), it],
            BranchReported => vec![words("left"), after(Field::Commit), words("on"), after(Field::Branch)],
            MergeApproved => vec![words("approved"), after(Field::Commit), words("for merging"), words("in"), it],
            MergeFailed => vec![words("could not merge"), after(Field::Branch), words("in"), it],
            BranchMerged => vec![words("merged"), after(Field::Commit), words("into"), after(Field::Branch)],
            PullRequestUpdated => vec![words("found"), after(Field::PullRequest), after(Field::State), words("in"), it],
            ChecksChanged => vec![words("found the checks of"), after(Field::PullRequest), after(Field::Checks)],
            PlanStarted => vec![words("started a plan for"), it],
            PlanUpdated => vec![words("changed the limits of the plan for"), it],
            PlanPaused => vec![words("paused the plan for"), it],
            PlanResumed => vec![words("resumed the plan for"), it],
            PlanStopped => vec![words("stopped the plan for"), it],
            PlanFinished => vec![words("finished the plan for"), it],
            DecisionRequested => vec![words("asked"), after(Field::Recipient), words("to look at"), it],
            DecisionDismissed => vec![words("dismissed a decision about"), it],
            DelegationRefused => vec![words("could not give"), agent(), words("work"), words("in"), it],
            AutonomyChanged => {
                vec![words("set the autonomy of"), agent(), words("to"), after(Field::Autonomy), words("in"), it]
            }
            ApprovalDecided => vec![after(Field::Approval), words("a change by"), agent()],
            BudgetStopped => vec![words("stopped the work under the budget of"), after(Field::Name)],
            HandoffSent => vec![words("sent"), agent(), words("the handoff"), handoff()],
            HandoffOverdue => vec![words("found"), agent(), words("late to acknowledge"), handoff()],
            HandoffDeadlineReached => vec![words("saw the deadline of"), handoff(), words("pass")],
            HandoffExtended => vec![words("moved the deadline of"), handoff(), words("to"), after(Field::Deadline)],
            HandoffFailed => vec![words("ended the handoff"), handoff(), words("as failed")],
            HandoffClosed => vec![words("closed the handoff"), handoff(), words("without a receipt")],
            ReceiptSubmitted => vec![words("submitted a receipt for"), handoff()],
            ReceiptVerified => vec![words("verified the receipt for"), handoff()],
            ReceiptRejected => vec![words("rejected the receipt for"), handoff()],
            InvitationCreated => vec![words("invited"), it, words("as"), after(Field::Role)],
            InvitationRevoked => vec![words("revoked the invitation for"), it],
            TokenCreated => vec![words("created the token"), after(Field::Name), words("for"), it],
            TokenRevoked => vec![words("revoked the token"), before(Field::Name), words("of"), it],
            ImportStarted => vec![words("began to import"), it],
            ConnectionCreated => vec![words("connected"), it],
            ConnectionUpdated => vec![words("changed the connection to"), it],
            ConnectionDeleted => vec![words("disconnected"), it],
            TicketPublished => vec![words("published"), it, words("to"), after(Field::Tracker)],
            TicketTied => vec![words("tied"), it, words("to"), after(Field::Tracker)],
            TicketPushed => vec![words("pushed"), it, words("to"), after(Field::Tracker)],
            TicketPushRefused => vec![words("could not push"), it, words("to"), after(Field::Tracker)],
            TicketGoneRemotely => vec![words("found"), it, words("gone from"), after(Field::Tracker)],
            CommentShared => vec![words("sent a comment on"), it, words("to"), after(Field::Tracker)],
            ContentRedacted => vec![words("redacted a text in"), it],
            TeamCreated => vec![words("created the team"), it],
            TeamUpdated => vec![words("changed the team"), it],
            TeamDeleted => vec![words("deleted the team"), it],
            PipelineCreated => vec![words("created the pipeline"), it],
            PipelineUpdated => vec![words("changed the pipeline"), it],
            PipelineDeleted => vec![words("deleted the pipeline"), it],
            PipelineRunStarted => of_run("started", it),
            PipelineStepCompleted => vec![words("completed step"), after(Field::Step), words("of the pipeline"), it],
            PipelineStepApproved => of_run("approved a step of", it),
            PipelineCalled => of_run("called a webhook for", it),
            PipelineRunCompleted => of_run("finished", it),
            PipelineRunFailed => of_run("could not finish", it),
            PipelineRunCancelled => of_run("stopped", it),
            PipelineRunRetried => of_run("retried", it),
            WebhookCreated => vec![words("created the webhook"), it],
            WebhookUpdated => vec![words("changed the webhook"), it],
            WebhookDeleted => vec![words("deleted the webhook"), it],
            WebhookDisabled => vec![words("turned off the webhook"), it],
            WebhookSecretRotated => vec![words("made a new secret for the webhook"), it],
            WebhookPinged => vec![words("sent a test to the webhook"), it],
            DeliveryResent => vec![words("sent a delivery again to"), it],
            ChangesUndone => vec![words("undid the work of"), it],
        }
    }
}

impl Change {
    /// The old value, as a sentence would give it.
    pub fn shown_before(&self) -> Phrase {
        show(self.field, &self.before)
    }

    /// The new value, as a sentence would give it.
    pub fn shown_after(&self) -> Phrase {
        show(self.field, &self.after)
    }

    /// As a step of an undo: "Change the priority from “High” back to “Low”".
    pub fn as_undoing(&self) -> String {
        let (label, is_removal) = (self.field.label(), self.after.is_null());
        let (from, to) = (show(self.field, &self.before), self.shown_after());
        let (verb, value) = if is_removal { ("Remove", &self.before) } else { ("Put back", &self.after) };
        match self.field {
            Field::Description => "Put back the description".into(),
            Field::Rank => "Put it back in its place in the order".into(),
            Field::Relation => {
                let kind = text(&value["kind"]).parse().map_or("Linked to", RelationKind::label);
                format!("{verb} the link “{kind} {}”", text(&value["key"]))
            }
            Field::Collaborator => format!("{verb} {} as {}", text(value), text(&value["role"])),
            _ if is_blank(&self.after) => format!("Clear the {label}, “{}”", from.text()),
            _ if is_blank(&self.before) => format!("Put back the {label}, “{}”", to.text()),
            _ => format!("Change the {label} from “{}” back to “{}”", from.text(), to.text()),
        }
    }
}

/// "changed the title of ACME-1 from a to b and set the due date to c".
fn edits(changes: &[Change], it: Phrase) -> Vec<Phrase> {
    let mut sentence = Vec::new();
    let mut owner = if it == words("this") { vec![] } else { vec![words("of"), it] };
    for Change { field, before, after } in changes {
        let (from, to) = (show(*field, before), show(*field, after));
        let (verb, values) = match () {
            () if *field == Field::Description => ("edited", vec![]),
            () if *field == Field::Rank => ("changed", vec![]),
            () if is_blank(after) => ("cleared", vec![words("which was"), from]),
            () if is_blank(before) => ("set", vec![words("to"), to]),
            () => ("changed", vec![words("from"), from, words("to"), to]),
        };
        let and = if sentence.is_empty() { "" } else { "and " };
        sentence.push(words(format!("{and}{verb} the {}", field.label())));
        sentence.append(&mut owner);
        sentence.extend(values);
    }
    sentence
}

fn link(change: &Change, it: &Phrase) -> [Phrase; 4] {
    let (verb, value) = if change.after.is_null() { ("unmarked", &change.before) } else { ("marked", &change.after) };
    let kind = text(&value["kind"]).parse().map_or("linked to", RelationKind::label);
    [words(verb), it.clone(), words(format!("as {}", kind.to_lowercase())), ticket(text(&value["key"]))]
}

fn collaborator(change: &Change, it: &Phrase) -> [Phrase; 4] {
    let removed = change.after.is_null();
    let (verb, value) = if removed { ("removed", &change.before) } else { ("added", &change.after) };
    let role = format!("as {} {}", text(&value["role"]), if removed { "from" } else { "on" });
    [words(verb), Phrase::Value(text(value)), words(role), it.clone()]
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn show(field: Field, value: &Value) -> Phrase {
    let text = text(value);
    match field {
        Field::Status => text.parse().map_or(Phrase::Value(text), Phrase::Status),
        Field::Priority => Phrase::Value(text.parse().map_or(text, |priority: Priority| priority.label().into())),
        Field::Parent => ticket(text),
        Field::Health => Phrase::Value(text.parse().map_or(text, |health: Health| health.label().into())),
        Field::Autonomy => Phrase::Value(text.parse().map_or(text, |level: Autonomy| level.label().into())),
        Field::Budget | Field::CostCents => Phrase::Value(value.as_i64().map_or(text, dollars)),
        Field::AckTimeout | Field::RunTimeout => Phrase::Value(text.parse().map_or(text, span)),
        _ => Phrase::Value(text),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => "nothing".into(),
        Value::Bool(is) => if *is { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => fields.get("name").or(fields.get("filename")).map(text).unwrap_or_default(),
        other => other.to_string(),
    }
}
