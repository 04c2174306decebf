//! What a Markdown field holds, and what it does with keys, its draft and its preview.

use baton_domain::channels::SLASH_COMMANDS;
use baton_domain::members::{Access, Role};
use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::attachments::without_lost_uploads;
use super::completion::Completion;
use super::{Draft, rest_of};
use crate::Failure;
use crate::markdown::Html;
use crate::ui::dom::composing;
use crate::workspace::{OpenWorkspace, use_workspace};

#[server(prefix = "/fn", endpoint = "preview", input = Json)]
async fn read_preview(slug: String, text: String) -> Result<Html, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let text = baton_domain::limits::prose("text", &text)?;
    let text = if text.trim().is_empty() { "*Nothing to preview.*".into() } else { text };
    let glossary = baton.glossary(&actor, None, &[&text]).await?;
    crate::host::aside(move || Html::with_glossary(&text, &actor.workspace, &glossary)).await
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It may be empty.
    Description,
    /// A new comment, which may be a command.
    Comment,
    /// The same in a channel, where Enter sends it.
    Chat,
    /// A comment's or a message's new text.
    Correction,
}

impl Purpose {
    pub(super) fn takes_commands(self, role: Role) -> bool {
        matches!(self, Self::Comment | Self::Chat) && role.allows(Access::Contributor)
    }

    /// The field's name in its form, its label and its placeholder.
    pub(super) fn words(self) -> [&'static str; 3] {
        match self {
            Self::Description => ["description", "Description", "Add a description…"],
            Self::Comment => ["content", "Comment", "Leave a comment…"],
            Self::Chat => ["content", "Message", "Write a message…"],
            Self::Correction => ["content", "New text", ""],
        }
    }
}

/// The state of a Markdown field, by which its form empties it once it has been sent.
#[derive(Clone, Copy)]
pub struct Writing {
    pub(super) purpose: Purpose,
    pub(super) draft: Draft,
    /// The text that is not worth a draft.
    pub(super) original: StoredValue<String>,
    pub(super) completion: Completion,
    pub(super) preview: RwSignal<Option<Html>>,
    pub(super) area: NodeRef<html::Textarea>,
    pub(super) uploads: StoredValue<i32>,
    /// The texts that are on their way or wait their turn, in the order in which they stand in the field.
    pub(super) entered: StoredValue<Vec<String>>,
    pub(super) problem: RwSignal<Option<String>>,
    pub(super) workspace: OpenWorkspace,
}

impl Writing {
    pub fn new(purpose: Purpose, draft: Draft) -> Self {
        let (area, original, preview, uploads, entered, problem) = Default::default();
        let completion = Completion::new(area, purpose);
        Self {
            purpose,
            draft,
            original,
            completion,
            preview,
            area,
            uploads,
            entered,
            problem,
            workspace: use_workspace(),
        }
    }

    /// Starts from a saved text, unless there is a draft.
    pub fn start_from(self, original: String) {
        self.original.set_value(original);
    }

    pub fn text(self) -> String {
        self.area.try_get_untracked().flatten().map(|area| area.value()).unwrap_or_default()
    }

    pub(super) fn is_untouched(self) -> bool {
        self.text() == *self.original.read_value()
    }

    /// Takes out a text that has been sent, and leaves what was typed meanwhile.
    pub(super) fn take_out(self, sent: &str) {
        if let Some(area) = self.area.try_get_untracked().flatten() {
            area.set_value(&rest_of(&area.value(), sent));
            self.problem.set(None);
            self.preview.set(None);
            self.completion.follow_caret();
            self.changed();
        }
    }

    /// Follows a change to the text.
    pub(super) fn changed(self) {
        if self.is_untouched() {
            self.draft.discard()
        } else {
            self.draft.keep(&self.text())
        }
        if self.preview.read_untracked().is_some() {
            self.show_preview();
        }
    }

    /// What was typed before the client arrived is newer than any draft.
    pub(super) fn fill(self, focused: bool) {
        let Some(area) = self.area.get() else { return };
        if area.value().is_empty() || self.is_untouched() {
            area.set_value(&self.draft.resume().map_or_else(|| self.original.get_value(), without_lost_uploads));
            self.draft.settle(self.workspace, move |sent| self.take_out(sent));
        } else {
            self.changed();
        }
        if focused {
            _ = area.focus();
        }
    }

    pub(super) fn show_preview(self) {
        let (slug, text) = (self.workspace.slug(), self.text());
        spawn_local(async move {
            let rendered = read_preview(slug, text.clone()).await;
            // The writer may have gone on, or sent it.
            if self.area.try_get_untracked().flatten().is_some_and(|area| area.value() == text) {
                self.problem.set(rendered.as_ref().err().map(Failure::to_string));
                self.preview.set(rendered.ok());
            }
        });
    }

    pub(super) fn on_keydown(self, event: KeyboardEvent) {
        let Some(area) = self.area.get_untracked().filter(|_| !composing(&event)) else { return };
        if self.completion.takes(&event) {
            return event.stop_propagation();
        }
        let is_in_text = event.target() == Some(area.clone().into());
        let chats = self.purpose == Purpose::Chat && is_in_text && !event.shift_key();
        if event.key() == "Enter" && (chats || event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            event.stop_propagation();
            if !self.entered.read_value().is_empty() {
                self.enter_next(&area);
            } else if let Some(form) = area.form() {
                _ = form.request_submit();
            }
        }
    }

    /// How to write the command that is being typed, or else what can be completed.
    pub(super) fn hint(self) -> String {
        if !self.completion.offers_commands() {
            return "Markdown, @ for names, # for tickets".to_owned();
        }
        let typed = self.completion.before_caret();
        match SLASH_COMMANDS.iter().find(|(word, ..)| typed.split_whitespace().next() == Some(word)) {
            Some((word, usage, purpose)) => format!("{purpose}: {word} {usage}"),
            None => "/ for commands, @ to mention, # for tickets".to_owned(),
        }
    }
}
