//! The next page of a list, which is read once the viewer asks for it.

use leptos::prelude::*;

use crate::ui::action_button;

/// A list item with a button, for as long as there is a `cursor`. `rest` takes its place, and follows the cursor.
pub fn further(
    button: (&'static str, &'static str),
    cursor: impl Fn() -> Option<String> + Send + Sync + 'static,
    rest: impl Fn(Signal<Option<String>>) -> AnyView + Send + 'static,
) -> AnyView {
    erased(button, Box::new(cursor), Box::new(rest))
}

fn erased(
    (class, label): (&'static str, &'static str),
    cursor: Box<dyn Fn() -> Option<String> + Send + Sync>,
    rest: Box<dyn Fn(Signal<Option<String>>) -> AnyView + Send>,
) -> AnyView {
    let cursor = Memo::new(move |_| cursor());
    let (has_more, wanted) = (Memo::new(move |_| cursor.read().is_some()), RwSignal::new(false));
    let content = move || match (has_more.get(), wanted.get()) {
        (false, _) => ().into_any(),
        (true, true) => rest(cursor.into()),
        (true, false) => view! { <li>{action_button(class, label.into(), move || wanted.set(true))}</li> }.into_any(),
    };
    content.into_any()
}
