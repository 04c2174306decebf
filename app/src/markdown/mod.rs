//! Markdown, which the server renders and sanitizes. The client only ever receives the result.

#[cfg(feature = "ssr")]
mod excerpt;
#[cfg(feature = "ssr")]
mod render;

#[cfg(feature = "ssr")]
pub use excerpt::excerpt;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// Markup that is safe to put in a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Html(String);

#[component]
pub fn Prose(#[prop(into)] html: Signal<Html>) -> impl IntoView {
    view! { <div class="prose" inner_html=move || html.get().0></div> }
}
