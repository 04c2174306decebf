//! Markdown, which the server renders and sanitizes. The client only ever receives the result.

#[cfg(feature = "ssr")]
mod colours;
#[cfg(feature = "ssr")]
mod excerpt;
#[cfg(feature = "ssr")]
mod render;
#[cfg(feature = "ssr")]
mod stretches;
#[cfg(feature = "ssr")]
pub mod tasks;

#[cfg(feature = "ssr")]
pub use excerpt::excerpt;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// Markup that is safe to put in a page.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Html(String);

/// How each box of a task list begins. No text can hold it, since the sanitizer escapes `<` or `"` wherever they stand.
const TASK_BOX: &str = r#"<input type="checkbox" "#;
const TICKED: &str = r#"checked="" "#;

impl Html {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether each box of its task lists is ticked.
    pub fn ticks(&self) -> impl Iterator<Item = bool> {
        self.0.split(TASK_BOX).skip(1).map(|rest| rest.starts_with(TICKED))
    }

    pub fn is_same_but_for_ticks(&self, other: &Self) -> bool {
        self.without_ticks().eq(other.without_ticks())
    }

    fn without_ticks(&self) -> impl Iterator<Item = &str> {
        self.0.split(TASK_BOX).map(|rest| rest.strip_prefix(TICKED).unwrap_or(rest))
    }
}

/// A short name for a text, the same on every node of one release.
#[cfg(feature = "ssr")]
pub fn digest(text: impl std::hash::Hash) -> String {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(text))
}

#[component]
pub fn Prose(#[prop(into)] html: Signal<Html>) -> impl IntoView {
    view! { <div class="prose" inner_html=move || html.get().0></div> }
}
