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

use super::{IN_BROWSER, Icon, dom, use_hydrated};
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

    /// Each name with its text, in the form's order.
    pub fn entries(&self) -> Vec<(String, String)> {
        let pairs = self
            .0
            .iter()
            .flat_map(|fields| js_sys::Array::from(fields).to_vec())
            .map(|pair| js_sys::Array::from(&pair));
        pairs.filter_map(|pair| pair.get(0).as_string().zip(pair.get(1).as_string())).collect()
    }

    /// What the form would hold if nobody had touched it.
    pub fn untouched(form: &HtmlFormElement) -> Self {
        let copy = form.clone_node_with_deep(true).ok().map(JsCast::unchecked_into);
        copy.inspect(HtmlFormElement::reset).map_or(Self(None), |copy| Self::of(&copy))
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }
}

#[derive(Clone, Copy)]
struct Held(Signal<bool>);

/// Empties a form that has been sent, but for what has been typed in it since.
fn clear_sent(form: &HtmlFormElement, sent: &Fields) {
    let typed_since: Vec<_> =
        Fields::of(form).entries().into_iter().filter(|(name, text)| *text != sent.text(name)).collect();
    form.reset();
    for (name, text) in typed_since {
        dom::set_field(form, &name, text.strip_prefix(&sent.text(&name)).unwrap_or(&text));
    }
}

/// A form that the client submits. It shows why it was refused, and is emptied only on success.
#[component]
pub fn ClientForm<Sent>(
    #[prop(default = "form")] class: &'static str,
    label: &'static str,
    /// Leaves the fields as they are on success too.
    #[prop(optional)]
    keep: bool,
    /// Where the browser itself posts it until the client is there.
    #[prop(optional)]
    action: Option<&'static str>,
    #[prop(optional)] node_ref: NodeRef<leptos::html::Form>,
    submit: impl Fn(Fields) -> Sent + 'static,
    children: Children,
) -> impl IntoView
where
    Sent: Future<Output = Result<(), Failure>> + 'static,
{
    let send: Option<Sender> = if IN_BROWSER { Some(Box::new(move |fields| Box::pin(submit(fields)))) } else { None };
    client_form(Looks { class, label, action, node_ref }, keep, send, children)
}

type Sender = Box<dyn Fn(Fields) -> LocalBoxFuture<'static, Result<(), Failure>>>;

struct Looks {
    class: &'static str,
    label: &'static str,
    action: Option<&'static str>,
    node_ref: NodeRef<leptos::html::Form>,
}

fn client_form(
    Looks { class, label, action, node_ref }: Looks,
    keep: bool,
    send: Option<Sender>,
    children: Children,
) -> AnyView {
    let (sending, hydrated) = (RwSignal::new(false), use_hydrated());
    let is_held = Signal::derive(move || sending.get() || action.is_none() && !hydrated.get());
    let failure = RwSignal::new(None::<Failure>);
    let on_submit = move |event: SubmitEvent| {
        let Some(send) = &send else { return };
        event.prevent_default();
        if sending.try_update(|sending| std::mem::replace(sending, true)) != Some(false) {
            return;
        }
        let form = event_target::<HtmlFormElement>(&event);
        let (held, sent) = (Fields::of(&form), send(Fields::of(&form)));
        spawn_local(async move {
            let outcome = sent.await;
            if outcome.is_ok() && !keep {
                clear_sent(&form, &held);
            }
            failure.try_set(outcome.err());
            sending.try_set(false);
        });
    };
    view! {
        <form
            class=class
            method="post"
            action=action
            aria-label=label
            node_ref=node_ref
            on:submit=on_submit
            on:keydown=submit_on_ctrl_enter
        >
            <Provider value=Held(is_held)>{children()}</Provider>
            {move || failure.get().map(refused)}
        </form>
    }
    .into_any()
}

/// The button of a [`ClientForm`].
#[component]
pub fn Submit(#[prop(default = "button primary")] class: &'static str, children: Children) -> impl IntoView {
    let Held(is_held) = expect_context();
    view! {
        <button class=class disabled=is_held>
            {children()}
        </button>
    }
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
    view! {
        <div class="notice error" role="alert">
            {Icon::Alert.view()}
            <span>{children()}</span>
        </div>
    }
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
    fn shown(failure: Box<dyn Fn() -> Option<Failure> + Send>) -> AnyView {
        (move || failure().map(refused)).into_any()
    }
    shown(Box::new(move || action.value().with(|value| value.as_ref()?.as_ref().err().cloned())))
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

/// A text area's first text, for its `inner_html`. Leptos does not escape a text area's children, so none has any.
pub fn first_text(text: &str) -> String {
    // Parsing a page drops a line break that follows the tag, and setting `innerHTML` does not.
    let opening = if cfg!(feature = "ssr") { "\n" } else { "" };
    opening.to_owned() + &escaped(text)
}

/// A text as the content of an element.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// The options of a select, from pairs of a value and a label.
pub fn options<V: ToString, L: ToString>(pairs: impl IntoIterator<Item = (V, L)>, selected: impl ToString) -> AnyView {
    fn option(value: String, label: String, selected: bool) -> AnyView {
        view! {
            <option value=value selected=selected>
                {label}
            </option>
        }
        .into_any()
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

#[cfg(test)]
mod tests {
    use std::path::Path;

    fn check(path: &Path) {
        if path.is_dir() {
            return path.read_dir().unwrap().for_each(|entry| check(&entry.unwrap().path()));
        }
        let source = std::fs::read_to_string(path).unwrap();
        let ends = source.match_indices(concat!("</", "textarea>")).map(|(at, _)| &source[..at]);
        assert!(ends.into_iter().all(|before| before.ends_with('>')), "{} gives a text area children", path.display());
    }

    #[test]
    fn no_text_area_has_children_because_they_are_not_escaped() {
        check(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    }
}
