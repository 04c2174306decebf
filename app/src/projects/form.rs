//! The dialog that makes or edits a project.

use baton_domain::ids::PrincipalId;
use baton_domain::limits::NAME_CHARS;
use baton_domain::projects::{Color, CreateProject, EditProject, Project, ProjectPatch};
use futures::TryFutureExt;
use leptos::prelude::*;

use super::project_icon;
use crate::members;
use crate::ui::{ClientForm, Dialog, Each, Field, Fields, Icon, Submit, action_button, options, until_hydrated};
use crate::workspace::{may_contribute, use_frame, use_workspace};

#[component]
pub fn NewProjectButton() -> impl IntoView {
    let (workspace, open) = (use_workspace(), RwSignal::new(false));
    let create = move |fields: Fields| {
        let project = CreateProject {
            name: fields.text("name"),
            description: Some(fields.text("description")),
            color: fields.chosen("color"),
            lead: fields.chosen::<PrincipalId>("lead").map(Into::into),
            target_date: fields.chosen("target_date"),
            status: None,
        };
        workspace.run(project).map_ok(move |project| workspace.go_to(&format!("projects/{}", project.id)))
    };
    may_contribute().then(|| {
        view! {
            <button
                type="button"
                class="button primary push"
                disabled=until_hydrated()
                on:click=move |_| open.set(true)
            >
                {Icon::Plus.view()} "New project"
            </button>
            <Dialog title="New project" open>
                <ClientForm label="Project" submit=create><ProjectFields verb="Create project" /></ClientForm>
            </Dialog>
        }
    })
}

#[component]
pub fn EditProjectButton(project: Memo<Project>) -> impl IntoView {
    let (workspace, open) = (use_workspace(), RwSignal::new(false));
    // The project as the form shows it, which holds still while the dialog is open.
    let seen = Memo::new(move |seen: Option<&Project>| match (open.get(), seen) {
        (true, Some(seen)) => seen.clone(),
        _ => project.get(),
    });
    let edition = Memo::new(move |last: Option<&u32>| seen.with(|_| last.map_or(0, |last| last + 1)));
    // Only what was changed is sent, so someone else's edit to another field stays.
    let save = move |fields: Fields| {
        let seen = seen.get_untracked();
        let (lead, target_date) = (fields.chosen::<PrincipalId>("lead"), fields.chosen("target_date"));
        let patch = ProjectPatch {
            name: Some(fields.text("name")).filter(|name| *name != seen.name),
            description: Some(fields.text("description")).filter(|description| *description != seen.description),
            color: fields.chosen("color").filter(|color| *color != seen.color),
            lead: (lead != seen.lead.map(|lead| lead.id)).then(|| lead.map(Into::into)),
            target_date: (target_date != seen.target_date).then_some(target_date),
            status: None,
        };
        workspace.perform(EditProject { project: seen.id.into(), patch }).map_ok(move |()| _ = open.try_set(false))
    };
    view! {
        {action_button("button", "Edit".into(), move || open.set(true))}
        <Dialog title="Edit project" open>
            <ClientForm label="Project" keep=true submit=save>
                <Each each=move || [seen.get()] key=move |_| edition.get() let:project>
                    <ProjectFields verb="Save" project />
                </Each>
            </ClientForm>
        </Dialog>
    }
}

#[component]
fn ProjectFields(verb: &'static str, #[prop(optional)] project: Option<Project>) -> impl IntoView {
    let (name, description, color, lead, target_date) = match project {
        Some(project) => (project.name, project.description, project.color, project.lead, project.target_date),
        None => (String::new(), String::new(), Color::Blue, None, None),
    };
    let leads = members::select_pairs(&[("", "No lead")], &use_frame().read_untracked().members);
    let leads = options(leads, lead.map(|lead| lead.id.to_string()).unwrap_or_default());
    let swatch = |&swatch: &Color| {
        view! {
            <label title=swatch.as_str()>
                <input
                    type="radio"
                    name="color"
                    value=swatch.as_str()
                    aria-label=swatch.as_str()
                    checked={swatch == color}
                />
                {project_icon(swatch)}
            </label>
        }
    };
    view! {
        <Field label="Name">
            <input class="input" name="name" autocomplete="off" maxlength=NAME_CHARS required autofocus value=name />
        </Field>
        <Field label="Description">
            <textarea
                class="input"
                name="description"
                placeholder="Markdown works here."
                prop:value=description
            ></textarea>
        </Field>
        <div class="form-row">
            <Field label="Lead"><select class="input" name="lead">{leads}</select></Field>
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
        <div class="form-actions">
            <div class="swatches" role="radiogroup" aria-label="Colour">
                {Color::ALL.iter().map(swatch).collect_view()}
            </div>
            <Submit>{verb}</Submit>
        </div>
    }
}
