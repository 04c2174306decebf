//! Text to take elsewhere: the one showing of a new token or link, and commands to paste.

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Icon, Toasts, effect, until_hydrated, use_toasts};

/// Takes a secret off the page once what it opens has been in its list, and is there no more.
pub fn forget_when_gone(secret: RwSignal<Option<String>>, is_listed: impl Fn() -> bool + 'static) {
    let mut seen = None;
    effect(move || match (secret.get(), is_listed()) {
        (shown, true) => seen = shown,
        (shown @ Some(_), false) if shown == seen => secret.set(None),
        _ => {}
    });
}

#[component]
pub fn ShownOnce(
    label: &'static str,
    /// What it belongs to, where the page has several.
    #[prop(optional, into)]
    of: MaybeProp<String>,
    secret: RwSignal<Option<String>>,
) -> impl IntoView {
    let (toasts, input) = (use_toasts(), NodeRef::<html::Input>::new());
    effect(move || {
        if let Some(input) = input.get() {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Center);
            input.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let on_click = move |_| {
        input.get().inspect(|input| input.select());
        copy(toasts, &secret.get().unwrap_or_default());
    };
    move || {
        secret.get().map(|secret| {
            view! {
                <div class="notice success stacked secret" role="status">
                    <p>
                        <b>{label} {move || of.get().map(|name| format!(" of {name}"))} "."</b>
                        " Copy it now: it is shown only this once."
                    </p>
                    <div class="cluster">
                        <input class="input" aria-label=label readonly value=secret node_ref=input />
                        <button type="button" class="button" on:click=on_click>
                            {Icon::Copy.view()}
                            "Copy"
                        </button>
                    </div>
                </div>
            }
        })
    }
}

#[component]
pub fn Snippet(title: &'static str, hint: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let (toasts, block) = (use_toasts(), NodeRef::<html::Pre>::new());
    let on_click = move |_| {
        if let (Some(block), Ok(Some(selection))) = (block.get(), window().get_selection()) {
            _ = selection.select_all_children(&block);
        }
        copy(toasts, &text.get());
    };
    view! {
        <figure class="snippet" aria-label=title>
            <figcaption>
                <p>
                    <b>{title}</b>
                    " "
                    <span class="muted">{hint}</span>
                </p>
                <button type="button" class="button quiet push" disabled=until_hydrated() on:click=on_click>
                    {Icon::Copy.view()}
                    "Copy"
                </button>
            </figcaption>
            <pre tabindex="0" node_ref=block>
                {text}
            </pre>
        </figure>
    }
}

/// The caller has selected the text, in case this fails.
fn copy(toasts: Toasts, text: &str) {
    // Browsers offer the clipboard only over https and on localhost.
    let written = window().is_secure_context().then(|| window().navigator().clipboard().write_text(text));
    spawn_local(async move {
        match written {
            Some(written) if js_sys::futures::JsFuture::from(written.clone()).await.is_ok() => toasts.done("Copied."),
            _ => toasts.failed("The browser would not copy it. It is selected, so press Ctrl+C."),
        }
    });
}
