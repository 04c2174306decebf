//! The document itself, for behaviour that belongs to a whole page and not to one component.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{
    Element, Event, File, FileList, HtmlElement, KeyboardEvent, MutationObserver, MutationObserverInit,
    ScrollIntoViewOptions, ScrollLogicalPosition,
};

use super::effect;

pub fn find(selector: &str) -> Option<Element> {
    document().query_selector(selector).ok()?
}

pub fn find_in(scope: &Element, selector: &str) -> Option<Element> {
    scope.query_selector(selector).ok()?
}

pub fn find_all(selector: &str) -> Vec<Element> {
    let Ok(nodes) = document().query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.get(index)).map(JsCast::unchecked_into).collect()
}

/// The element itself or its nearest ancestor, if either matches.
pub fn around(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok()?
}

/// What matches, from the event's target outwards.
pub fn hit(event: &Event, selector: &str) -> Option<Element> {
    around(event.target()?.dyn_ref()?, selector)
}

/// Whether the element has a use of its own for letters and arrows.
pub fn is_field(element: &Element) -> bool {
    around(element, "input:not([type=checkbox]), textarea, select, [contenteditable]").is_some()
}

/// Whether the key belongs to an input method. Safari ends the composition first, and tells only by the key's code.
pub fn composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}

/// Moves focus and leaves the page where it is. An element that takes no focus is made to, outside the tab order.
pub fn focus(element: &Element) {
    let (element, window) = (element.unchecked_ref::<HtmlElement>(), window());
    if element.tab_index() < 0 && !element.has_attribute("tabindex") {
        element.set_tab_index(-1);
        _ = element.set_attribute("data-holds-focus", "");
    }
    let (x, y) = (window.scroll_x().unwrap_or(0.0), window.scroll_y().unwrap_or(0.0));
    _ = element.focus();
    window.scroll_to_with_x_and_y(x, y);
}

/// Gives a form's field a value as its form data would hold it: a box is ticked by any, and a radio button by its own.
pub fn set_field(form: &web_sys::HtmlFormElement, name: &str, value: &str) {
    let Ok(field) =
        js_sys::Reflect::get(form, &"elements".into()).and_then(|all| js_sys::Reflect::get(&all, &name.into()))
    else {
        return;
    };
    match field.dyn_ref::<web_sys::HtmlInputElement>().filter(|input| input.type_() == "checkbox") {
        Some(checkbox) => checkbox.set_checked(!value.is_empty()),
        None => _ = js_sys::Reflect::set(&field, &"value".into(), &value.into()),
    }
}

/// Scrolls no further than it takes to show the element.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Hears an event from anywhere in the page, for as long as the calling component lives.
pub fn listen<E: JsCast>(name: &str, handle: impl Fn(E) + 'static) {
    let listener = window_event_listener_untyped(name, move |event| handle(event.unchecked_into()));
    on_cleanup(move || listener.remove());
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    (0..).map_while(|index| list.as_ref()?.get(index)).collect()
}

/// Calls `redrawn` after elements have come, gone or moved, and before the next key is handled.
pub fn after_redraws(redrawn: impl Fn() + Clone + 'static) {
    effect(move || {
        let callback = Closure::<dyn Fn()>::new(redrawn.clone()).into_js_value();
        let Ok(observer) = MutationObserver::new(callback.unchecked_ref()) else { return };
        let changes = MutationObserverInit::new();
        changes.set_subtree(true);
        changes.set_child_list(true);
        changes.set_attribute_filter(&js_sys::Array::of3(&"open".into(), &"hidden".into(), &"disabled".into()));
        _ = observer.observe_with_options(&document(), &changes);
        let observer = send_wrapper::SendWrapper::new(observer);
        on_cleanup(move || observer.disconnect());
    });
}
