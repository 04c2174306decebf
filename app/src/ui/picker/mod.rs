//! A button that opens a searchable list, for the mouse and the keyboard alike.

mod choices;
mod combobox;
mod panel;

pub use choices::{Choice, Choices, Listing, ranked};
use leptos::html;
use leptos::prelude::*;
pub use panel::Panel;

use super::{IN_BROWSER, nothing, until_hydrated};

#[component]
pub fn Picker(
    /// The button's accessible name, which includes the current value.
    #[prop(into)]
    label: Signal<String>,
    class: &'static str,
    choices: Choices,
    /// Shows the value alone, with no button.
    #[prop(optional)]
    read_only: bool,
    children: Children,
) -> impl IntoView {
    if read_only {
        return view! {
            <span class=class role="group" aria-label=label title=label>
                {children()}
            </span>
        }
        .into_any();
    }
    let button = NodeRef::<html::Button>::new();
    let open = RwSignal::new(false);
    let panel = move || {
        let beside: web_sys::Element = open.get().then(|| button.get_untracked())??.into();
        Some(view! { <Panel beside closed=Callback::new(move |()| open.set(false)) choices=choices.clone() /> })
    };
    view! {
        <button
            type="button"
            class=class
            aria-label=label
            title=label
            aria-haspopup="dialog"
            disabled=until_hydrated()
            node_ref=button
            on:click=move |_| open.set(true)
        >
            {children()}
        </button>
        {if IN_BROWSER { panel.into_any() } else { nothing() }}
    }
    .into_any()
}
