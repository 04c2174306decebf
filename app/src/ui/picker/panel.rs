//! An open picker: a dialog beside its button, holding a combobox.
//!
//! It keeps focus and clicks to itself without being modal, for which a browser restyles the whole page three times.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, HtmlDialogElement, HtmlElement};

use super::choices::{Choices, Outcome};
use super::combobox::Combobox;
use crate::ui::{Each, dom, effect};

/// The height of a full panel, as `picker.css` limits it.
const TALLEST: f64 = 320.0;
const MARGIN: f64 = 8.0;

#[component]
pub fn Panel(
    /// Without this, the panel is in the middle of the window.
    #[prop(optional)]
    beside: Option<Element>,
    closed: Callback<()>,
    choices: Choices,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    let (prompt, class) = (choices.prompt, if beside.is_some() { "picker" } else { "picker centred" });
    let step = RwSignal::new(choices);
    effect(move || match (dialog.get(), &beside) {
        (Some(dialog), Some(button)) => {
            dialog.show();
            place(&dialog, button);
        }
        (Some(dialog), None) => _ = dialog.show_modal(),
        (None, _) => {}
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
    let on_keydown = move |event: KeyboardEvent| match event.key().as_str() {
        "Tab" => event.prevent_default(),
        "Escape" if !dom::composing(&event) => {
            event.prevent_default();
            close();
        }
        _ => {}
    };

    view! {
        <dialog
            class=class
            aria-label=prompt
            node_ref=dialog
            on:cancel=move |_: web_sys::Event| close()
            on:keydown=on_keydown
            on:click=close_on_backdrop
        >
            <Each each=move || [step.get()] key=|choices| choices.prompt let:choices>
                <Combobox choices choose />
            </Each>
        </dialog>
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
