//! The title and the description, edited in place.

use baton_domain::Refusal;
use baton_domain::ids::TicketId;
use baton_domain::tickets::{EditTicket, Ticket, TicketPatch};
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html;
use leptos::prelude::*;

use crate::Failure;
use crate::markdown::Html;
use crate::ui::dom::composing;
use crate::ui::{ClientForm, Fields, Icon, When, effect, until_hydrated};
use crate::workspace::{may_edit, use_workspace};
use crate::writing::{Conflict, Draft, Rewrite, Subject, editor_actions, prose_with_tasks, refocus_after};

#[component]
pub fn TicketTitle(ticket: Memo<Ticket>) -> impl IntoView {
    // A title shows as soon as it is sent. Its form waits out of sight, in case of a refusal.
    let sent = RwSignal::new(None::<Sent>);
    let shown = move || {
        let (ticket, sent) = (ticket.read(), sent.get());
        sent.filter(|sent| ticket.version < sent.shown_until).map_or_else(|| ticket.title.clone(), |sent| sent.title)
    };
    let title = view! { <h1 class="title">{shown}</h1> }.into_any();
    if !may_edit() {
        return title;
    }
    let (editing, draft) = (RwSignal::new(false), Draft::at(&format!("title.{}", ticket.read_untracked().id)));
    effect(move || _ = draft.resume().map(|_| editing.set(true)));
    let typing = Memo::new(move |_| editing.get() && sent.read().as_ref().is_none_or(|sent| !sent.is_unanswered()));
    view! {
        {editable(title, "Edit title", typing.into(), Callback::new(move |()| editing.set(true)))}
        <When is=move || editing.get()>
            <div hidden=move || !typing.get()>
                <TitleForm ticket=ticket.get_untracked() draft editing sent />
            </div>
        </When>
    }
    .into_any()
}

#[derive(Clone)]
struct Sent {
    title: String,
    /// The version that holds it.
    shown_until: i64,
}

impl Sent {
    fn is_unanswered(&self) -> bool {
        self.shown_until == i64::MAX
    }
}

#[component]
pub fn Description(ticket: TicketId, html: Memo<Html>) -> impl IntoView {
    let subject = may_edit().then_some(Subject::Description(ticket));
    let blank = if subject.is_some() { "Add a description…" } else { "No description." };
    let text = view! {
        <p class="prose muted" hidden=move || !html.read().as_str().is_empty()>
            {blank}
        </p>
        {prose_with_tasks(html, subject)}
    };
    let Some(rewrite) = subject.map(Rewrite::new) else { return text.into_any() };
    let (editing, edit) = (Signal::derive(move || rewrite.is_open()), Callback::new(move |()| rewrite.open()));
    view! {
        {editable(text.into_any(), "Edit description", editing, edit)}
        {rewrite.view()}
    }
    .into_any()
}

fn editable(text: AnyView, label: &'static str, editing: Signal<bool>, edit: Callback<()>) -> AnyView {
    let button = refocus_after(editing);
    // A click that follows a link, ticks a task or ends a selection is not a wish to edit.
    let edit_on_click = move |event: MouseEvent| {
        let on_control = matches!(event_target::<web_sys::Element>(&event).closest("a, input, summary"), Ok(Some(_)));
        let selecting = matches!(window().get_selection(), Ok(Some(selection)) if !selection.is_collapsed());
        if !on_control && !selecting {
            edit.run(());
        }
    };
    view! {
        <div class="editable" hidden=editing>
            <div on:click=edit_on_click>{text}</div>
            <button
                type="button"
                class="icon-button"
                aria-label=label
                disabled=until_hydrated()
                node_ref=button
                on:click=move |_| edit.run(())
            >
                {Icon::Edit.view()}
            </button>
        </div>
    }
    .into_any()
}

/// `ticket` is the ticket as it was when the editing began, whatever has arrived since.
#[component]
fn TitleForm(ticket: Ticket, draft: Draft, editing: RwSignal<bool>, sent: RwSignal<Option<Sent>>) -> impl IntoView {
    let (workspace, id) = (use_workspace(), ticket.id);
    draft.begin_from(workspace.version_after(id, ticket.version));
    let kept = draft.resume();
    let (conflict, area, seen) =
        (RwSignal::new(None), NodeRef::<html::Textarea>::new(), StoredValue::new(draft.base()));
    if kept.is_none() {
        area.on_load(|area| _ = area.focus());
    }
    let close = move || {
        draft.discard();
        editing.set(false);
    };
    let save = move |fields: Fields| {
        let (yours, expected_version) = (fields.text("title"), Some(seen.get_value()));
        let patch = TicketPatch { title: Some(yours.clone()), expected_version, ..TicketPatch::default() };
        let (saved, slot) = (workspace.run(EditTicket { ticket: id.into(), patch }), draft.slot());
        sent.set(Some(Sent { title: yours, shown_until: i64::MAX }));
        async move {
            let saved = saved.await;
            sent.try_set(saved.as_ref().ok().map(|it| Sent { title: it.title.clone(), shown_until: it.version }));
            match saved {
                Ok(saved) => {
                    workspace.made_version(id, saved.version);
                    slot.clear();
                    editing.try_set(false);
                }
                Err(Failure(Refusal { current: Some(current), clashes, .. })) if !clashes.is_empty() => {
                    current["version"].as_i64().map(|version| seen.try_set_value(version));
                    conflict.try_set(clashes.first().map(Conflict::of));
                }
                Err(failure) => return Err(failure),
            }
            Ok(())
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        let Some(area) = area.get().filter(|_| !composing(&event)) else { return };
        match event.key().as_str() {
            "Escape" => close(),
            "Enter" => {
                event.prevent_default();
                area.form().map(|form| form.request_submit());
            }
            _ => {}
        }
    };
    view! {
        <ClientForm class="editor" label="Edit text" keep=true submit=save>
            {move || conflict.get().map(Conflict::view)}
            <textarea
                class="input title"
                name="title"
                aria-label="Title"
                rows="1"
                node_ref=area
                prop:value=kept.unwrap_or(ticket.fields.title)
                on:input=move |event| draft.keep(&event_target_value(&event))
                on:keydown=on_keydown
            ></textarea>
            {editor_actions(conflict, Callback::new(move |()| close()))}
        </ClientForm>
    }
}
