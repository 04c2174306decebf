//! In a page's header: the open view's name, and saving, updating, sharing and deleting views.

use baton_domain::Refusal;
use baton_domain::ids::ViewId;
use baton_domain::limits::NAME_CHARS;
use baton_domain::views::{DeleteView, EditView, SaveView, SavedView, ViewPatch, ViewSettings};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos_meta::Title;

use super::{NamedView, Within, settings_in};
use crate::Failure;
use crate::ui::{Confirm, Field, Fields, FormDialog, Icon, Submit, action_button, effect, use_query};
use crate::workspace::{may_contribute, use_frame, use_workspace};
use crate::writing::{EditDialog, Editing};

#[component]
pub fn ViewControls() -> impl IntoView {
    let (workspace, frame, query) = (use_workspace(), use_frame(), use_query());
    let open = Memo::new(move |_| NamedView::open(&frame.read(), query));
    let changed = Memo::new(move |_| {
        !query.agrees_with(open.read().as_ref().map_or("", |view| &view.settings), ViewSettings::NAMES)
    });
    let editable = Memo::new(move |_| {
        let (frame, id) = (frame.read(), query.parsed::<ViewId>("view").ok()??);
        let me = frame.me.as_ref().map(|me| me.id);
        frame.views.iter().any(|view| view.id == id && view.is_editable_by(me, frame.role)).then_some(id)
    });
    let name = move || {
        let NamedView { name, shared, .. } = open.get()?;
        Some(view! {
            <Title text=name.clone() />
            <div class="view-name">
                {Icon::ChevronRight.view()} <h2 class="truncate">{name}</h2>
                {(shared == Some(true)).then(|| view! { <span class="badge">"Shared"</span> })}
            </div>
        })
    };
    let reset = move || {
        let page = open.get().filter(|_| changed.get())?.page();
        Some(view! {
            <a class="button quiet" href=workspace.url(&page)>
                "Reset"
            </a>
        })
    };
    // The version that the view had when the address last agreed with it.
    let seen = Memo::new(move |before: Option<&(Option<ViewId>, Option<i64>)>| match before {
        Some(&before) if changed.get() && before.0 == editable.get() => before,
        _ => (editable.get(), editable.get().and_then(|id| version_of(id).get())),
    });
    let edit = move || {
        editable.get().map(|id| if changed.get() { update(id, seen.get_untracked().1) } else { edit(id, open) })
    };
    effect(move || seen.with(|_| ()));
    view! {
        {name}
        <div class="view-controls">{reset} {move || changed.get().then(|| view! { <SaveViewButton /> })} {edit}</div>
    }
    .into_any()
}

/// Saves the page's settings as a new view, and opens it.
#[component]
pub fn SaveViewButton(#[prop(optional_no_strip)] within: Within) -> impl IntoView {
    let (workspace, query, within) = (use_workspace(), use_query(), StoredValue::new(within));
    let submit = move |fields: Fields| {
        let query = settings_in(query, within.get_value());
        let view = SaveView { name: fields.text("name"), shared: fields.is_ticked("shared"), query };
        workspace.run(view).map_ok(move |view: SavedView| workspace.go_to(&NamedView::saved(&view).page()))
    };
    view! {
        <FormDialog button="Save view" class="button quiet" title="Save view" verb="Save" submit>
            {fields(None)}
        </FormDialog>
    }
}

fn version_of(view: ViewId) -> Signal<Option<i64>> {
    let frame = use_frame();
    Signal::derive(move || frame.read().views.iter().find(|it| it.id == view).map(|it| it.version))
}

/// `seen` is the version that the settings in the address began from.
fn update(view: ViewId, seen: Option<i64>) -> AnyView {
    let (workspace, query) = (use_workspace(), use_query());
    let (seen, clashed) = (StoredValue::new(seen), RwSignal::new(false));
    let update = move || {
        let patch = ViewPatch {
            expected_version: seen.get_value(),
            query: Some(settings_in(query, None)),
            ..ViewPatch::default()
        };
        let updated = workspace.run(EditView { view, patch });
        leptos::task::spawn_local(async move {
            match updated.await {
                Ok(view) => {
                    workspace.toasts.done(format!("Updated “{}”.", view.name));
                    workspace.go_to(&NamedView::saved(&view).page());
                }
                Err(Failure(Refusal { current: Some(current), .. })) => {
                    seen.try_set_value(current["version"].as_i64());
                    clashed.try_set(true);
                    workspace.toasts.failed(
                        "Someone else has updated this view. “Reset” shows theirs, and “Save mine” replaces it.",
                    );
                }
                Err(failure) => workspace.toasts.failed(failure),
            }
        });
    };
    action_button("button", Signal::derive(move || if clashed.get() { "Save mine" } else { "Update view" }), update)
}

fn edit(view: ViewId, open: Memo<Option<NamedView>>) -> AnyView {
    let workspace = use_workspace();
    let order = move |fields: &Fields| {
        let patch = ViewPatch {
            name: Some(fields.text("name")),
            shared: Some(fields.is_ticked("shared")),
            ..ViewPatch::default()
        };
        Ok(EditView { view, patch }.into())
    };
    let (editing, dialog) = (Editing::new(format!("view.{view}"), version_of(view), order), RwSignal::new(false));
    let delete = move || workspace.send_then(DeleteView { view }, move |()| workspace.go_to("tickets"));
    view! {
        {action_button("button quiet", "Edit view".into(), move || dialog.set(true))}
        <EditDialog title="Edit view" open=dialog editing>
            {fields(open.get())}
            <div class="form-actions">
                <Submit>"Save"</Submit>
            </div>
        </EditDialog>
        <Confirm
            verb="Delete"
            object="view"
            consequence="The view will be gone for everyone who has it. Its tickets stay."
            confirmed=delete
        />
    }
    .into_any()
}

fn fields(view: Option<NamedView>) -> AnyView {
    let (name, shared) = view.map_or((None, false), |view| (Some(view.name), view.shared == Some(true)));
    view! {
        <Field label="Name">
            <input class="input" name="name" value=name autocomplete="off" maxlength=NAME_CHARS required autofocus />
        </Field>
        {may_contribute()
            .then(|| {
                view! {
                    <label class="cluster">
                        <input type="checkbox" name="shared" checked=shared />
                        "Share with the workspace"
                    </label>
                }
            })}
    }
    .into_any()
}
