//! A button that needs the client.

use leptos::prelude::*;

use super::{IN_BROWSER, until_hydrated};

pub fn action_button(class: &'static str, text: Signal<&'static str>, act: impl Fn() + Send + 'static) -> AnyView {
    button(class, text, if IN_BROWSER { Box::new(act) } else { Box::new(|| ()) })
}

/// Not generic, so that the client carries it once.
fn button(class: &'static str, text: Signal<&'static str>, act: Box<dyn Fn() + Send>) -> AnyView {
    let text = move || text.get();
    view! {
        <button type="button" class=class disabled=until_hydrated() on:click=move |_| act()>
            {text}
        </button>
    }
    .into_any()
}
