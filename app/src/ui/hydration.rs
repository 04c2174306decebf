//! Whether the client has taken over the page, for the controls that need it.

use leptos::prelude::*;

use super::effect;

#[derive(Clone, Copy)]
struct Hydrated(ReadSignal<bool>);

pub fn provide_hydration() {
    let (hydrated, set_hydrated) = signal(false);
    provide_context(Hydrated(hydrated));
    effect(move || {
        set_hydrated.set(true);
        if let Some(body) = document().body() {
            _ = body.set_attribute("data-hydrated", "");
        }
    });
}

/// False on the server and during hydration, so both render the same page.
pub fn use_hydrated() -> ReadSignal<bool> {
    expect_context::<Hydrated>().0
}

/// The `disabled` attribute of a control that would do nothing without the client.
pub fn until_hydrated() -> impl Fn() -> bool + Copy + Send + Sync {
    let hydrated = use_hydrated();
    move || !hydrated.get()
}
