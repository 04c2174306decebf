//! One item of a timeline: a message, a command, a result, a file or an event.

use baton_domain::audit::{ActorKind, Event, EventKind, Field, Phrase};
use baton_domain::channels::{Artifact, MessageKind};
use baton_domain::ids::{AssignmentId, MessageId, PrincipalId};
use baton_domain::page::Page;
#[cfg(feature = "ssr")]
use baton_domain::{channels::TimelineEntry, members::Workspace};
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::audit::{Sentence, actor_avatar, changes, past_link, wording};
use crate::delegation::dollars;
use crate::markdown::Html;
use crate::ui::{Icon, Time, until_hydrated};
use crate::workspace::{may_edit, use_frame, use_workspace};
use crate::writing::{Rewrite, Subject, prose_with_tasks, refocus_after};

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
    author_kind: ActorKind,
    html: Html,
    /// Who may edit it.
    editor: Option<PrincipalId>,
    edited: bool,
    assignment: Option<AssignmentId>,
    at: Timestamp,
}

impl Entry {
    /// An event that follows a command does not repeat the command's words.
    #[cfg(feature = "ssr")]
    pub fn page(page: Page<TimelineEntry>, workspace: &Workspace) -> Page<Self> {
        use baton_domain::members::{PrincipalKind, SYSTEM_NAME};

        let mut command = None::<String>;
        page.map(|entry| match entry {
            TimelineEntry::Event(mut event) => {
                let command = command.take().unwrap_or_default();
                event.note.take_if(|note| command.contains(note.as_str()));
                Self::Event(Box::new(event.outlined()))
            }
            TimelineEntry::Message(message) => {
                let html = Html::from_markdown(&message.content, workspace);
                let editor = message.editor();
                command = (message.kind == MessageKind::Command).then_some(message.content);
                let author_kind = match message.author.map(|author| author.kind) {
                    Some(PrincipalKind::Agent) => ActorKind::Agent,
                    None if message.author_name == SYSTEM_NAME => ActorKind::System,
                    _ => ActorKind::Human,
                };
                Self::Message(Said {
                    id: message.id,
                    kind: message.kind,
                    author: message.author_name,
                    author_kind,
                    html,
                    editor,
                    edited: message.edited_at.is_some(),
                    assignment: message.assignment_id,
                    at: message.created_at,
                })
            }
        })
    }

    /// A message's kind is part of it, because a text can turn out to be a result.
    pub(super) fn key(&self) -> Result<(MessageId, MessageKind), (i64, String)> {
        match self {
            Self::Message(said) => Ok((said.id, said.kind)),
            Self::Event(event) => Err(wording(event)),
        }
    }

    /// A message follows its edits in `page`.
    pub(super) fn view(self, source: Source, page: Signal<Page<Self>>) -> AnyView {
        let link = |assignment: Option<AssignmentId>| {
            let url = use_workspace().run_log_url(assignment.filter(|&id| source != Source::Run(id))?);
            Some(
                view! {
                    <a class="link run-link" href=url>
                        "Run log"
                    </a>
                }
                .into_any(),
            )
        };
        match self {
            Self::Message(said) => {
                let is_result = matches!(said.kind, MessageKind::Result | MessageKind::LateResult);
                let link = link(said.assignment.filter(|_| is_result));
                message(said, link, page)
            }
            Self::Event(event) => {
                let has_more = matches!(event.kind, EventKind::AssignmentCreated | EventKind::AssignmentUpdated);
                let link = link(event.assignment_id.filter(|_| has_more));
                happening(*event, link)
            }
        }
    }
}

fn message(first: Said, link: Option<AnyView>, page: Signal<Page<Entry>>) -> AnyView {
    let Said { id, kind, author, author_kind, editor, at, .. } = first.clone();
    let said = Memo::new(move |before: Option<&Said>| {
        let page = page.read();
        let now = page.items.iter().find_map(|entry| match entry {
            Entry::Message(said) if said.id == id => Some(said),
            _ => None,
        });
        now.or(before).unwrap_or(&first).clone()
    });
    let is_mine = use_frame().read_untracked().me.as_ref().is_some_and(|me| Some(me.id) == editor);
    let subject = (is_mine && may_edit()).then_some(Subject::Message(id));
    let rewrite = subject.map(Rewrite::new);
    let editing = Signal::derive(move || rewrite.is_some_and(Rewrite::is_open));
    let edit_button = rewrite.map(|rewrite| {
        let button = refocus_after(editing);
        view! {
            <button
                type="button"
                class="icon-button push"
                title="Edit your text"
                hidden=editing
                disabled=until_hydrated()
                node_ref=button
                on:click=move |_| rewrite.open()
            >
                {Icon::Edit.view()}
            </button>
        }
    });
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
                {actor_avatar(&author, author_kind)} <b class="truncate">{author}</b>
                {(author_kind == ActorKind::Agent).then(|| badge("badge", "Agent"))} {mark} <span class="meta">
                    <Time at />
                    {move || said.read().edited.then_some(" · edited")}
                </span> {link} {crate::sync::sharing(id, subject.is_some())} {edit_button}
            </div>
            <div hidden=editing>{prose_with_tasks(Memo::new(move |_| said.read().html.clone()), subject)}</div>
            {rewrite.map(Rewrite::view)}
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
    let (past, (button, diff)) = (past_link(&event), changes(&event));
    view! {
        <li class=class>
            {actor_avatar(&event.actor.name, event.actor.kind)} <Sentence event phrases>
                " · "
                <Time at />
                {past}
                {button}
                {link}
                {artifact.map(download)}
            </Sentence> {diff}
        </li>
    }
    .into_any()
}

fn download(artifact: Artifact) -> AnyView {
    let delete = crate::tickets::delete_file_button(&artifact);
    let Artifact { id, filename, size_bytes, .. } = artifact;
    let size = match size_bytes {
        ..1_000 => format!("{size_bytes} B"),
        1_000..1_000_000 => format!("{} kB", size_bytes / 1_000),
        _ => format!("{}.{} MB", size_bytes / 1_000_000, size_bytes / 100_000 % 10),
    };
    view! {
        <a class="artifact" href=use_workspace().url(&format!("artifacts/{id}")) rel="external" download="">
            {Icon::File.view()}
            <span class="truncate">{filename}</span>
            <span class="meta">{size}</span>
        </a>
        {delete}
    }
    .into_any()
}
