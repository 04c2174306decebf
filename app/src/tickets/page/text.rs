//! The title and the description, edited in place. A conflict keeps what was typed and shows both texts.

use baton_domain::tickets::{EditTicket, Ticket, TicketPatch};
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html;
use leptos::prelude::*;

use crate::markdown::{Html, Prose};
use crate::ui::{ClientForm, Fields, Icon, Submit, until_hydrated};
use crate::workspace::{may_contribute, use_workspace};

#[derive(Clone, Copy, PartialEq)]
enum Text {
    Title,
    Description,
}

impl Text {
    fn label(self) -> &'static str {
        match self {
            Self::Title => "Title",
            Self::Description => "Description",
        }
    }

    fn of(self, ticket: &Ticket) -> String {
        match self {
            Self::Title => ticket.title.clone(),
            Self::Description => ticket.description.clone(),
        }
    }

    fn patch(self, text: String, seen: i64) -> TicketPatch {
        let patch = TicketPatch { expected_version: Some(seen), ..TicketPatch::default() };
        match self {
            Self::Title => TicketPatch { title: Some(text), ..patch },
            Self::Description => TicketPatch { description: Some(text), ..patch },
        }
    }
}

#[derive(Clone)]
struct Conflict {
    theirs: String,
    yours: String,
}

#[component]
pub fn TicketTitle(ticket: Memo<Ticket>) -> impl IntoView {
    view! { <Editable ticket text=Text::Title><h1 class="title">{move || ticket.read().title.clone()}</h1></Editable> }
}

#[component]
pub fn Description(ticket: Memo<Ticket>, html: Memo<Html>) -> impl IntoView {
    let blank = if may_contribute() { "Add a description…" } else { "No description." };
    view! {
        <Editable ticket text=Text::Description>
            <p class="prose muted" hidden=move || !ticket.read().description.trim().is_empty()>{blank}</p>
            <Prose html />
        </Editable>
    }
}

#[component]
fn Editable(ticket: Memo<Ticket>, text: Text, children: Children) -> impl IntoView {
    if !may_contribute() {
        return view! { <div>{children()}</div> }.into_any();
    }
    let editing = RwSignal::new(false);
    let button = NodeRef::<html::Button>::new();
    let refocus = move |editing: &bool, _: Option<&bool>, _| {
        if let Some(button) = button.get_untracked().filter(|_| !editing) {
            request_animation_frame(move || _ = button.focus());
        }
    };
    Effect::watch(move || editing.get(), refocus, false);
    // A click that follows a link or ends a selection is not a wish to edit.
    let edit_on_click = move |event: MouseEvent| {
        let on_link = matches!(event_target::<web_sys::Element>(&event).closest("a"), Ok(Some(_)));
        let selecting = matches!(window().get_selection(), Ok(Some(selection)) if !selection.is_collapsed());
        editing.set(!on_link && !selecting);
    };
    let label = format!("Edit {}", text.label().to_lowercase());
    view! {
        <div class="editable" hidden=editing>
            <div on:click=edit_on_click>{children()}</div>
            <button
                type="button"
                class="icon-button"
                aria-label=label
                disabled=until_hydrated()
                node_ref=button
                on:click=move |_| editing.set(true)
            >
                {Icon::Edit.view()}
            </button>
        </div>
        <Show when=move || editing.get()><TextForm ticket=ticket.get_untracked() text editing /></Show>
    }
    .into_any()
}

/// `ticket` is the ticket as it was when the editing began, whatever has arrived since.
#[component]
fn TextForm(ticket: Ticket, text: Text, editing: RwSignal<bool>) -> impl IntoView {
    let (workspace, id) = (use_workspace(), ticket.id);
    let (original, seen) = (StoredValue::new(text.of(&ticket)), StoredValue::new(ticket.version));
    let conflict = RwSignal::new(None::<Conflict>);
    let area = NodeRef::<html::Textarea>::new();
    Effect::new(move || {
        if let Some(area) = area.get() {
            _ = area.focus();
        }
    });

    let save = move |fields: Fields| {
        let yours = fields.text("text");
        let saved = workspace.run(EditTicket { ticket: id.into(), patch: text.patch(yours.clone(), seen.get_value()) });
        async move {
            match saved.await {
                Ok(_) => _ = editing.try_set(false),
                Err(failure) => {
                    let current = failure.0.current.as_deref().ok_or_else(|| failure.clone())?;
                    seen.try_set_value(current.version);
                    conflict.try_set(Some(Conflict { theirs: text.of(current), yours }));
                }
            }
            Ok(())
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        let Some(area) = area.get().filter(|_| !event.is_composing()) else { return };
        match event.key().as_str() {
            "Escape" if text == Text::Title || area.value() == *original.read_value() => editing.set(false),
            "Enter" if text == Text::Title => {
                event.prevent_default();
                area.form().map(|form| form.request_submit());
            }
            _ => {}
        }
    };
    let in_conflict = move || conflict.read().is_some();

    view! {
        <ClientForm class="editor" label="Edit text" keep=true submit=save>
            {move || conflict.get().map(|conflict| conflict_view(text, conflict))}
            <textarea
                class="input"
                class:title={text == Text::Title}
                name="text"
                aria-label=text.label()
                rows="1"
                node_ref=area
                prop:value=original.get_value()
                on:keydown=on_keydown
            ></textarea>
            <div class="form-actions">
                <button type="button" class="button quiet" on:click=move |_| editing.set(false)>
                    {move || if in_conflict() { "Keep theirs" } else { "Cancel" }}
                </button>
                <Submit>{move || if in_conflict() { "Save mine" } else { "Save" }}</Submit>
            </div>
        </ClientForm>
    }
}

fn conflict_view(text: Text, Conflict { theirs, yours }: Conflict) -> impl IntoView {
    let noun = text.label().to_lowercase();
    view! {
        <div class="notice warning stacked" role="alert">
            <p>
                <b>{format!("Someone else changed the {noun} while you were editing.")}</b>
                " Your text is still below: merge what you need, then save."
            </p>
            <div class="conflict-sides">
                <div role="group" aria-label="Their version">
                    <span class="meta">"Their version"</span> <pre>{theirs}</pre>
                </div>
                <div role="group" aria-label="Your version">
                    <span class="meta">"Your version"</span> <pre>{yours}</pre>
                </div>
            </div>
        </div>
    }
}
