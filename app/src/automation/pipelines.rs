//! The list of pipelines, each in words.

use baton_domain::ids::PrincipalRef;
use baton_domain::pipelines::{DeletePipeline, EditPipeline, Pipeline, PipelineFilter, PipelinePatch, Step};
use leptos::prelude::*;

use super::starters::STARTERS;
use super::{Catalog, may_keep, on_off_button, tabbed, with_catalog};
use crate::ui::{Confirm, Section, listed};
use crate::workspace::{Frame, may_contribute, use_frame, use_workspace};

#[component]
pub fn PipelinesPage() -> impl IntoView {
    tabbed(|| with_catalog(Signal::default(), content))
}

fn content(catalog: Signal<Catalog>) -> AnyView {
    let (workspace, all) = (use_workspace(), Signal::derive(move || catalog.read().pipelines.clone()));
    let starters = STARTERS.iter().map(|starter| {
        view! {
            <li>
                <a class="card" href=workspace.url(&format!("automation/pipelines/new?from={}", starter.slug))>
                    <b>{starter.title}</b>
                    <span class="meta">{starter.about}</span>
                </a>
            </li>
        }
    });
    let starters = may_contribute().then(|| {
        view! {
            <h3>"New pipeline"</h3>
            <ul class="starters">{starters.collect_view()}</ul>
        }
    });
    view! {
        <Section
            title="Pipelines"
            text="Steps that start by themselves when something happens to a ticket. No step changes a ticket."
        >
            {listed(("cards", "There are no pipelines."), all, |it| it.id, move |it| row(it, catalog))}
            {starters}
        </Section>
    }
    .into_any()
}

fn row(pipeline: Memo<Pipeline>, catalog: Signal<Catalog>) -> AnyView {
    let (workspace, frame) = (use_workspace(), use_frame());
    let Pipeline { id, name, owner, .. } = pipeline.get_untracked();
    let facts = move || {
        let (Pipeline { name, owner, enabled, trigger, filter, steps, .. }, frame) = (pipeline.get(), frame.read());
        let steps =
            steps.iter().map(|step| view! { <li>{describe(step, &catalog.read(), &frame)}</li> }).collect_view();
        view! {
            <h3 class="cluster">{name} {(!enabled).then(|| view! { <span class="badge">"Off"</span> })}</h3>
            <p class="meta">
                {format!("{}{} · Owned by {}", trigger.label(), conditions(&filter, &frame), owner.name)}
            </p>
            <ol class="numbered">{steps}</ol>
        }
    };
    let set_enabled = move |enabled| {
        let patch = PipelinePatch { enabled: Some(enabled), ..PipelinePatch::default() };
        workspace.send(EditPipeline { pipeline: id, patch });
    };
    let controls = may_keep(&owner).then(|| {
        view! {
            <a class="button quiet" href=workspace.url(&format!("automation/pipelines/{id}"))>
                "Edit"
            </a>
            {on_off_button(Signal::derive(move || pipeline.read().enabled), set_enabled)}
            <Confirm
                verb="Delete"
                object=name.clone()
                consequence="Its unfinished runs are cancelled. All of its runs stay on record."
                confirmed=move || workspace.send(DeletePipeline { pipeline: id })
            />
        }
    });
    view! {
        <li class="card" aria-label=move || pipeline.read().name.clone()>
            {facts}
            <div class="cluster">
                <a class="button" href=workspace.url(&format!("automation/runs?pipeline={id}"))>
                    "Runs"
                </a>
                {controls}
            </div>
        </li>
    }
    .into_any()
}

fn member_name(frame: &Frame, who: &PrincipalRef) -> String {
    frame.members.iter().find(|it| Some(it.id) == who.id()).map_or("a former member", |it| &it.name).to_owned()
}

fn conditions(PipelineFilter { project, label, priority, assignee }: &PipelineFilter, frame: &Frame) -> String {
    let project = project.as_ref().map(|wanted| {
        let found = frame.projects.iter().find(|(it, _)| Some(it.id) == wanted.id());
        format!(", in {}", found.map_or("a deleted project", |(it, _)| &it.name))
    });
    let label = label.as_ref().map(|label| format!(", labelled {label}"));
    let priority = priority.map(|priority| format!(", with the priority {priority}"));
    let assignee = assignee.as_ref().map(|who| format!(", with the assignee {}", member_name(frame, who)));
    [project, label, priority, assignee].into_iter().flatten().collect()
}

pub fn describe(step: &Step, catalog: &Catalog, frame: &Frame) -> String {
    match step {
        Step::Dispatch { agent, .. } => format!("Dispatch {}", member_name(frame, agent)),
        Step::Message { channel: None, .. } => "Comment on the ticket".into(),
        Step::Message { channel: Some(wanted), .. } => {
            let found = catalog.channels.iter().find(|it| Some(it.id) == wanted.id());
            format!("Post in {}", found.map_or("a ticket's channel".into(), ToString::to_string))
        }
        Step::Webhook { webhook, .. } => {
            let found = catalog.webhooks.iter().find(|it| it.id == *webhook);
            format!("Call {}", found.map_or("a deleted webhook", |it| &it.name))
        }
        Step::Approval { approver: None, .. } => "Wait for the owner’s approval".into(),
        Step::Approval { approver: Some(who), .. } => format!("Wait for approval by {}", member_name(frame, who)),
    }
}
