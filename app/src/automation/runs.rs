//! The runs of all pipelines, or of one.

use baton_domain::live::Topic;
use baton_domain::page::{Page, Paging};
use baton_domain::pipelines::{Run, RunStatus};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{tabbed, ticket_link};
use crate::Failure;
use crate::ui::{Pager, Section, Time, counted, listed, use_query};
use crate::workspace::{Loaded, use_workspace};

#[server(prefix = "/fn", endpoint = "pipeline_runs", input = Json)]
async fn read_runs(slug: String, pipeline: Option<String>, paging: Paging) -> Result<Page<Run>, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let filter = baton_domain::pipelines::RunFilter {
        pipeline: pipeline.map(|id| id.parse()).transpose()?,
        ..Default::default()
    };
    let mut runs = baton.pipeline_runs(&actor, &filter, &paging).await?;
    runs.items.iter_mut().flat_map(|run| &mut run.steps).for_each(|step| step.result = None);
    Ok(runs)
}

#[component]
pub fn RunsPage() -> impl IntoView {
    let query = use_query();
    let key = move || (query.text("pipeline"), query.paging());
    tabbed(|| {
        view! {
            <Loaded
                follows=|_| vec![Topic::Work]
                key
                read=|slug, (pipeline, paging)| read_runs(slug, pipeline, paging)
                children=content
            />
        }
        .into_any()
    })
}

fn content(page: Signal<Page<Run>>) -> AnyView {
    let runs = Signal::derive(move || page.get().items);
    view! {
        <Section title="Runs" text="One for each event that started a pipeline, newest first.">
            {listed(("card runs", "Nothing has run yet."), runs, |run| run.id, row)}
            <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
        </Section>
    }
    .into_any()
}

fn row(run: Memo<Run>) -> AnyView {
    let (workspace, Run { id, name, ticket, created_at, .. }) = (use_workspace(), run.get_untracked());
    let progress = move || run.with(|run| format!("{} of {}", run.position(), counted(run.steps.len() as i64, "step")));
    view! {
        <li class="run">
            <a class="run-title truncate" href=workspace.pipeline_run_url(id)>
                {name}
            </a>
            <div class="run-facts">
                {move || run.with(|run| badge(run.status, run.awaits_approval()))} <span>{progress}</span>
                {ticket_link("run-place truncate", ticket)} <Time at=created_at />
            </div>
        </li>
    }
    .into_any()
}

pub fn badge(status: RunStatus, awaits_approval: bool) -> AnyView {
    let (class, text) = match status {
        RunStatus::Running if awaits_approval => ("badge warning", "Awaiting approval"),
        RunStatus::Pending => ("badge", "Not started"),
        RunStatus::Running => ("badge accent", "Running"),
        RunStatus::Completed => ("badge success", "Completed"),
        RunStatus::Failed => ("badge error", "Failed"),
        RunStatus::Cancelled => ("badge", "Cancelled"),
    };
    view! { <span class=class>{text}</span> }.into_any()
}
