//! The dialog that makes or edits a project.

use baton_domain::ids::PrincipalId;
use baton_domain::limits::NAME_CHARS;
use baton_domain::projects::Visibility;
use baton_domain::projects::{Color, CreateProject, EditProject, Project};

use leptos::prelude::*;

use super::project_icon;
use crate::members;
use crate::ui::{Field, Fields, Icon, Submit, action_button, first_text, options, until_hydrated};
use crate::workspace::{Answer, has_left, may_contribute, use_frame, use_workspace};
use crate::writing::{EditDialog, Editing};

fn read(fields: &Fields) -> CreateProject {
    CreateProject {
        name: fields.text("name"),
        description: Some(fields.text("description")),
        color: fields.chosen("color"),
        lead: fields.chosen::<PrincipalId>("lead").map(Into::into),
        target_date: fields.chosen("target_date"),
        status: None,
        visibility: fields.chosen("visibility"),
    }
}

#[component]
pub fn NewProjectButton() -> impl IntoView {
    let (workspace, open) = (use_workspace(), RwSignal::new(false));
    let editing = Editing::new("new.project".into(), None.into(), |fields| Ok(read(fields).into()));
    let saved = move |answer: Answer| {
        _ = answer.read().map(|project: Project| workspace.go_to(&format!("projects/{}", project.id)))
    };
    may_contribute().then(|| {
        view! {
            <button
                type="button"
                class="button primary push"
                disabled=until_hydrated()
                on:click=move |_| open.set(true)
            >
                {Icon::Plus.view()}
                "New project"
            </button>
            <EditDialog title="New project" label="Project" open editing saved>
                <ProjectFields verb="Create project" />
            </EditDialog>
        }
    })
}

#[component]
pub fn EditProjectButton(project: Memo<Project>) -> impl IntoView {
    let (open, id) = (RwSignal::new(false), project.read_untracked().id);
    let edit = move |fields: &Fields| Ok(EditProject { project: id.into(), patch: read(fields).into_patch() }.into());
    let editing = Editing::new(format!("project.{id}"), Signal::derive(move || Some(project.read().version)), edit);
    view! {
        {action_button("button", "Edit".into(), move || open.set(true))}
        <EditDialog title="Edit project" label="Project" open editing>
            <ProjectFields verb="Save" project=project.get() />
        </EditDialog>
    }
}

#[component]
fn ProjectFields(verb: &'static str, #[prop(optional)] project: Option<Project>) -> impl IntoView {
    let frame = use_frame().read_untracked();
    let visibility = project.as_ref().map(|project| project.visibility).unwrap_or_default();
    let is_keeper = project.as_ref().is_none_or(|it| it.is_kept_by(frame.me.as_ref().map(|me| me.id), frame.role));
    let audiences =
        [(Visibility::Workspace, "The whole workspace"), (Visibility::Private, "Only its members and admins")];
    let (name, description, color, lead, target_date) = match project {
        Some(project) => (project.name, project.description, project.color, project.lead, project.target_date),
        None => (String::new(), String::new(), Color::Blue, None, None),
    };
    let mut leads = members::select_pairs(&[("", "No lead")], &frame.members);
    leads.extend(members::former_pairs(lead.iter().filter(|lead| has_left(lead.id))));
    let leads = options(leads, lead.map(|lead| lead.id.to_string()).unwrap_or_default());
    view! {
        <Field label="Name">
            <input class="input" name="name" autocomplete="off" maxlength=NAME_CHARS required autofocus value=name />
        </Field>
        <Field label="Description">
            <textarea
                class="input"
                name="description"
                placeholder="Markdown works here."
                inner_html=first_text(&description)
            ></textarea>
        </Field>
        <div class="form-row">
            <Field label="Lead">
                <select class="input" name="lead">
                    {leads}
                </select>
            </Field>
            <Field label="Target date">
                <input
                    class="input"
                    type="date"
                    name="target_date"
                    max="9999-12-31"
                    value=target_date.map(|date| date.to_string())
                />
            </Field>
        </div>
        <Field label="Visible to">
            <select class="input" name="visibility" disabled=!is_keeper>
                {options(audiences, visibility)}
            </select>
        </Field>
        <div class="form-actions">{swatches(Some(color), project_icon)} <Submit>{verb}</Submit></div>
    }
}

/// The field `color`. `mark` draws each choice.
pub fn swatches(chosen: Option<Color>, mark: fn(Color) -> AnyView) -> AnyView {
    let swatch = |&color: &Color| {
        view! {
            <label title=color.as_str()>
                <input
                    type="radio"
                    name="color"
                    value=color.as_str()
                    aria-label=color.as_str()
                    checked={Some(color) == chosen}
                />
                {mark(color)}
            </label>
        }
    };
    view! {
        <div class="swatches" role="radiogroup" aria-label="Colour">
            {Color::ALL.iter().map(swatch).collect_view()}
        </div>
    }
    .into_any()
}
