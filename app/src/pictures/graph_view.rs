//! Zooms and pans a dependency graph. Until it is zoomed, the styles fit it to its window.

use leptos::ev::{KeyboardEvent, MouseEvent, WheelEvent};
use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, Event, HtmlElement};

use super::graph_links::link_tools;
use crate::ui::dom::{find, hit, listen};
use crate::ui::{Icon, action_button, effect, until_hydrated};
use crate::workspace::{Framed, may_edit};

const STEP: f64 = 1.25;
const SCALES: [f64; 2] = [0.05, 2.0];

/// How much larger than its own units the graph shows, and where its corner is in the window.
pub fn placing(graph: &Element) -> (f64, [f64; 2]) {
    let own = |side| graph.get_attribute(side).and_then(|length| length.parse().ok()).unwrap_or(1.0);
    let (bounds, width, height) = (graph.get_bounding_client_rect(), own("width"), own("height"));
    let scale = (bounds.width() / width).min(bounds.height() / height);
    (
        scale,
        [
            bounds.left() + (bounds.width() - width * scale) / 2.0,
            bounds.top() + (bounds.height() - height * scale) / 2.0,
        ],
    )
}

pub fn graph_view(picture: AnyView) -> AnyView {
    let frame = NodeRef::<html::Div>::new();
    let fit = move || _ = frame.get_untracked().map(|frame| frame.set_attribute("data-size", "fitted"));
    // What is at `about`, or else in the middle, stays there.
    let zoom = move |factor: f64, about: Option<[f64; 2]>| {
        let (frame, graph) = (frame.get_untracked()?, find("svg.graph")?);
        let (window, (before, corner)) = (graph.parent_element()?, placing(&graph));
        let (bounds, after) = (window.get_bounding_client_rect(), (before * factor).clamp(SCALES[0], SCALES[1]));
        let about = about.unwrap_or([bounds.left() + bounds.width() / 2.0, bounds.top() + bounds.height() / 2.0]);
        _ = HtmlElement::style(&frame).set_property("--zoom", &format!("{}%", (after * 100.0) as i32));
        _ = frame.set_attribute("data-size", "zoomed");
        let (after, moved) = placing(&graph);
        let [x, y] = [0, 1].map(|axis| moved[axis] + (about[axis] - corner[axis]) * after / before - about[axis]);
        window.scroll_by_with_x_and_y(x, y);
        Some(())
    };
    let on_wheel = move |event: WheelEvent| {
        // A pinch on a touchpad comes as this too.
        if (event.ctrl_key() || event.meta_key()) && hit(&event, ".picture-drawing").is_some() {
            event.prevent_default();
            let factor = (1.0 - event.delta_y() / 100.0).clamp(1.0 / STEP, STEP);
            zoom(factor, Some([event.client_x().into(), event.client_y().into()]));
        }
    };
    let on_keydown = move |event: KeyboardEvent| match event.key().as_str() {
        _ if event.ctrl_key() || event.meta_key() || hit(&event, "input").is_some() => {}
        "+" | "=" => _ = zoom(STEP, None),
        "-" => _ = zoom(1.0 / STEP, None),
        "0" => fit(),
        _ => {}
    };
    effect(pan);
    let button = move |label: &'static str, icon: Icon, factor| {
        view! {
            <button
                type="button"
                class="icon-button"
                aria-label=label
                title=label
                disabled=until_hydrated()
                on:click=move |_| _ = zoom(factor, None)
            >
                {icon.view()}
            </button>
        }
    };
    view! {
        <div class="graph-view" node_ref=frame on:wheel=on_wheel on:keydown=on_keydown>
            <div class="graph-tools">
                <Framed>{may_edit().then(link_tools)}</Framed>
                <div class="graph-zoom push" role="group" aria-label="Zoom">
                    {button("Zoom out", Icon::Minus, 1.0 / STEP)}
                    {button("Zoom in", Icon::Plus, STEP)}
                    {action_button("button quiet", "Fit".into(), fit)}
                </div>
            </div>
            {picture}
        </div>
    }
    .into_any()
}

/// Dragging the background scrolls it. A finger does that anyway.
fn pan() {
    let held = StoredValue::new(None::<[i32; 2]>);
    listen("mousedown", move |event: MouseEvent| {
        let is_background = hit(&event, "svg.graph").is_some() && hit(&event, "a, [data-blocker]").is_none();
        held.set_value((is_background && event.button() == 0).then(|| [event.client_x(), event.client_y()]));
    });
    listen("mousemove", move |event: MouseEvent| {
        if let Some(([x, y], window)) = held.get_value().zip(find(".picture-drawing")) {
            window.scroll_by_with_x_and_y((x - event.client_x()).into(), (y - event.client_y()).into());
            held.set_value(Some([event.client_x(), event.client_y()]));
        }
    });
    listen("mouseup", move |_: Event| held.set_value(None));
}
