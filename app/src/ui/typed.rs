//! What was typed in a form that the browser itself sent and the server refused, for the form to show again.
//!
//! Only the server has it. Hydration leaves attributes and inner HTML as they were served, so the client keeps it too.

/// The fields of the refused form, as an extension of the request for its page.
#[cfg(feature = "ssr")]
#[derive(Clone)]
pub struct RefusedForm(pub std::collections::HashMap<String, String>);

/// For an input's `value`, or to choose among a select's options. Never ask for a password.
#[cfg(feature = "ssr")]
pub fn typed(name: &str) -> Option<String> {
    let field = |request: &axum::http::request::Parts| request.extensions.get::<RefusedForm>()?.0.get(name).cloned();
    leptos::prelude::with_context(field).flatten()
}

#[cfg(not(feature = "ssr"))]
pub fn typed(_name: &str) -> Option<String> {
    None
}
