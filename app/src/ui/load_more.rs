//! The end of a list that grows: it asks for more as it comes into sight.

use js_sys::Array;
use leptos::html;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::{IntersectionObserver, IntersectionObserverEntry};

use super::effect;

/// `more` is told how many items are `shown`. It is called again if they grow and the end is still in sight.
pub fn load_more(shown: Memo<usize>, more: impl Fn(usize) + Copy + 'static) -> AnyView {
    // A tall element stands in for a root margin, which would not reach into a column that scrolls by itself.
    let lookahead = NodeRef::<html::Span>::new();
    effect(move || {
        let (Some(lookahead), shown) = (lookahead.get(), shown.get()) else { return };
        let callback = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
            if entries.iter().any(|entry| entry.unchecked_into::<IntersectionObserverEntry>().is_intersecting()) {
                more(shown);
            }
        });
        let Ok(observer) = IntersectionObserver::new(callback.as_ref().unchecked_ref()) else { return };
        observer.observe(&lookahead);
        let watch = SendWrapper::new((observer, callback));
        on_cleanup(move || watch.0.disconnect());
    });
    view! {
        <p class="load-more">
            <span node_ref=lookahead></span>
            "Loading more…"
        </p>
    }
    .into_any()
}
