//! The form of a project, pipeline, team, view, agent or webhook. It keeps a draft, sends only what was changed with the
//! version that its author saw, and shows both sides of a conflict.

use std::sync::Arc;

use baton_domain::versions::Clash;
use leptos::html;
use leptos::prelude::*;
use serde_json::Value;

use super::{Conflict, Draft};
use crate::Failure;
use crate::ui::{BrowserChildren, ClientForm, Dialog, Each, Fields, Submit, action_button, dom, on_change};
use crate::workspace::{Answer, Order, use_workspace};

/// A webhook's address is a credential, and is kept nowhere.
const SECRET_FIELD: &str = "url";

type Reader = Arc<dyn Fn(&Fields) -> Result<Order, Failure> + Send + Sync>;

/// What a form is for.
#[derive(Clone)]
pub struct Editing {
    /// Names its draft.
    pub place: String,
    /// The version that its fields start from, or none if it makes something new.
    pub version: Signal<Option<i64>>,
    /// Makes the command from the fields. For an edit, that has a `patch` with all of them.
    pub order: Reader,
}

impl Editing {
    pub fn new(
        place: String,
        version: Signal<Option<i64>>,
        order: impl Fn(&Fields) -> Result<Order, Failure> + Send + Sync + 'static,
    ) -> Self {
        Self { place, version, order: Arc::new(order) }
    }
}

/// A form's fields and their texts, in their order.
type Entries = Vec<(String, String)>;

fn entries_of(fields: &Fields) -> Entries {
    fields.entries().into_iter().filter(|(name, _)| name != SECRET_FIELD).collect()
}

/// The fields of a form's draft. Those that its author left alone are as they are `now`, and not as they were then.
fn drafted(draft: Draft, now: &Entries, is_shaped: bool) -> Option<Entries> {
    let (typed, then): (Entries, Entries) = serde_json::from_slice(draft.resume()?.as_bytes()).ok()?;
    let find = |entries: &Entries, name: &str| entries.iter().find(|it| it.0 == name).cloned();
    // Fields that come and go belong together, so they are taken up all or not at all.
    let names = |entries: &Entries| entries.iter().map(|it| it.0.clone()).collect::<Vec<_>>();
    if is_shaped && (names(&typed) != names(&then) || names(&then) != names(now)) {
        return Some(typed);
    }
    let added = now.iter().filter(|it| find(&typed, &it.0).or(find(&then, &it.0)).is_none()).cloned();
    let kept = typed.iter().filter_map(|it| if then.contains(it) { find(now, &it.0) } else { Some(it.clone()) });
    Some(kept.chain(added).collect())
}

/// `done` is given the answer, or nothing if the author has kept someone else's edit in place of their own.
#[component]
pub fn EditForm(
    label: &'static str,
    editing: Editing,
    #[prop(into)] done: Callback<(Option<Answer>,)>,
    /// Lets a form whose fields come and go make those of its draft, and tell when they have changed.
    #[prop(optional)]
    shape: Option<(Callback<Entries>, Signal<usize>)>,
    children: Children,
) -> impl IntoView {
    let Editing { place, version, order } = editing;
    let (workspace, draft, form, version) =
        (use_workspace(), Draft::at(&place), NodeRef::<html::Form>::new(), version.get_untracked());
    let (untouched, clashes, seen) =
        (StoredValue::new(None::<Order>), RwSignal::new(Vec::<Clash>::new()), StoredValue::new(None));
    let order = StoredValue::new(order);
    let start = StoredValue::new(Entries::new());
    let held = move || {
        let typed = entries_of(&Fields::of(&form.try_get_untracked()??));
        serde_json::to_string(&(typed, start.try_get_value()?)).ok()
    };
    let keep = move || _ = held().map(|held| draft.keep(&held));
    form.on_load(move |form| {
        untouched.set_value(order.read_value()(&Fields::untouched(&form)).ok());
        draft.begin_from(version.unwrap_or(0));
        start.set_value(entries_of(&Fields::untouched(&form)));
        let Some(entries) = drafted(draft, &start.read_value(), shape.is_some()) else { return };
        shape.inspect(|(restore, _)| restore.run(entries.clone()));
        leptos::task::spawn_local(async move {
            leptos::task::tick().await;
            Fields::of(&form).entries().iter().for_each(|(name, _)| dom::set_field(&form, name, ""));
            entries.iter().for_each(|(name, value)| dom::set_field(&form, name, value));
        });
    });
    if let Some((_, changes)) = shape {
        on_change(move || changes.get(), move || request_animation_frame(keep));
    }

    let submit = move |fields: Fields| {
        let whole = order.read_value()(&fields);
        let base =
            version.and(untouched.get_value()).map(|untouched| (untouched, seen.get_value().unwrap_or(draft.base())));
        let sent = whole.map(|whole| {
            workspace.order(base.map(|(untouched, seen)| whole.changes_from(&untouched, seen)).unwrap_or(whole))
        });
        let (slot, as_sent) = (draft.slot(), held());
        async move {
            match sent?.await {
                Ok(answer) => {
                    // What was typed meanwhile stays a draft of the edit.
                    match held().filter(|held| version.is_some() && Some(held) != as_sent.as_ref()) {
                        Some(_) => {
                            draft.begin_from(answer.read::<Value>()?["version"].as_i64().unwrap_or(0));
                            keep();
                        }
                        None => slot.clear(),
                    }
                    done.try_run((Some(answer),));
                }
                Err(Failure(refusal)) if !refusal.clashes.is_empty() => {
                    seen.try_set_value(refusal.current.and_then(|current| current["version"].as_i64()));
                    clashes.try_set(refusal.clashes);
                }
                Err(failure) => return Err(failure),
            }
            Ok(())
        }
    };
    let keep_theirs = move || {
        draft.discard();
        done.run((None,));
    };
    let conflicts = move || {
        let conflicts: Vec<_> = clashes.read().iter().map(|clash| Conflict::of(clash).view()).collect();
        (!conflicts.is_empty()).then(|| {
            view! {
                {conflicts}
                <div class="form-actions">
                    {action_button("button quiet", "Keep theirs".into(), keep_theirs)} <Submit>"Save mine"</Submit>
                </div>
            }
        })
    };
    view! {
        <ClientForm label keep=true submit node_ref=form on:input=move |_| keep()>
            {conflicts}
            {children()}
        </ClientForm>
    }
    .into_any()
}

/// An [`EditForm`] in a dialog. Its fields are drawn from the thing as it is when the dialog opens, and then hold still.
#[component]
pub fn EditDialog(
    title: &'static str,
    #[prop(optional)] label: Option<&'static str>,
    open: RwSignal<bool>,
    editing: Editing,
    #[prop(optional, into)] saved: Option<Callback<(Answer,)>>,
    children: BrowserChildren,
) -> impl IntoView {
    let (version, uses) = (editing.version, RwSignal::new(0));
    let edition = Memo::new(move |shown: Option<&_>| match shown {
        Some(&shown) if open.get() => shown,
        _ => (open.track(), version.get(), uses.get()),
    });
    let done = move |answer: Option<Answer>| {
        open.set(false);
        *uses.write() += 1;
        if let Some((saved, answer)) = saved.zip(answer) {
            saved.run((answer,));
        }
    };
    let parts = StoredValue::new((editing, children));
    let form = move |_| {
        let (editing, children) = parts.get_value();
        untrack(|| {
            view! {
                <EditForm label=label.unwrap_or(title) editing done>
                    {children.draw()}
                </EditForm>
            }
        })
    };
    view! {
        <Dialog title open>
            <Each each=move || [edition.get()] key=|edition| *edition children=form />
        </Dialog>
    }
    .into_any()
}
