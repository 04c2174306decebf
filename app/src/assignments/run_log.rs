//! One assignment in full: what was asked, how it went, and what came of it.

use baton_domain::assignments::{Assignment, LateResult};
use baton_domain::ids::AssignmentId;
use baton_domain::live::Topic;
use baton_domain::page::Page;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};

use super::actions::{AcceptButton, EscalateButton, actions};
use super::card::{Card, escalations, follow_ups, permission};
use super::run_facts::RunFacts;
use crate::Failure;
use crate::channels::{Entry, Source, Timeline};
use crate::coding::Transcript;
use crate::markdown::{Html, Prose};
use crate::ui::{Icon, Markup, Time, When, live_markup, use_path_part};
use crate::workspace::{Breadcrumbs, Loaded, may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunLog {
    assignment: Assignment,
    card: Card,
    /// Absent if the headline is all of it.
    description: Option<Html>,
    result: Option<Html>,
    change: Option<Markup>,
    late_result: Option<(LateResult, Html)>,
    chain: Option<Markup>,
    log: Page<Entry>,
}

#[server(prefix = "/fn", endpoint = "run_log", input = Json)]
async fn read_run_log(slug: String, assignment: String) -> Result<RunLog, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let id = assignment.parse().map_err(|_| baton_domain::Refusal::not_found("assignment", assignment))?;
    let paging = baton_domain::page::Paging::default();
    let (assignment, log) = futures::try_join!(baton.assignment(&actor, id), baton.run_log(&actor, id, &paging))?;
    let chain = crate::delegation::chain::around(&baton, &actor, &assignment).await?;
    let glossary = baton.glossary(&actor, None, &Entry::texts(&log)).await?;
    let asking_others = baton.asking_others(&actor, std::slice::from_ref(&assignment)).await?;
    crate::host::aside(move || {
        let render = |text: &str| Html::from_markdown(text, &actor.workspace);
        RunLog {
            description: Some(assignment.description.trim()).filter(|text| *text != assignment.headline()).map(render),
            result: assignment.result.as_deref().map(render),
            late_result: assignment.late_result.as_ref().map(|late| (late.clone(), render(&late.summary))),
            chain,
            change: crate::coding::summary::of_run(&assignment, Some(&actor.workspace)),
            card: Card::of(&assignment, &asking_others),
            log: Entry::page(log, Source::Run(id), &[], &actor.workspace, &glossary),
            assignment,
        }
    })
    .await
}

#[component]
pub fn RunLogPage() -> impl IntoView {
    let assignment = use_path_part("assignment");
    // What it delegates shows first as a change to its tree.
    let follows: fn(&RunLog) -> _ = |log| {
        vec![Topic::Run(log.assignment.id), Topic::Edits, if log.chain.is_some() { Topic::Work } else { Topic::Trees }]
    };
    view! { <Loaded follows key=move || assignment.get() read=read_run_log children=content /> }
}

fn content(run: Signal<RunLog>) -> AnyView {
    let assignment = Memo::new(move |_| run.read().assignment.clone());
    let card = Memo::new(move |_| run.read().card.clone());
    let (id, headline) = card.with_untracked(|it| (it.id, it.headline.clone()));
    let editable = may_contribute();
    let change = Memo::new(move |_| run.read().change.clone());
    let may_escalate = move || editable && assignment.with(|it| it.status.is_under_way() && it.escalation.is_none());
    let undo = use_workspace().url(&format!("automation/undo?assignment={id}"));
    let undo = editable.then(|| {
        view! {
            <a class="button quiet" href=undo>
                {Icon::Undo.view()}
                "Undo…"
            </a>
        }
    });
    let result = move || {
        let (html, title) = (run.read().result.clone()?, assignment.read().status.label());
        Some(view! {
            <section class="comment" aria-label="Result">
                <h2>{title}</h2>
                <Prose html />
            </section>
        })
    };
    view! {
        <Title text=headline.clone() />
        <header class="page-header">
            <Breadcrumbs page="assignments" name="Assignments">
                <span aria-current="page">"Run log"</span>
            </Breadcrumbs>
            <div class="cluster push">
                <When is=may_escalate>
                    <EscalateButton id />
                </When>
                {actions(card)}
                {undo}
            </div>
        </header>
        <article class="ticket">
            <div class="ticket-column">
                <h1 class="title">{headline}</h1>
                {run.read_untracked().description.clone().map(|html| view! { <Prose html /> })}
                {permission(card)}
                {move || escalations(&card.read())}
                {move || follow_ups(&card.read())}
                {result}
                {move || change.get().map(|change| change.view("change-summary"))}
                {move || run.read().late_result.clone().map(|(late, html)| late_result(id, late, html))}
            </div>
            <RunFacts assignment card />
            <div class="ticket-column">
                <Transcript run=id is_active=Memo::new(move |_| card.read().status.is_active()) />
                {live_markup(Memo::new(move |_| run.read().chain.clone()), "")}
                <section class="activity" aria-label="Run log">
                    <h2>"Run log"</h2>
                    <Timeline source=Source::Run(id) latest=Memo::new(move |_| run.read().log.clone()) />
                </section>
            </div>
        </article>
    }
    .into_any()
}

fn late_result(id: AssignmentId, LateResult { success, at, accepted_by, .. }: LateResult, html: Html) -> AnyView {
    let verdict = match accepted_by {
        Some(by) => view! { <span class="badge success">{format!("Accepted by {}", by.name)}</span> }.into_any(),
        None if !success => view! { <span class="badge error">"Failed"</span> }.into_any(),
        None => may_contribute().then(|| view! { <AcceptButton id /> }).into_any(),
    };
    view! {
        <section class="comment" aria-label="Late result">
            <div class="cluster">
                <h2>"Late result"</h2>
                <span class="meta">
                    <Time at />
                </span>
                <span class="push">{verdict}</span>
            </div>
            <Prose html />
        </section>
    }
    .into_any()
}
