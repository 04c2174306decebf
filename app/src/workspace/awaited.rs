//! Content that waits for a read.

use leptos::prelude::*;
use leptos::tachys::html::InertElement;

/// Shows `placeholder` until `content` is there. The server waits, and then writes the content in one go, so nothing
/// inside it may wait for another read.
pub fn awaited(
    placeholder: fn() -> AnyView,
    content: impl Future<Output = Option<AnyView>> + Send + 'static,
) -> AnyView {
    if cfg!(feature = "ssr") {
        // `Suspense` would build the content twice, first to look for more reads in it. It also takes an id, which the
        // client counts on.
        Owner::current_shared_context().map(|ids| ids.next_id());
        return Suspend::new(async move { content.await.map(|view| InertElement::new(view.to_html())) }).into_any();
    }
    let content = Suspend::new(content);
    view! { <Suspense fallback=placeholder>{content}</Suspense> }.into_any()
}

pub fn nothing() -> AnyView {
    ().into_any()
}
