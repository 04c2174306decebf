//! Parts of a page that only the server can render, which keeps their code and their types out of the client.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// Safe to put in a page, since a view escapes the text in it.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Markup(String);

impl Markup {
    #[cfg(feature = "ssr")]
    pub fn of(view: AnyView) -> Self {
        Self(view.to_html())
    }

    pub fn view(self, class: &'static str) -> AnyView {
        view! { <div class=class inner_html=self.0></div> }.into_any()
    }
}

/// Shows it for as long as there is any.
pub fn live_markup(markup: Memo<Option<Markup>>, class: &'static str) -> AnyView {
    (move || markup.get().map(|markup| markup.view(class))).into_any()
}
