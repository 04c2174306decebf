//! The form that builds a pipeline.

use baton_domain::Refusal;
use baton_domain::pipelines::{
    CreatePipeline, EditPipeline, MOST_STEPS, Pipeline, PipelineFilter, PipelinePatch, PipelineTrigger,
};
use baton_domain::tickets::Priority;
use leptos::prelude::*;

use super::starters::{BLANK, STARTERS};
use super::step_fields::{Draft, Kind, with_current};
use super::{Catalog, below, may_keep, with_catalog};
use crate::failure::FailurePage;
use crate::members::select_pairs;
use crate::ui::{Each, Field, Fields, Icon, Submit, on_change, options, until_hydrated, use_path_part, use_query};
use crate::workspace::{Answer, may_contribute, use_frame, use_workspace};
use crate::writing::{EditForm, Editing};

const LIST: (&str, &str) = ("automation", "Pipelines");

#[component]
pub fn NewPipelinePage() -> impl IntoView {
    with_catalog(Signal::default(), |catalog| {
        if !may_contribute() {
            return not_allowed("Viewers can only read. Ask an admin for the member role.");
        }
        let from = use_query().text::<String>("from");
        let starter = STARTERS.iter().find(|it| Some(it.slug) == from.as_deref()).unwrap_or(&BLANK);
        let steps = starter.steps.iter().enumerate().map(|(serial, &(kind, text))| Draft::new(serial, kind, text));
        let name = if starter.steps.is_empty() { "" } else { starter.title };
        below(LIST, "New pipeline".into(), form(catalog, None, name.into(), starter.trigger, steps.collect()))
    })
}

#[component]
pub fn PipelinePage() -> impl IntoView {
    with_catalog(use_path_part("pipeline").into(), |catalog| {
        let id = use_path_part("pipeline").get();
        let Some(pipeline) = catalog.read().pipelines.iter().find(|it| it.id.to_string() == id).cloned() else {
            return view! { <FailurePage failure=Refusal::not_found("pipeline", id).into() /> }.into_any();
        };
        if !may_keep(&pipeline.owner) {
            return not_allowed("A pipeline is changed by its owner, or by an admin.");
        }
        let steps = pipeline.steps.iter().enumerate().map(|(serial, step)| Draft::of(serial, step)).collect();
        let (name, trigger) = (pipeline.name.clone(), pipeline.trigger);
        below(LIST, name.clone(), form(catalog, Some(pipeline), name, trigger, steps))
    })
}

fn not_allowed(why: &str) -> AnyView {
    view! { <FailurePage failure=Refusal::forbidden(why).into() /> }.into_any()
}

fn form(
    catalog: Signal<Catalog>,
    saved: Option<Pipeline>,
    name: String,
    trigger: PipelineTrigger,
    steps: Vec<Draft>,
) -> AnyView {
    let (workspace, id) = (use_workspace(), saved.as_ref().map(|it| it.id));
    let (serials, drafts) = (StoredValue::new(steps.len()), RwSignal::new(steps));
    let order = move |fields: &Fields| {
        let (name, trigger) = (fields.text("name"), fields.chosen("trigger").unwrap_or(trigger));
        let filter = Some(PipelineFilter {
            project: fields.chosen::<String>("project").map(Into::into),
            label: fields.chosen("label"),
            priority: fields.chosen("priority"),
            assignee: fields.chosen::<String>("assignee").map(Into::into),
        });
        let steps =
            Draft::all_in(&fields.entries()).iter().map(|draft| draft.read(fields)).collect::<Result<_, _>>()?;
        let new = CreatePipeline { name, trigger, filter, steps, enabled: None };
        Ok(match id {
            Some(pipeline) => EditPipeline { pipeline, patch: PipelinePatch::from(new) }.into(),
            None => new.into(),
        })
    };
    let place = id.map_or_else(|| format!("new.pipeline.{name}"), |id| format!("pipeline.{id}"));
    let kept = crate::writing::Draft::at(&place);
    let editing = Editing::new(place, saved.as_ref().map(|it| it.version).into(), order);
    // Steps that are there already stay, with any choice of theirs that is no longer offered.
    let restore = Callback::new(move |entries: Vec<(String, String)>| {
        let steps = Draft::all_in(&entries);
        serials.update_value(|serial| *serial = steps.iter().map(|step| step.serial).fold(*serial, usize::max));
        drafts.set(steps);
    });
    let done = move |_: Option<Answer>| workspace.go_to(LIST.0);
    let reshaped = RwSignal::new(0);
    on_change(move || drafts.track(), move || *reshaped.write() += 1);
    let asleep = until_hydrated();
    let adder = move |kind: Kind| {
        let add = move |_| {
            serials.update_value(|serial| *serial += 1);
            drafts.write().push(Draft::new(serials.get_value(), kind, ""));
        };
        let is_full = move || asleep() || drafts.read().len() >= MOST_STEPS;
        view! {
            <button type="button" class="button" disabled=is_full on:click=add>
                {Icon::Plus.view()}
                {kind.title()}
            </button>
        }
    };
    let (triggers, filter) = (PipelineTrigger::ALL.iter().map(|it| (it, it.label())), saved.map(|it| it.filter));
    view! {
        <EditForm label="Pipeline" editing done shape=(restore, reshaped.into())>
            <Field label="Name">
                <input class="input" name="name" value=name autocomplete="off" required />
            </Field>
            <Field label="When">
                <select class="input" name="trigger">
                    {options(triggers, trigger)}
                </select>
            </Field>
            {filter_fields(filter.unwrap_or_default())}
            <h2>"Steps"</h2>
            <ol class="cards">
                <Each
                    each=move || drafts.get()
                    key=|draft| (draft.serial, draft.kind.title())
                    children=move |draft| step(draft, drafts, catalog)
                />
            </ol>
            <div class="cluster wrapping" role="group" aria-label="Add a step">
                {Kind::ALL.map(adder).collect_view()}
            </div>
            <p class="meta">
                "A text can use " <code>"{{ ticket.title }}"</code>
                " (or key, description, status, priority, labels, assignee, team, project, parent, due_date, \
                 start_date, estimate, \
                 error_message, pull_requests), " <code>"{{ actor }}"</code> ", " <code>"{{ previous.result }}"</code>
                ", " <code>"{{ step1.result }}"</code> " and " <code>"{% if … %}"</code> "."
            </p>
            <div class="form-actions">
                <a class="button quiet" href=workspace.url(LIST.0) on:click=move |_| kept.discard()>
                    "Cancel"
                </a>
                <Submit>"Save pipeline"</Submit>
            </div>
        </EditForm>
    }
    .into_any()
}

fn filter_fields(PipelineFilter { project, label, priority, assignee }: PipelineFilter) -> AnyView {
    let frame = use_frame().get_untracked();
    let select = |label, name: &'static str, mut pairs: Vec<(String, String)>, current: Option<String>| {
        pairs.insert(0, (String::new(), "Any".to_owned()));
        let current = current.unwrap_or_default();
        let choices = options(with_current(pairs, &current), current);
        view! {
            <Field label>
                <select class="input" name=name>
                    {choices}
                </select>
            </Field>
        }
    };
    let projects = frame.projects.iter().map(|(it, _)| (it.id.to_string(), it.name.clone())).collect();
    let priorities = Priority::RANKED.map(|it| (it.to_string(), it.label().to_owned())).into();
    view! {
        <div class="form-row" role="group" aria-label="Only tickets with">
            {select("Project", "project", projects, project.map(|it| it.to_string()))}
            <Field label="Label">
                <input class="input" name="label" value=label placeholder="Any" autocomplete="off" />
            </Field>
            {select("Priority", "priority", priorities, priority.map(|it| it.to_string()))}
            {select("Assignee", "assignee", select_pairs(&[], &frame.members), assignee.map(|it| it.to_string()))}
        </div>
    }
    .into_any()
}

fn step(draft: Draft, drafts: RwSignal<Vec<Draft>>, catalog: Signal<Catalog>) -> AnyView {
    let (serial, title, asleep) = (draft.serial, draft.kind.title(), until_hydrated());
    let index = Memo::new(move |_| drafts.read().iter().position(|it| it.serial == serial).unwrap_or_default());
    let move_up = move |_| {
        let index = index.get_untracked();
        drafts.write().swap(index.saturating_sub(1), index);
    };
    let remove = move |_| drafts.write().retain(|it| it.serial != serial);
    view! {
        <li class="card" aria-label=move || format!("Step {}", index.get() + 1)>
            <div class="cluster">
                <h3>{move || format!("{}. {title}", index.get() + 1)}</h3>
                <button
                    type="button"
                    class="button quiet push"
                    disabled=move || asleep() || index.get() == 0
                    on:click=move_up
                >
                    "Move up"
                </button>
                <button type="button" class="button quiet" disabled=asleep on:click=remove>
                    "Remove"
                </button>
            </div>
            {draft.fields(&catalog.get_untracked())}
        </li>
    }
    .into_any()
}
