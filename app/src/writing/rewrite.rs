//! Editing a description or a message in its place. A conflict keeps what was typed and shows both texts.

use baton_domain::Code;
use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::subject::read_source;
use super::{Conflict, Draft, MarkdownField, Purpose, Subject, Writing, editor_actions};
use crate::ui::dom::composing;
use crate::ui::{ClientForm, effect, on_change};
use crate::workspace::{OpenWorkspace, use_workspace};

#[derive(Clone, PartialEq)]
enum Start {
    /// Someone asked to edit this text.
    Saved(String),
    /// The page was opened on an unfinished edit.
    Draft,
}

#[derive(Clone, Copy)]
pub struct Rewrite {
    subject: Subject,
    draft: Draft,
    start: RwSignal<Option<Start>>,
    workspace: OpenWorkspace,
}

impl Rewrite {
    pub fn new(subject: Subject) -> Self {
        let draft = Draft::at(&match subject {
            Subject::Description(ticket) => format!("description.{ticket}"),
            Subject::Message(message) => format!("message.{message}"),
        });
        let start = RwSignal::new(None);
        effect(move || {
            if draft.resume().is_some() {
                start.set(Some(Start::Draft));
            }
        });
        Self { subject, draft, start, workspace: use_workspace() }
    }

    pub fn is_open(self) -> bool {
        self.start.read().is_some()
    }

    pub fn open(self) {
        let source = read_source(self.workspace.slug(), self.subject);
        spawn_local(async move {
            match source.await {
                // Two quick clicks read it twice.
                Ok(_) if self.start.try_with_untracked(Option::is_none) != Some(true) => {}
                Ok((text, version)) => {
                    self.draft.begin_from(version);
                    self.start.set(Some(Start::Saved(text)));
                }
                Err(failure) => self.workspace.toasts.failed(failure),
            }
        });
    }

    fn close(self) {
        self.draft.discard();
        self.start.try_set(None);
    }

    /// The form, while it is open.
    pub fn view(self) -> AnyView {
        (move || self.start.get().map(|start| untrack(|| self.form(start)))).into_any()
    }

    fn form(self, start: Start) -> AnyView {
        let Self { subject, draft, workspace, .. } = self;
        let (purpose, noun) = match subject {
            Subject::Description(_) => (Purpose::Description, "description"),
            Subject::Message(_) => (Purpose::Correction, "text"),
        };
        let (writing, is_resumed) = (Writing::new(purpose, draft), start == Start::Draft);
        if let Start::Saved(text) = start {
            writing.start_from(text);
        }
        // The draft keeps its older version, so that after a reload the conflict is shown again.
        let (conflict, seen) = (RwSignal::new(None), StoredValue::new(None));
        let save = move |_| {
            let (slug, yours) = (workspace.slug(), writing.text());
            let command = subject.replace(yours.clone(), seen.get_value().unwrap_or(draft.base()));
            let (saved, slot) = (workspace.run_in_turn(move || command), draft.slot());
            async move {
                match saved.await {
                    // What was typed meanwhile stays, as an edit of the version just saved.
                    Ok(answer)
                        if self.start.try_with_untracked(Option::is_some) == Some(true) && writing.text() != yours =>
                    {
                        let version = answer.read::<serde_json::Value>()?["version"].as_i64();
                        version.inspect(|&version| draft.begin_from(version));
                        seen.try_set_value(version);
                        conflict.try_set(None);
                        writing.start_from(yours);
                        writing.changed();
                    }
                    Ok(_) => {
                        slot.clear();
                        self.close();
                    }
                    Err(failure) if failure.code() == Code::VersionConflict => {
                        let (theirs, version) = read_source(slug, subject).await?;
                        seen.try_set_value(Some(version));
                        conflict.try_set(Some(Conflict { noun: noun.to_owned(), theirs, yours }));
                    }
                    Err(failure) => return Err(failure),
                }
                Ok(())
            }
        };
        let on_keydown = move |event: KeyboardEvent| {
            if event.key() == "Escape" && !composing(&event) && writing.is_untouched() {
                self.close();
            }
        };
        view! {
            <ClientForm class="editor" label="Edit text" keep=true submit=save on:keydown=on_keydown>
                {is_resumed.then(|| view! { <p class="meta">"Your unsaved draft:"</p> })}
                {move || conflict.get().map(Conflict::view)}
                <MarkdownField writing focused=!is_resumed>
                    {editor_actions(conflict, Callback::new(move |()| self.close()))}
                </MarkdownField>
            </ClientForm>
        }
        .into_any()
    }
}

/// The button that opens an editor, which gets the focus back when the editor closes.
pub fn refocus_after(is_open: Signal<bool>) -> NodeRef<html::Button> {
    let button = NodeRef::<html::Button>::new();
    let refocus = move || {
        if let Some(button) = button.get_untracked().filter(|_| !is_open.get()) {
            request_animation_frame(move || _ = button.focus());
        }
    };
    on_change(move || is_open.get(), refocus);
    button
}
