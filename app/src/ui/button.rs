//! A button that needs the client.

use leptos::prelude::*;

use super::until_hydrated;

pub fn action_button(class: &'static str, text: Signal<&'static str>, act: impl Fn() + Send + 'static) -> AnyView {
    fn button(class: &'static str, text: Signal<&'static str>, act: Box<dyn Fn() + Send>) -> AnyView {
        view! { <button type="button" class=class disabled=until_hydrated() on:click=move |_| act()>{move || text.get()}</button> }
            .into_any()
    }
    button(class, text, Box::new(act))
}
