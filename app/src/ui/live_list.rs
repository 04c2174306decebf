//! Lists whose rows outlast a change to the list.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use leptos::prelude::*;

/// A row's key as a hash, and the means to draw it.
type Row = (u64, Box<dyn FnOnce() -> AnyView + Send>);

/// Leptos's `For` with its types erased, so that the client carries the code for keyed lists once.
#[component]
pub fn Each<T, K, Items, View>(
    each: impl Fn() -> Items + Send + 'static,
    key: impl Fn(&T) -> K + Send + 'static,
    children: impl Fn(T) -> View + Send + Sync + 'static,
) -> impl IntoView
where
    T: Send + 'static,
    K: Hash,
    Items: IntoIterator<Item = T>,
    View: IntoView + 'static,
{
    let children = Arc::new(children);
    keyed(Box::new(move || {
        let row = |item: T| -> Row {
            let (hash, children) =
                (BuildHasherDefault::<DefaultHasher>::default().hash_one(key(&item)), children.clone());
            (hash, Box::new(move || children(item).into_any()))
        };
        each().into_iter().map(row).collect()
    }))
}

fn keyed(rows: Box<dyn Fn() -> Vec<Row> + Send>) -> AnyView {
    view! { <For each=rows key=|row: &Row| row.0 children=|(_, draw): Row| draw() /> }.into_any()
}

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
    view! { <Each each=move || items.get() key children /> }.into_any()
}

/// A [`live_list`] in its element, and a remark for when it is empty.
pub fn listed<T, K>(
    (class, remark): (&'static str, &'static str),
    items: Signal<Vec<T>>,
    key: fn(&T) -> K,
    row: impl Fn(Memo<T>) -> AnyView + Copy + Send + Sync + 'static,
) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
    K: Eq + Hash + Send + Sync + 'static,
{
    view! {
        <ul class=class>{live_list(items, key, row)}</ul>
        <p class="muted" hidden=move || !items.read().is_empty()>
            {remark}
        </p>
    }
    .into_any()
}
