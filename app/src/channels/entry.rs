//! One item of a timeline: a message, a command, a result, a file or an event.

use baton_domain::audit::{Event, EventKind, Field, Phrase};
use baton_domain::channels::{Artifact, MessageKind};
use baton_domain::ids::{AssignmentId, MessageId};
use baton_domain::members::PrincipalKind;
#[cfg(feature = "ssr")]
use baton_domain::{channels::TimelineEntry, members::Workspace, page::Page};
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::audit::{Sentence, actor_avatar};
use crate::delegation::dollars;
use crate::markdown::{Html, Prose};
use crate::members::named_avatar;
use crate::ui::{Icon, Time};
use crate::workspace::use_workspace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Message(Said),
    Event(Box<Event>),
}

/// A message, rendered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    id: MessageId,
    kind: MessageKind,
    author: String,
    author_kind: PrincipalKind,
    html: Html,
    assignment: Option<AssignmentId>,
    at: Timestamp,
}

impl Entry {
    /// An event that follows a command does not repeat the command's words.
    #[cfg(feature = "ssr")]
    pub fn page(page: Page<TimelineEntry>, workspace: &Workspace) -> Page<Self> {
        let mut command = None::<String>;
        page.map(|entry| match entry {
            TimelineEntry::Event(mut event) => {
                let command = command.take().unwrap_or_default();
                event.note.take_if(|note| command.contains(note.as_str()));
                Self::Event(Box::new(event))
            }
            TimelineEntry::Message(message) => {
                let html = Html::from_markdown(&message.content, workspace);
                command = (message.kind == MessageKind::Command).then_some(message.content);
                Self::Message(Said {
                    id: message.id,
                    kind: message.kind,
                    author: message.author_name,
                    author_kind: message.author.map_or(PrincipalKind::Human, |author| author.kind),
                    html,
                    assignment: message.assignment_id,
                    at: message.created_at,
                })
            }
        })
    }

    /// A message's kind is part of it, because a text can turn out to be a result.
    pub(super) fn key(&self) -> Result<(MessageId, MessageKind), i64> {
        match self {
            Self::Message(said) => Ok((said.id, said.kind)),
            Self::Event(event) => Err(event.seq),
        }
    }

    pub(super) fn view(self, source: Source) -> AnyView {
        let link = |assignment: Option<AssignmentId>| {
            let url = use_workspace().run_log_url(assignment.filter(|&id| source != Source::Run(id))?);
            Some(view! { <a class="link run-link" href=url>"Run log"</a> }.into_any())
        };
        match self {
            Self::Message(said) => {
                let is_result = matches!(said.kind, MessageKind::Result | MessageKind::LateResult);
                let link = link(said.assignment.filter(|_| is_result));
                message(said, link)
            }
            Self::Event(event) => {
                let has_more = matches!(event.kind, EventKind::AssignmentCreated | EventKind::AssignmentUpdated);
                let link = link(event.assignment_id.filter(|_| has_more));
                happening(*event, link)
            }
        }
    }
}

fn message(Said { kind, author, author_kind, html, at, .. }: Said, link: Option<AnyView>) -> AnyView {
    let badge = |class, text| view! { <span class=class>{text}</span> };
    let mark = match kind {
        MessageKind::Text => None,
        MessageKind::Command => Some(badge("badge accent", "Command")),
        MessageKind::Result => Some(badge("badge accent", "Result")),
        MessageKind::LateResult => Some(badge("badge warning", "Late result")),
    };
    view! {
        <li class="comment" data-kind=kind.as_str()>
            <div class="cluster">
                {named_avatar(&author, author_kind)}
                <b class="truncate">{author}</b>
                {(author_kind == PrincipalKind::Agent).then(|| badge("badge", "Agent"))}
                {mark}
                <span class="meta"><Time at /></span>
                {link}
            </div>
            <Prose html />
        </li>
    }
    .into_any()
}

fn happening(event: Event, link: Option<AnyView>) -> AnyView {
    use EventKind::*;
    let (at, artifact) = (event.at, event.after::<Artifact>(Field::Artifact));
    let phrases = match event.kind {
        ArtifactPublished => vec![Phrase::Words("shared a file".into())],
        UsageReported => {
            let tokens = event.after::<i64>(Field::Tokens).map(|tokens| format!("{tokens} tokens"));
            let totals: Vec<_> = event.after(Field::CostCents).map(dollars).into_iter().chain(tokens).collect();
            vec![Phrase::Words("reported usage, which now comes to".into()), Phrase::Value(totals.join(" and "))]
        }
        _ => event.sentence_in_place(),
    };
    let class = match event.kind {
        kind if kind.is_refusal() => "change refusal",
        AssignmentEscalated | HandoffOverdue | HandoffDeadlineReached | ReceiptRejected => "change warning",
        AssignmentFailed | AssignmentTimedOut | HandoffFailed | BudgetStopped => "change error",
        _ => "change",
    };
    view! {
        <li class=class>
            {actor_avatar(&event.actor)}
            <Sentence event phrases>" · " <Time at /> {link} {artifact.map(download)}</Sentence>
        </li>
    }
    .into_any()
}

fn download(Artifact { id, filename, size_bytes, .. }: Artifact) -> AnyView {
    let size = match size_bytes {
        ..1_000 => format!("{size_bytes} B"),
        1_000..1_000_000 => format!("{} kB", size_bytes / 1_000),
        _ => format!("{:.1} MB", size_bytes as f64 / 1e6),
    };
    view! {
        <a class="artifact" href=use_workspace().url(&format!("artifacts/{id}")) rel="external" download="">
            {Icon::File.view()} <span class="truncate">{filename}</span> <span class="meta">{size}</span>
        </a>
    }
    .into_any()
}
