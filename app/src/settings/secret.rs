//! The one showing of a new token or invitation link.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::ui::{Icon, use_toasts};

#[component]
pub fn ShownOnce(label: &'static str, secret: RwSignal<Option<String>>) -> impl IntoView {
    let (toasts, input) = (use_toasts(), NodeRef::<leptos::html::Input>::new());
    let copy = move |_| {
        input.get().inspect(|input| input.select());
        // Browsers offer the clipboard only over https and on localhost.
        let written = window()
            .is_secure_context()
            .then(|| window().navigator().clipboard().write_text(&secret.get().unwrap_or_default()));
        spawn_local(async move {
            match written {
                Some(written) if js_sys::futures::JsFuture::from(written.clone()).await.is_ok() => {
                    toasts.done("Copied.")
                }
                _ => toasts.failed("The browser would not copy it. It is selected, so press Ctrl+C."),
            }
        });
    };
    move || {
        secret.get().map(|secret| {
            view! {
                <div class="notice success stacked secret" role="status">
                    <p><b>{label} "."</b> " Copy it now: it is shown only this once."</p>
                    <div class="cluster">
                        <input class="input" aria-label=label readonly value=secret node_ref=input />
                        <button type="button" class="button" on:click=copy>{Icon::Copy.view()} "Copy"</button>
                    </div>
                </div>
            }
        })
    }
}
