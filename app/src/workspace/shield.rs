//! Takes a double click as one. A write changes the page, and the second click would land on whatever comes under the
//! pointer: the next item's button, or the opposite of the same one.

use std::time::Duration;

use leptos::ev::{MouseEvent, PointerEvent};
use leptos::html;
use leptos::prelude::*;

use crate::ui::dom::listen;
use crate::ui::effect;

/// A write that starts this soon after a press is that press's.
const CAUSED_WITHIN_MS: f64 = 100.0;
const LASTS: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Default)]
pub struct Shield {
    /// Where and when the pointer was last pressed or let go.
    press: StoredValue<Option<(i32, i32, f64)>>,
    raised: RwSignal<Option<(i32, i32, f64)>>,
}

impl Shield {
    /// Covers the place of the click that has led to a write, if one has.
    pub fn raise(self) {
        let press = self.press.try_get_value().flatten().filter(|(.., at)| js_sys::Date::now() - at < CAUSED_WITHIN_MS);
        if press.is_some() {
            self.raised.set(press);
            set_timeout(move || _ = self.raised.try_update(|raised| raised.take_if(|it| Some(*it) == press)), LASTS);
        }
    }

    pub(super) fn view(self) -> AnyView {
        effect(move || {
            for name in ["pointerdown", "pointerup"] {
                listen(name, move |event: PointerEvent| {
                    self.press.set_value(Some((event.client_x(), event.client_y(), js_sys::Date::now())));
                });
            }
            listen("keydown", move |_: web_sys::Event| self.press.set_value(None));
        });
        let cover = |(x, y, _)| {
            let cover = NodeRef::<html::Div>::new();
            // As a popover it is above pickers too.
            cover.on_load(|cover| _ = cover.show_popover());
            view! {
                <div
                    class="click-shield"
                    popover="manual"
                    style:left=format!("{x}px")
                    style:top=format!("{y}px")
                    node_ref=cover
                    on:mousedown=|event: MouseEvent| event.prevent_default()
                ></div>
            }
        };
        (move || self.raised.get().map(cover)).into_any()
    }
}
