//! The end of a list that grows: it asks for more as it comes into sight.

use js_sys::Array;
use leptos::html;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen]
extern "C" {
    type IntersectionObserver;
    #[wasm_bindgen(constructor)]
    fn new(callback: &Closure<dyn Fn(Array)>) -> IntersectionObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &IntersectionObserver, target: &Element);
    #[wasm_bindgen(method)]
    fn disconnect(this: &IntersectionObserver);

    type IntersectionObserverEntry;
    #[wasm_bindgen(method, getter, js_name = isIntersecting)]
    fn is_intersecting(this: &IntersectionObserverEntry) -> bool;
}

/// `more` is told how many items are `shown`. It is called again if they grow and the end is still in sight.
pub fn load_more(shown: Memo<usize>, more: impl Fn(usize) + Copy + 'static) -> AnyView {
    // A tall element stands in for a root margin, which would not reach into a column that scrolls by itself.
    let lookahead = NodeRef::<html::Span>::new();
    Effect::new(move || {
        let (Some(lookahead), shown) = (lookahead.get(), shown.get()) else { return };
        let callback = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
            if entries.iter().any(|entry| entry.unchecked_into::<IntersectionObserverEntry>().is_intersecting()) {
                more(shown);
            }
        });
        let observer = IntersectionObserver::new(&callback);
        observer.observe(&lookahead);
        let watch = SendWrapper::new((observer, callback));
        on_cleanup(move || watch.0.disconnect());
    });
    view! { <p class="load-more"><span node_ref=lookahead></span> "Loading more…"</p> }.into_any()
}
