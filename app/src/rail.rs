//! The parts that the lists in a page's rail share.

use leptos::prelude::*;

use crate::ui::{Choices, Icon, Picker, until_hydrated};
use crate::workspace::may_edit;

#[component]
pub fn Section(
    title: &'static str,
    /// The name of the button that adds to the list, and what it offers.
    add: (&'static str, Choices),
    #[prop(into)] empty: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let ((label, choices), editable) = (add, may_edit());
    let add = editable.then(|| {
        view! {
            <Picker class="icon-button push" label choices>
                {Icon::Plus.view()}
            </Picker>
        }
    });
    view! {
        <section aria-label=title hidden=move || !editable && empty.get()>
            <div class="section-heading">
                <h2>{title}</h2>
                {add}
            </div>
            {children()}
        </section>
    }
}

/// A heading over its items, if there are any.
pub fn group(title: &'static str, items: Vec<AnyView>) -> Option<AnyView> {
    (!items.is_empty()).then(|| {
        view! {
            <h3>{title}</h3>
            <ul aria-label=title>{items}</ul>
        }
        .into_any()
    })
}

pub fn item(content: AnyView, name: &str, remove: impl Fn() + Send + 'static) -> AnyView {
    let button = may_edit().then(|| {
        view! {
            <button
                type="button"
                class="icon-button"
                aria-label=format!("Remove {name}")
                disabled=until_hydrated()
                on:click=move |_| remove()
            >
                {Icon::Close.view()}
            </button>
        }
    });
    view! { <li class="rail-item">{content} {button}</li> }.into_any()
}
