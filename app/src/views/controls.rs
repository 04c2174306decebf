//! In a page's header: the open view's name, and saving, updating, sharing and deleting views.

use baton_domain::ids::{ProjectRef, ViewId};
use baton_domain::limits::NAME_CHARS;
use baton_domain::views::{DeleteView, EditView, SaveView, SavedView, ViewPatch, ViewSettings};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos_meta::Title;

use super::{NamedView, settings_in};
use crate::ui::{Confirm, Field, Fields, FormDialog, Icon, action_button, use_query};
use crate::workspace::{may_contribute, use_frame, use_workspace};

#[component]
pub fn ViewControls() -> impl IntoView {
    let (workspace, frame, query) = (use_workspace(), use_frame(), use_query());
    let open = Memo::new(move |_| NamedView::open(&frame.read(), query));
    let changed = Memo::new(move |_| {
        !query.agrees_with(open.read().as_ref().map_or("", |view| &view.settings), &ViewSettings::NAMES)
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
        Some(view! { <a class="button quiet" href=workspace.url(&page)>"Reset"</a> })
    };
    let edit = move || editable.get().map(|id| if changed.get() { update(id) } else { edit(id, open) });
    view! {
        {name}
        <div class="view-controls">{reset} {move || changed.get().then(|| view! { <SaveViewButton /> })} {edit}</div>
    }
    .into_any()
}

/// Saves the page's settings as a new view, and opens it.
#[component]
pub fn SaveViewButton(#[prop(optional)] project: Option<ProjectRef>) -> impl IntoView {
    let (workspace, query, project) = (use_workspace(), use_query(), StoredValue::new(project));
    let submit = move |fields: Fields| {
        let query = settings_in(query, project.get_value());
        let view = SaveView { name: fields.text("name"), shared: fields.is_ticked("shared"), query };
        workspace.run(view).map_ok(move |view: SavedView| workspace.go_to(&NamedView::saved(&view).page()))
    };
    view! {
        <FormDialog button="Save view" class="button quiet" title="Save view" verb="Save" submit>
            {fields(Signal::stored(None))}
        </FormDialog>
    }
}

fn update(view: ViewId) -> AnyView {
    let (workspace, query) = (use_workspace(), use_query());
    let update = move || {
        let patch = ViewPatch { query: Some(settings_in(query, None)), ..ViewPatch::default() };
        workspace.send_then(EditView { view, patch }, move |view| {
            workspace.toasts.done(format!("Updated “{}”.", view.name));
            workspace.go_to(&NamedView::saved(&view).page());
        });
    };
    action_button("button", "Update view".into(), update)
}

fn edit(view: ViewId, open: Memo<Option<NamedView>>) -> AnyView {
    let workspace = use_workspace();
    let submit = move |fields: Fields| {
        let patch =
            ViewPatch { name: Some(fields.text("name")), shared: Some(fields.is_ticked("shared")), query: None };
        workspace.perform(EditView { view, patch })
    };
    let delete = move || workspace.send_then(DeleteView { view }, move |()| workspace.go_to("tickets"));
    view! {
        <FormDialog button="Edit view" class="button quiet" title="Edit view" verb="Save" submit>
            {fields(open.into())}
        </FormDialog>
        <Confirm
            verb="Delete"
            object="view"
            consequence="The view will be gone for everyone who has it. Its tickets stay."
            confirmed=delete
        />
    }
    .into_any()
}

fn fields(view: Signal<Option<NamedView>>) -> AnyView {
    let name = move || view.get().map(|view| view.name);
    let shared = move || view.get().is_some_and(|view| view.shared == Some(true));
    view! {
        <Field label="Name">
            <input class="input" name="name" value=name autocomplete="off" maxlength=NAME_CHARS required autofocus />
        </Field>
        {may_contribute().then(|| view! {
            <label class="cluster">
                <input type="checkbox" name="shared" checked=shared /> "Share with the workspace"
            </label>
        })}
    }
    .into_any()
}
