//! Reads a picture, and keeps it on the page as it changes.

use baton_domain::live::Topic;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::Failure;
use crate::ui::{Icon, dom, effect};
use crate::workspace::Loaded;

use super::picture::{Picture, Subject};

#[server(prefix = "/fn", endpoint = "picture", input = Json)]
async fn read_picture(slug: String, subject: Subject) -> Result<Picture, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    super::draw::draw(&baton, &actor, subject).await
}

pub fn picture(subject: Signal<Subject>) -> AnyView {
    view! {
        <Loaded
            follows=|_| vec![Topic::Rows, Topic::Trees]
            key=move || subject.get()
            read=read_picture
            children=parts
        />
    }
    .into_any()
}

pub fn parts(picture: Signal<Picture>) -> AnyView {
    let part = move |class: &'static str, of: fn(&Picture) -> &String| {
        let markup = Memo::new(move |_| of(&picture.read()).clone());
        let replace = move || {
            keep_focus();
            markup.get()
        };
        view! { <div class=class inner_html=replace></div> }
    };
    effect(|| _ = scroll_to_today());
    effect(|| request_animation_frame(centre_subject));
    view! {
        <div class="picture">
            {part("picture-caption", |picture| &picture.caption)} {part("picture-drawing", |picture| &picture.drawing)}
            {part("picture-findings", |picture| &picture.findings)}
            <details hidden=move || picture.read().table.is_empty()>
                <summary class="button quiet">{Icon::ChevronRight.view()} "Show as a table"</summary>
                <div class="card" role="group" aria-label="Table" tabindex="0">
                    {part("", |picture| &picture.table)}
                </div>
            </details>
        </div>
    }
    .into_any()
}

/// A timeline opens with a little of the past in sight.
fn scroll_to_today() -> Option<()> {
    let today: f64 = dom::find(".schedule line.today")?.get_attribute("x1")?.parse().ok()?;
    dom::find(".picture-drawing").map(|drawing| drawing.set_scroll_left(today as i32 - drawing.client_width() / 6))
}

/// A phone's window holds only part of a ticket's graph.
fn centre_subject() {
    if let Some(subject) = dom::find(".graph [aria-current]") {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        options.set_inline(ScrollLogicalPosition::Center);
        subject.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

/// Markup is about to be replaced. A link in it that has the focus hands it to its successor, which has the same id.
fn keep_focus() {
    if cfg!(feature = "hydrate")
        && let Some(focused) = document().active_element()
    {
        queue_microtask(move || {
            if !focused.is_connected()
                && let Some(successor) = document().get_element_by_id(&focused.id())
            {
                _ = successor.unchecked_into::<HtmlElement>().focus();
            }
        });
    }
}
