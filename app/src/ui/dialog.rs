//! A modal dialog. The browser keeps focus inside it, closes it on Escape, and gives focus back.

use futures::TryFutureExt;
use leptos::html;
use leptos::prelude::*;

use super::{
    BrowserChildren, ClientForm, Fields, IN_BROWSER, Icon, Submit, action_button, effect, nothing, until_hydrated,
};
use crate::Failure;

/// The content is rendered when the dialog first opens and then kept, so closing it by accident loses no typing.
#[component]
pub fn Dialog(title: &'static str, open: RwSignal<bool>, children: BrowserChildren) -> impl IntoView {
    if !IN_BROWSER {
        return nothing();
    }
    let dialog = NodeRef::<html::Dialog>::new();
    let wanted = Memo::new(move |before| open.get() || before == Some(&true));
    effect(move || match (dialog.get(), open.get()) {
        (Some(dialog), true) => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });

    // The `close` event comes late, when a quick key may have opened the dialog again.
    let closed = move |_| _ = open.try_set(dialog.try_get_untracked().flatten().is_some_and(|dialog| dialog.open()));
    let shown = move || {
        wanted.get().then(|| {
            view! {
                <dialog class="dialog" aria-label=title node_ref=dialog on:close=closed>
                    <header>
                        <h2>{title}</h2>
                        <button type="button" class="icon-button" aria-label="Close" on:click=move |_| open.set(false)>
                            {Icon::Close.view()}
                        </button>
                    </header>
                    {untrack(|| children.draw())}
                </dialog>
            }
        })
    };
    shown.into_any()
}

/// A button that opens a form, which closes once it has been sent.
#[component]
pub fn FormDialog<Sent>(
    /// The text of the button that opens it.
    button: &'static str,
    #[prop(default = "button")] class: &'static str,
    title: &'static str,
    /// The text of the button that sends it.
    verb: &'static str,
    submit: impl Fn(Fields) -> Sent + Copy + Send + Sync + 'static,
    children: BrowserChildren,
) -> impl IntoView
where
    Sent: Future<Output = Result<(), Failure>> + 'static,
{
    let (open, fields) = (RwSignal::new(false), StoredValue::new(children));
    let submit = move |fields| submit(fields).map_ok(move |()| _ = open.try_set(false));
    view! {
        {action_button(class, button.into(), move || open.set(true))}
        <Dialog title open>
            <ClientForm label=title submit>
                {fields.read_value().draw()}
                <div class="form-actions">
                    <Submit>{verb}</Submit>
                </div>
            </ClientForm>
        </Dialog>
    }
    .into_any()
}

/// A button for what cannot be undone, which therefore asks first.
#[component]
pub fn Confirm(
    /// The button's text, such as "Revoke".
    verb: &'static str,
    /// What it acts on, which completes the button's accessible name.
    #[prop(into)]
    object: String,
    #[prop(into)] consequence: String,
    confirmed: impl Fn() + Copy + Send + Sync + 'static,
) -> impl IntoView {
    let open = RwSignal::new(false);
    let confirm = move |_| {
        open.set(false);
        confirmed();
    };
    view! {
        <button
            type="button"
            class="button quiet"
            aria-label=format!("{verb} {object}")
            disabled=until_hydrated()
            on:click=move |_| open.set(true)
        >
            {verb}
        </button>
        <Dialog title="Are you sure?" open>
            <div class="form">
                <p>{consequence.clone()}</p>
                <div class="form-actions">
                    <button type="button" class="button" on:click=move |_| open.set(false)>
                        "Cancel"
                    </button>
                    <button type="button" class="button danger" on:click=confirm>
                        {verb}
                    </button>
                </div>
            </div>
        </Dialog>
    }
}
