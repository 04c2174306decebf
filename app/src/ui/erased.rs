//! Leptos's effects and conditions for any closure, so that the client carries the code for each once.

use leptos::prelude::*;

use super::IN_BROWSER;

/// Runs in the browser once the page is drawn, and again when what it has read changes.
pub fn effect(run: impl FnMut() + 'static) {
    fn erased(run: Box<dyn FnMut()>) {
        Effect::new(run);
    }
    if IN_BROWSER {
        erased(Box::new(run));
    }
}

/// Runs `then` each time that what `watched` reads has changed, but not at first. What `then` reads is not followed.
pub fn on_change<T>(watched: impl Fn() -> T + 'static, mut then: impl FnMut() + 'static) {
    let mut has_run = false;
    effect(move || {
        watched();
        if std::mem::replace(&mut has_run, true) {
            untrack(&mut then);
        }
    });
}

/// Leptos's `Show`.
#[component]
pub fn When(
    is: impl Fn() -> bool + Send + Sync + 'static,
    #[prop(optional, into)] otherwise: ViewFn,
    children: ChildrenFn,
) -> impl IntoView {
    fn erased(is: Box<dyn Fn() -> bool + Send + Sync>, otherwise: ViewFn, children: ChildrenFn) -> AnyView {
        view! {
            <Show when=is fallback=otherwise>
                {children()}
            </Show>
        }
        .into_any()
    }
    erased(Box::new(is), otherwise, children)
}
