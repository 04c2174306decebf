//! The next page of a list, which is read once the viewer asks for it.

use std::sync::Arc;

use leptos::prelude::*;

use crate::ui::action_button;

/// A list item with a button, for as long as there is a `cursor`. `rest` takes its place, and follows the cursor.
///
/// The caller keeps whether it is wanted, because a page is drawn afresh whenever the one before it ends elsewhere.
pub fn further(
    button: (&'static str, &'static str),
    (is_wanted, want): (impl Fn() -> bool + Send + Sync + 'static, impl Fn() + Send + Sync + 'static),
    cursor: impl Fn() -> Option<String> + Send + Sync + 'static,
    rest: impl Fn(Signal<Option<String>>) -> AnyView + Send + 'static,
) -> AnyView {
    erased(button, Memo::new(move |_| is_wanted()), Arc::new(want), Memo::new(move |_| cursor()), Box::new(rest))
}

fn erased(
    (class, label): (&'static str, &'static str),
    is_wanted: Memo<bool>,
    want: Arc<dyn Fn() + Send + Sync>,
    cursor: Memo<Option<String>>,
    rest: Box<dyn Fn(Signal<Option<String>>) -> AnyView + Send>,
) -> AnyView {
    let has_more = Memo::new(move |_| cursor.read().is_some());
    let content = move || match (has_more.get(), is_wanted.get(), want.clone()) {
        (false, ..) => ().into_any(),
        (true, true, _) => rest(cursor.into()),
        (true, false, want) => view! { <li>{action_button(class, label.into(), move || want())}</li> }.into_any(),
    };
    content.into_any()
}
