//! Short messages in a corner: why a change was rolled back, or how to undo one.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;

use super::Icon;

const LIFETIME: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Toast {
    id: u32,
    text: String,
    failed: bool,
    undo: Option<Arc<dyn Fn() + Send + Sync>>,
}

#[derive(Clone, Copy, Default)]
pub struct Toasts {
    shown: RwSignal<Vec<Toast>>,
    last_id: StoredValue<u32>,
}

pub fn use_toasts() -> Toasts {
    expect_context()
}

impl Toasts {
    pub fn done(self, text: impl ToString) {
        self.show(text.to_string(), false, None);
    }

    pub fn undoable(self, text: impl ToString, undo: impl Fn() + Send + Sync + 'static) {
        self.show(text.to_string(), false, Some(Arc::new(undo)));
    }

    pub fn failed(self, reason: impl ToString) {
        self.show(reason.to_string(), true, None);
    }

    fn show(self, text: String, failed: bool, undo: Option<Arc<dyn Fn() + Send + Sync>>) {
        // An answer can come after the viewer has left the workspace.
        let Some(id) = self.last_id.try_get_value().map(|last| last + 1) else { return };
        self.last_id.set_value(id);
        self.shown.write().push(Toast { id, text, failed, undo });
        set_timeout(move || self.dismiss(id), LIFETIME);
    }

    fn dismiss(self, id: u32) {
        self.shown.try_update(|shown| shown.retain(|toast| toast.id != id));
    }
}

#[component]
pub fn ToastStack() -> impl IntoView {
    let toasts = use_toasts();
    let toast = move |Toast { id, text, failed, undo }| {
        let undo = undo.map(|undo| {
            let on_click = move |_| {
                undo();
                toasts.dismiss(id);
            };
            view! { <button type="button" class="button" on:click=on_click>"Undo"</button> }
        });
        view! {
            <div class="toast" role=if failed { "alert" } else { "status" }>
                {if failed { Icon::Alert } else { Icon::Check }.view()}
                <p>{text}</p>
                {undo}
                <button type="button" class="icon-button" aria-label="Dismiss" on:click=move |_| toasts.dismiss(id)>
                    {Icon::Close.view()}
                </button>
            </div>
        }
    };
    view! {
        <div class="toasts" aria-live="polite">
            <For each=move || toasts.shown.get() key=|toast| toast.id children=toast />
        </div>
    }
}
