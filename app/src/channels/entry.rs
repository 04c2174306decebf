//! One item of a timeline: a message, a command, a result, a file or an event.

use std::collections::HashMap;

use baton_domain::audit::ActorKind;
use baton_domain::channels::MessageKind;
use baton_domain::ids::{AssignmentId, MessageId, PrincipalId};
use baton_domain::page::Page;
#[cfg(feature = "ssr")]
use baton_domain::{channels::TimelineEntry, members::Workspace, prose::Glossary};
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::Source;
use super::happening::Happening;
use crate::audit::actor_avatar;
use crate::markdown::Html;
use crate::ui::{Icon, Time, effect, until_hydrated};
use crate::workspace::{may_edit, use_frame, use_workspace};
use crate::writing::{Rewrite, Subject, prose_with_tasks, refocus_after};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Message(Said),
    Event(Box<Happening>),
}

/// A message, rendered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Said {
    id: MessageId,
    kind: MessageKind,
    author: String,
    author_kind: ActorKind,
    /// Of its text.
    digest: String,
    /// Empty if the page said that it holds this text already.
    html: Html,
    /// Who may edit it.
    editor: Option<PrincipalId>,
    edited: bool,
    assignment: Option<AssignmentId>,
    at: Timestamp,
}

/// The messages that a page shows, rendered, by digest. The server need not render them again.
#[derive(Clone, Default)]
pub struct Held(HashMap<String, Html>);

impl Held {
    pub fn of(page: &Page<Entry>) -> Self {
        let held = |entry: &Entry| {
            if let Entry::Message(said) = entry { Some((said.digest.clone(), said.html.clone())) } else { None }
        };
        Self(page.items.iter().filter_map(held).collect())
    }

    pub fn digests(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn fill_in(&self, page: &mut Page<Entry>) {
        for entry in &mut page.items {
            if let Entry::Message(said) = entry
                && let Some(html) = self.0.get(&said.digest)
            {
                said.html = html.clone();
            }
        }
    }
}

impl Entry {
    #[cfg(feature = "ssr")]
    pub fn texts(page: &Page<TimelineEntry>) -> Vec<&str> {
        page.items.iter().filter_map(TimelineEntry::text).collect()
    }

    /// An event that follows a command does not repeat the command's words.
    #[cfg(feature = "ssr")]
    pub fn page(
        page: Page<TimelineEntry>,
        source: Source,
        held: &[String],
        workspace: &Workspace,
        glossary: &Glossary,
    ) -> Page<Self> {
        use baton_domain::members::{PrincipalKind, SYSTEM_NAME};

        let mut command = None::<String>;
        page.map(|entry| match entry {
            TimelineEntry::Event(mut event) => {
                let command = command.take().unwrap_or_default();
                event.note.take_if(|note| command.contains(note.as_str()));
                Self::Event(Box::new(Happening::of(&event.outlined(), matches!(source, Source::Run(_)))))
            }
            TimelineEntry::Message(message) => {
                let digest = crate::markdown::digest(&message.content);
                let html = if held.contains(&digest) {
                    Html::default()
                } else {
                    Html::with_glossary(&message.content, workspace, glossary)
                };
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
                    digest,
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
            Self::Event(event) => Err(event.told.wording()),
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
                let link = link(event.run);
                event.view(link)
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
    let (anchor, item) = (format!("message-{id}"), NodeRef::<leptos::html::Li>::new());
    // The router scrolls to an address's anchor before the page has read what holds it.
    let is_target = RwSignal::new(false);
    effect(move || {
        if let Some(item) =
            item.get().filter(|item| location().hash().is_ok_and(|hash| hash.get(1..) == Some(&item.id())))
        {
            is_target.set(true);
            request_animation_frame(move || item.scroll_into_view());
        }
    });
    view! {
        <li class="comment" class:target=is_target id=anchor data-kind=kind.as_str() node_ref=item>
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
