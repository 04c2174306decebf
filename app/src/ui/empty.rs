//! What a page shows in place of content.

use leptos::prelude::*;

use super::Icon;

#[component]
pub fn Empty(
    icon: Icon,
    title: &'static str,
    #[prop(into)] text: String,
    /// The way forward, if there is one.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    view! { <div class="empty">{icon.view()} <h2>{title}</h2> <p>{text}</p> {children.map(|children| children())}</div> }
}

pub fn loading() -> AnyView {
    view! { <p class="loading">"Loading…"</p> }.into_any()
}
