//! An open picker: a modal dialog beside its button, holding a combobox.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, HtmlDialogElement, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use super::choices::{Choice, Choices, Listing, Outcome};
use crate::ui::Icon;

/// The height of a full panel, as `picker.css` limits it.
const TALLEST: f64 = 320.0;
const MARGIN: f64 = 8.0;

#[component]
pub fn Panel(beside: Element, closed: Callback<()>, choices: Choices) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let prompt = choices.prompt;
    let step = RwSignal::new(choices);
    Effect::new(move || {
        if let Some(dialog) = dialog.get() {
            _ = dialog.show_modal();
            place(&dialog, &beside);
        }
    });

    let close = move || {
        // Closing it before it is removed is what returns focus to the button.
        if let Some(dialog) = dialog.get_untracked() {
            dialog.close();
        }
        closed.run(());
    };
    let choose = Callback::new(move |outcome| match outcome {
        Outcome::Pick(pick) => {
            close();
            pick();
        }
        Outcome::Toggle(toggle) => toggle(),
        Outcome::Open(next) => step.set(next),
    });
    let close_on_backdrop = move |event: MouseEvent| {
        if event.target() == event.current_target() {
            close();
        }
    };

    view! {
        <dialog
            class="picker"
            aria-label=prompt
            node_ref=dialog
            on:cancel=move |_: web_sys::Event| close()
            on:click=close_on_backdrop
        >
            <For each=move || [step.get()] key=|choices| choices.prompt let:choices>
                <Combobox choices choose />
            </For>
        </dialog>
    }
}

#[component]
fn Combobox(choices: Choices, choose: Callback<Outcome>) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let (typed, set_typed) = signal(String::new());
    let listing = (choices.list)(typed);
    let offered = move || match listing.get() {
        Listing::Ready(offered) => offered,
        Listing::Pending | Listing::Failed(_) => Vec::new(),
    };
    let active = RwSignal::new(untrack(offered).iter().position(|choice| choice.selected).unwrap_or(0));
    Effect::new(move || {
        if let Some(input) = input.get() {
            _ = input.focus();
        }
    });

    let on_keydown = move |event: KeyboardEvent| {
        let offered = offered();
        let step = match event.key().as_str() {
            _ if event.is_composing() => return,
            "ArrowDown" => 1,
            "ArrowUp" => offered.len().saturating_sub(1),
            "Enter" => {
                event.prevent_default();
                return offered.get(active.get()).map_or((), |choice| choose.run(choice.outcome.clone()));
            }
            _ => return,
        };
        event.prevent_default();
        active.set((active.get() + step) % offered.len().max(1));
        reveal(active.get());
    };
    let option = move |(index, Choice { label, lead, selected, outcome }): (usize, Choice)| {
        view! {
            <li
                id=option_id(index)
                role="option"
                class="menu-item"
                class:active=move || active.get() == index
                aria-selected=selected.to_string()
                on:mousemove=move |_| active.set(index)
                on:mousedown=|event| event.prevent_default()
                on:click=move |_| choose.run(outcome.clone())
            >
                {lead.run()}
                <span class="truncate">{label}</span>
                {selected.then(|| view! { <span class="cluster push muted">{Icon::Check.view()}</span> })}
            </li>
        }
    };
    let remark = move || match listing.get() {
        Listing::Pending => Some("Searching…".to_owned()),
        Listing::Failed(reason) => Some(reason),
        Listing::Ready(offered) => offered.is_empty().then(|| "No matches".to_owned()),
    };

    view! {
        <div>
            <input
                role="combobox"
                aria-label=choices.prompt
                aria-expanded="true"
                aria-controls="picker-options"
                aria-activedescendant=move || (active.get() < offered().len()).then(|| option_id(active.get()))
                placeholder=format!("{}…", choices.prompt)
                autocomplete="off"
                node_ref=input
                on:input:target=move |event| {
                    set_typed.set(event.target().value());
                    active.set(0);
                }
                on:keydown=on_keydown
            />
            <ul id="picker-options" role="listbox" aria-label=choices.prompt>
                {move || offered().into_iter().enumerate().map(option).collect_view()}
            </ul>
            {move || remark().map(|remark| view! { <p role="status">{remark}</p> })}
        </div>
    }
}

fn option_id(index: usize) -> String {
    format!("picker-option-{index}")
}

fn reveal(index: usize) {
    if let Some(option) = document().get_element_by_id(&option_id(index)) {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        option.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

/// Puts the panel below its button, or above it for lack of room. It is held by the edges nearest the button, so it
/// stays in place as its content changes.
fn place(dialog: &HtmlDialogElement, button: &Element) {
    let Some(page) = document().document_element() else { return };
    let (width, height) = (f64::from(page.client_width()), f64::from(page.client_height()));
    let button = button.get_bounding_client_rect();
    let furthest = width - f64::from(dialog.offset_width()) - MARGIN;

    let across = if button.left() < width / 2.0 { ("left", button.left()) } else { ("right", width - button.right()) };
    let fits_below = button.bottom() + TALLEST < height || button.top() < height / 2.0;
    let down = if fits_below { ("top", button.bottom()) } else { ("bottom", height - button.top()) };
    for (edge, distance) in [(across.0, across.1.min(furthest)), (down.0, down.1 + MARGIN / 2.0)] {
        _ = HtmlElement::style(dialog).set_property(edge, &format!("{}px", distance as i32));
    }
}
