//! Lists whose rows change in place.

use std::hash::Hash;

use leptos::prelude::*;

/// Renders each row once and hands it its item's changes, so its open pickers and dialogs outlast a live update.
pub fn live_list<T, K>(
    items: impl Into<Signal<Vec<T>>>,
    key: fn(&T) -> K,
    row: impl Fn(Memo<T>) -> AnyView + Copy + Send + Sync + 'static,
) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    K: Eq + Hash + Send + Sync + 'static,
{
    let items = items.into();
    let children = move |first: T| {
        let own = key(&first);
        // An item leaves the list a moment before its row does.
        row(Memo::new(move |last| items.read().iter().find(|it| key(it) == own).or(last).unwrap_or(&first).clone()))
    };
    view! { <For each=move || items.get() key children /> }.into_any()
}
