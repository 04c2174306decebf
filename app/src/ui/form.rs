//! Forms. Their inputs keep their own text, which therefore survives hydration, errors and live updates.

use std::str::FromStr;

use futures::future::LocalBoxFuture;
use leptos::context::Provider;
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{FormData, HtmlFormElement};

use super::{Icon, dom, use_hydrated};
use crate::failure::Failure;

/// What a form held when it was submitted.
pub struct Fields(Option<FormData>);

impl Fields {
    pub fn of(form: &HtmlFormElement) -> Self {
        Self(FormData::new_with_form(form).ok())
    }

    pub fn text(&self, name: &str) -> String {
        self.0.as_ref().and_then(|fields| fields.get(name).as_string()).unwrap_or_default()
    }

    /// Nothing if the field is blank. The browser lets a select, a date or a number through only if it is valid.
    pub fn chosen<T: FromStr>(&self, name: &str) -> Option<T> {
        Some(self.text(name)).filter(|text| !text.trim().is_empty())?.parse().ok()
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }
}

#[derive(Clone, Copy)]
struct Sending(Signal<bool>);

/// A form that the client submits. It shows why it was refused, and is emptied only on success.
#[component]
pub fn ClientForm<Sent>(
    #[prop(default = "form")] class: &'static str,
    label: &'static str,
    /// Leaves the fields as they are on success too.
    #[prop(optional)]
    keep: bool,
    submit: impl Fn(Fields) -> Sent + 'static,
    children: Children,
) -> impl IntoView
where
    Sent: Future<Output = Result<(), Failure>> + 'static,
{
    client_form(class, label, keep, Box::new(move |fields| Box::pin(submit(fields))), children)
}

type Sender = Box<dyn Fn(Fields) -> LocalBoxFuture<'static, Result<(), Failure>>>;

fn client_form(class: &'static str, label: &'static str, keep: bool, send: Sender, children: Children) -> AnyView {
    let sending = RwSignal::new(false);
    let failure = RwSignal::new(None::<Failure>);
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        if sending.try_update(|sending| std::mem::replace(sending, true)) != Some(false) {
            return;
        }
        let form = event_target::<HtmlFormElement>(&event);
        let sent = send(Fields::of(&form));
        spawn_local(async move {
            let outcome = sent.await;
            if outcome.is_ok() && !keep {
                form.reset();
            }
            failure.try_set(outcome.err());
            sending.try_set(false);
        });
    };
    view! {
        <form class=class method="post" aria-label=label on:submit=on_submit on:keydown=submit_on_ctrl_enter>
            <Provider value=Sending(sending.into())>{children()}</Provider>
            {move || failure.get().map(refused)}
        </form>
    }
    .into_any()
}

/// The button of a [`ClientForm`].
#[component]
pub fn Submit(#[prop(default = "button primary")] class: &'static str, children: Children) -> impl IntoView {
    let (hydrated, Sending(sending)) = (use_hydrated(), expect_context());
    view! { <button class=class disabled=move || !hydrated.get() || sending.get()>{children()}</button> }
}

#[component]
pub fn Field(label: &'static str, #[prop(optional, into)] hint: Option<String>, children: Children) -> impl IntoView {
    view! {
        <div class="field">
            <label>{label} {children()}</label>
            {hint.map(|hint| view! { <span class="meta">{hint}</span> })}
        </div>
    }
}

/// Something that went wrong, said where it happened.
#[component]
pub fn Notice(children: Children) -> impl IntoView {
    view! { <div class="notice error" role="alert">{Icon::Alert.view()} <span>{children()}</span></div> }
}

fn refused(failure: Failure) -> impl IntoView {
    view! { <Notice>{failure.to_string()}</Notice> }
}

/// Why an `ActionForm` was refused, whether the client or the browser itself submitted it.
#[component]
pub fn ActionError<S>(action: ServerAction<S>) -> impl IntoView
where
    S: ServerFn<Error = Failure, Output: Send + Sync> + Clone + Send + Sync + 'static,
{
    move || action.value().with(|value| value.as_ref()?.as_ref().err().cloned()).map(refused)
}

/// Enter starts a new line in a text area and does nothing in a select, but with Ctrl or Cmd it always submits.
pub fn submit_on_ctrl_enter(event: KeyboardEvent) {
    if event.key() == "Enter"
        && (event.ctrl_key() || event.meta_key())
        && !dom::composing(&event)
        && let Some(form) = dom::hit(&event, "form")
    {
        event.prevent_default();
        if !matches!(form.query_selector("button:disabled"), Ok(Some(_))) {
            _ = form.unchecked_ref::<HtmlFormElement>().request_submit();
        }
    }
}

/// The options of a select, from pairs of a value and a label.
pub fn options<V: ToString, L: ToString>(pairs: impl IntoIterator<Item = (V, L)>, selected: impl ToString) -> AnyView {
    fn option(value: String, label: String, selected: bool) -> AnyView {
        view! { <option value=value selected=selected>{label}</option> }.into_any()
    }
    let selected = selected.to_string();
    let pairs = pairs.into_iter().map(|(value, label)| (value.to_string(), label.to_string()));
    pairs.map(|(value, label)| option(value.clone(), label, value == selected)).collect_view().into_any()
}

/// The field `reason`.
#[component]
pub fn ReasonField(hint: &'static str, #[prop(optional)] required: bool) -> impl IntoView {
    view! {
        <Field label="Reason" hint>
            <textarea class="input short" name="reason" required=required autofocus></textarea>
        </Field>
    }
    .into_any()
}

/// A whole number from 1 up.
#[component]
pub fn NumberField(
    label: &'static str,
    name: &'static str,
    /// What leaving it empty means. Without this, it is required.
    #[prop(optional)]
    blank: Option<&'static str>,
    value: impl Fn() -> Option<u32> + Send + 'static,
) -> impl IntoView {
    view! {
        <Field label>
            <input
                class="input"
                type="number"
                name=name
                min="1"
                max=u32::MAX
                placeholder=blank
                required=blank.is_none()
                value=value
            />
        </Field>
    }
    .into_any()
}
