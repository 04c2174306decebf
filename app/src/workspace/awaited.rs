//! Content that waits for a read.

use leptos::prelude::*;
use leptos::tachys::reactive_graph::OwnedView;

/// Shows `placeholder` until `content` is there. The server waits, and sends the content alone.
pub fn awaited(
    placeholder: fn() -> AnyView,
    content: impl Future<Output = Option<AnyView>> + Send + 'static,
) -> AnyView {
    if cfg!(feature = "ssr") {
        // `Suspense` would build the content twice, first to look for more reads in it. It also takes an id, which the
        // client counts on.
        Owner::current_shared_context().map(|ids| ids.next_id());
        let owner = Owner::current().unwrap_or_default();
        return Suspend::new(async move { OwnedView::new_with_owner(content.await, owner) }).into_any();
    }
    let content = Suspend::new(content);
    view! { <Suspense fallback=placeholder>{content}</Suspense> }.into_any()
}

pub fn nothing() -> AnyView {
    ().into_any()
}
