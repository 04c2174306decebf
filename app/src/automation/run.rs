//! One run, with its steps as they are taken.

use baton_domain::ids::RunId;
use baton_domain::live::Topic;
use baton_domain::pipelines::{CancelRun, DecideStep, RetryRun, Run, RunStatus, RunStep};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::pipelines::describe;
use super::runs::badge;
use super::{Catalog, below, ticket_link};
use crate::Failure;
use crate::markdown::{Html, Prose};
use crate::ui::{Fields, FormDialog, ReasonField, Time, action_button, use_path_part};
use crate::workspace::{Loaded, may_contribute, use_frame, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunView {
    run: Run,
    /// For each step, its result or else the question that it asks.
    said: Vec<Option<Html>>,
    catalog: Catalog,
    may_decide: bool,
}

#[server(prefix = "/fn", endpoint = "pipeline_run", input = Json)]
async fn read_run(slug: String, run: String) -> Result<RunView, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let id = run.parse().map_err(|_| baton_domain::Refusal::not_found("run", run))?;
    let (mut run, catalog) = (baton.pipeline_run(&actor, id).await?, super::read_catalog(slug).await?);
    let may_decide = baton.may_decide_step(&actor, id).await?;
    let render = move |step: &mut RunStep| {
        Some(Html::from_markdown(&step.result.take().or(step.question.take())?, &actor.workspace))
    };
    crate::host::aside(move || RunView { said: run.steps.iter_mut().map(render).collect(), run, catalog, may_decide })
        .await
}

#[component]
pub fn RunPage() -> impl IntoView {
    let run = use_path_part("run");
    view! { <Loaded follows=|_| vec![Topic::Work] key=move || run.get() read=read_run children=content /> }
}

fn content(view: Signal<RunView>) -> AnyView {
    let (workspace, frame, editable) = (use_workspace(), use_frame(), may_contribute());
    let Run { id, name, ticket, trigger, by, owner, created_at, .. } = view.get_untracked().run;
    let is_own = super::may_keep(&owner);
    let state = Memo::new(move |_| view.with(|it| (it.run.status, it.run.awaits_approval())));
    let position = Memo::new(move |_| view.read().run.position());
    let may_decide = Memo::new(move |_| view.read().may_decide);
    let controls = move || {
        let cancel =
            || action_button("button quiet", "Cancel run".into(), move || workspace.send(CancelRun { run: id }));
        match state.get() {
            _ if !editable || !(is_own || may_decide.get()) => vec![],
            (_, true) if may_decide.get() => vec![approval_buttons(id, Some(position.get() + 1))],
            (RunStatus::Running, _) => vec![cancel()],
            (RunStatus::Failed, _) => vec![retry_button(id), cancel()],
            _ => vec![],
        }
    };
    let steps = move || {
        let RunView { run, said, catalog, .. } = view.get();
        let asks = run.awaits_approval();
        let steps = run.steps.into_iter().zip(said).enumerate().map(|(index, (step, said))| {
            let RunStep { step, status, assignment_id, started_at, finished_at, .. } = step;
            let log = assignment_id.map(|id| {
                view! {
                    <a class="link" href=workspace.run_log_url(id)>
                        "Run log"
                    </a>
                }
            });
            view! {
                <li class="card" aria-label=format!("Step {}", index + 1)>
                    <h2>{format!("{}. {}", index + 1, describe(&step, &catalog, &frame.read()))}</h2>
                    <div class="run-facts">
                        {badge(status, asks)} {finished_at.or(started_at).map(|at| view! { <Time at /> })} {log}
                    </div>
                    {said.map(|html| view! { <Prose html /> })}
                </li>
            }
        });
        steps.collect_view()
    };
    let content = view! {
        <section class="settings-section" aria-label="Run">
            <div class="cluster wrapping">
                <span role="status">{move || state.with(|&(status, asks)| badge(status, asks))}</span>
                {ticket_link("link truncate", ticket)}
                <div class="cluster push">{controls}</div>
            </div>
            <p class="meta">{format!("{} by {by} · ", trigger.kind().label())} <Time at=created_at /></p>
            <ol class="cards" aria-label="Steps">
                {steps}
            </ol>
        </section>
    };
    below(("automation/runs", "Runs"), name, content.into_any())
}

pub fn retry_button(run: RunId) -> AnyView {
    let workspace = use_workspace();
    action_button("button", "Retry".into(), move || workspace.send(RetryRun { run }))
}

pub fn approval_buttons(run: RunId, step: Option<usize>) -> AnyView {
    let workspace = use_workspace();
    let approve = move || workspace.send(DecideStep { run, step, approve: true, reason: None });
    let submit = move |fields: Fields| {
        workspace.perform(DecideStep { run, step, approve: false, reason: fields.chosen("reason") })
    };
    view! {
        {action_button("button", "Approve".into(), approve)}
        <FormDialog button="Reject" class="button quiet" title="Reject the step" verb="Reject and stop" submit>
            <ReasonField hint="Optional. The run stops here." />
        </FormDialog>
    }
    .into_any()
}
