//! The Markdown field. Until the client arrives it is a plain text area, which its form sends like any other.

use crate::ui::{effect, first_text, typed};
use leptos::ev::DragEvent;
use leptos::html;
use leptos::prelude::*;

use super::{Purpose, Writing};
use crate::markdown::Prose;
use crate::ui::dom::files_of;
use crate::ui::{Icon, Notice, until_hydrated};
use web_sys::DataTransfer;

/// `children` end the bar below the text.
#[component]
pub fn MarkdownField(
    writing: Writing,

    #[prop(optional)] focused: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let Writing { purpose, area, completion, preview, problem, .. } = writing;
    let [name, label, placeholder] = purpose.words();
    let start = typed(name).or_else(|| Some(writing.original.get_value()).filter(|text| !text.is_empty()));
    let previewing = move || preview.read().is_some();
    effect(move || writing.fill(focused));

    // Cells that are copied from a spreadsheet come as text and as a picture of it, and the text is what was meant.
    let take_files = move |event: &web_sys::Event, data: Option<DataTransfer>| {
        let data = data.filter(|data| !(has(data, "text/plain") && has(data, "text/html")));
        if data.is_some_and(|data| writing.attach(files_of(data.files()))) {
            event.prevent_default();
        }
    };
    let dragging = RwSignal::new(false);
    let on_dragover = move |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| has(&data, "Files")) {
            event.prevent_default();
            dragging.set(true);
        }
    };
    view! {
        <div
            class="writing"
            class:dragging=dragging
            on:keydown=move |event| writing.on_keydown(event)
            on:dragover=on_dragover
            on:dragleave=move |_| dragging.set(false)
            on:drop=move |event| {
                dragging.set(false);
                take_files(&event, event.data_transfer());
            }
        >
            <div class="writing-text">
                // Out of sight but not hidden, so that the browser can bring it back to say what is wrong with it.
                <textarea
                    class:visually-hidden=previewing
                    tabindex=move || previewing().then_some("-1")
                    name=name
                    aria-label=label
                    aria-autocomplete="list"
                    aria-activedescendant=move || completion.active_id()
                    placeholder=placeholder
                    required={purpose != Purpose::Description}

                    node_ref=area
                    inner_html=start.as_deref().map(first_text)
                    on:input=move |_| {
                        writing.changed();
                        completion.follow_caret();
                    }
                    on:paste=move |event| take_files(&event, event.clipboard_data())
                    on:click=move |_| completion.follow_caret()
                    on:focus=move |_| preview.set(None)
                    on:blur=move |_| completion.close()
                ></textarea>
                {completion.list()}
                {move || {
                    preview
                        .get()
                        .map(|html| {
                            view! {
                                <div class="preview" role="region" aria-label="Preview" tabindex="0">
                                    <Prose html />
                                </div>
                            }
                        })
                }}
            </div>
            {move || problem.get().map(|problem| view! { <Notice>{problem}</Notice> })}
            <div class="writing-bar">{tools(writing)} {children.map(|children| children())}</div>
        </div>
    }
    .into_any()
}

fn has(data: &DataTransfer, kind: &str) -> bool {
    data.types().includes(&kind.into(), 0)
}

fn tools(writing: Writing) -> AnyView {
    let picker = NodeRef::<html::Input>::new();
    let tab = move |label, is_preview: bool| {
        let on_click = move |_| match is_preview {
            true => writing.show_preview(),
            false => _ = writing.area.get().map(|area| area.focus()),
        };
        let pressed = move || (writing.preview.read().is_some() == is_preview).to_string();
        view! {
            <button type="button" class="button quiet" aria-pressed=pressed disabled=until_hydrated() on:click=on_click>
                {label}
            </button>
        }
    };
    let on_pick = move |_| {
        if let Some(picker) = picker.get() {
            writing.attach(files_of(picker.files()));
            picker.set_value("");
        }
    };
    view! {
        {tab("Write", false)}
        {tab("Preview", true)}
        <button
            type="button"
            class="icon-button"
            title="Attach files"
            disabled=until_hydrated()
            on:click=move |_| _ = picker.get().map(|picker| picker.click())
        >
            {Icon::Attach.view()}
        </button>
        <input type="file" multiple hidden node_ref=picker on:change=on_pick />
        <span class="meta truncate">{move || writing.hint()}</span>
    }
    .into_any()
}
