//! Undoing a run, or an agent's changes over a span of time. Each choice is previewed as it is made.

use baton_domain::Code;
use baton_domain::members::PrincipalKind;
use baton_domain::undo::{Kept, StoppedRun, Undo, UndoReport, UndoneTicket};
use jiff::Timestamp;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::{tabbed, ticket_link};
use crate::Failure;
use crate::ui::{Field, Fields, Icon, Notice, Section, action_button, effect, options, use_query};
use crate::workspace::{Framed, may_contribute, use_frame, use_workspace};

#[server(prefix = "/fn", endpoint = "preview_undo", input = Json)]
async fn preview_undo(slug: String, undo: Undo) -> Result<UndoReport, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.preview_undo(&actor, undo).await?)
}

#[derive(Clone)]
enum Stage {
    Unchosen,
    Waiting,
    Previewed(Undo, UndoReport),
    Done(UndoReport),
    Failed(Failure),
}

#[component]
pub fn UndoPage() -> impl IntoView {
    let query = use_query();
    let assignment = Memo::new(move |_| query.text("assignment"));
    let content = move || content(assignment.get());
    tabbed(|| view! { <Framed>{content}</Framed> }.into_any())
}

fn content(assignment: Option<String>) -> AnyView {
    if !may_contribute() {
        return view! { <p class="muted">"Only a member can undo an agent’s changes."</p> }.into_any();
    }
    let (workspace, form, stage) = (use_workspace(), NodeRef::<html::Form>::new(), RwSignal::new(Stage::Unchosen));
    let (inputs, assignment) = (inputs(assignment.as_deref()), StoredValue::new(assignment));
    let asked = StoredValue::new(0);
    let preview = move || {
        let Some(fields) = form.get().map(|form| Fields::of(&form)) else { return };
        let chosen = assignment.with_value(|assignment| chosen(assignment.as_deref(), &fields));
        let turn = asked.try_update_value(|asked| {
            *asked += 1;
            *asked
        });
        stage.set(if chosen.is_some() { Stage::Waiting } else { Stage::Unchosen });
        let (Some(undo), slug) = (chosen, workspace.slug()) else { return };
        spawn_local(async move {
            let answer = async { Ok(Stage::Previewed(undo.clone()?, preview_undo(slug, undo?).await?)) }.await;
            if asked.try_get_value() == turn {
                stage.set(answer.unwrap_or_else(Stage::Failed));
            }
        });
    };
    effect(preview);

    let apply = move || {
        let Stage::Previewed(undo, report) = stage.get_untracked() else { return };
        let done = workspace.run(Undo { preview: Some(report.fingerprint.clone()), ..undo.clone() });
        stage.set(Stage::Waiting);
        spawn_local(async move {
            match done.await {
                Ok(report) => _ = stage.try_set(Stage::Done(report)),
                Err(failure) => {
                    let is_outdated = failure.code() == Code::VersionConflict;
                    workspace.toasts.failed(failure);
                    if stage.try_set(Stage::Previewed(undo, report)).is_none() && is_outdated {
                        untrack(preview);
                    }
                }
            }
        });
    };
    view! {
        <Section
            title="Undo"
            text="Take back an agent’s changes to tickets. What anyone has changed since is kept, tickets that it \
            created go to the trash, and comments stay."
        >
            <form
                aria-label="What to undo"
                node_ref=form
                on:change=move |_| preview()
                on:submit=|event| event.prevent_default()
            >
                {inputs}
            </form>
            {move || outcome(stage.get(), apply)}
        </Section>
    }
    .into_any()
}

fn outcome(stage: Stage, apply: impl Fn() + Send + 'static) -> AnyView {
    let remark = |text: &'static str| view! { <p class="muted">{text}</p> }.into_any();
    match stage {
        Stage::Unchosen => remark("Choose an agent and a time to see what would be undone."),
        Stage::Waiting => remark("Working…"),
        Stage::Failed(failure) => view! { <Notice>{failure.to_string()}</Notice> }.into_any(),
        Stage::Previewed(_, report) if report.changed() + report.cancelled == 0 => view! {
            <p>"There is nothing to undo."</p>
            {tickets(report)}
        }
        .into_any(),
        Stage::Previewed(_, report) => view! {
            <div class="cluster wrapping">
                <p>
                    <b>"Preview: "</b>
                    {report.summary()}
                </p>
                {action_button("button danger push", "Undo these changes".into(), apply)}
            </div>
            {tickets(report)}
        }
        .into_any(),
        Stage::Done(report) => view! {
            <p class="notice success" role="status">
                {Icon::Check.view()}
                <span>
                    <b>"Undone: "</b>
                    {report.summary()}
                </span>
            </p>
            {tickets(report)}
        }
        .into_any(),
    }
}

fn inputs(assignment: Option<&str>) -> AnyView {
    if let Some(id) = assignment {
        let log = id.parse().ok().map(|id| use_workspace().run_log_url(id));
        return view! {
            <div class="cluster wrapping">
                <a class="link" href=log>
                    "The run to undo"
                </a>
                <label class="cluster">
                    <input type="checkbox" name="delegated" />
                    "With all that it delegated"
                </label>
            </div>
        }
        .into_any();
    }
    let frame = use_frame().get_untracked();
    let agents = frame.agents().map(|it| (it.id.to_string(), it.name.clone()));
    let agents =
        agents.chain(crate::members::former_pairs(frame.former.iter().filter(|it| it.kind == PrincipalKind::Agent)));
    let agents = options([(String::new(), "Choose an agent".to_owned())].into_iter().chain(agents), "");
    view! {
        <div class="form-row wide">
            <Field label="Agent">
                <select class="input" name="agent">
                    {agents}
                </select>
            </Field>
            <Field label="From">
                <input class="input" type="datetime-local" name="since" />
            </Field>
            <Field label="Until" hint="Empty for now.">
                <input class="input" type="datetime-local" name="until" />
            </Field>
        </div>
    }
    .into_any()
}

/// Nothing while the form is incomplete.
fn chosen(assignment: Option<&str>, fields: &Fields) -> Option<Result<Undo, Failure>> {
    if let Some(id) = assignment {
        let delegated = fields.is_ticked("delegated");
        return Some(id.parse().map(|id| Undo { assignment: Some(id), delegated, ..Undo::default() }).map_err(Failure));
    }
    // The browser reads a date and time without an offset in the viewer's zone.
    let time = |name| Timestamp::from_millisecond(js_sys::Date::parse(&fields.chosen::<String>(name)?) as i64).ok();
    let (agent, since) = (fields.chosen::<String>("agent")?.into(), time("since")?);
    Some(Ok(Undo { agent: Some(agent), since: Some(since), until: time("until"), ..Undo::default() }))
}

/// Those with something kept come first, since they are the ones to look at.
fn tickets(mut report: UndoReport) -> AnyView {
    report.tickets.sort_by_key(|it| it.kept.is_empty());
    let row = |UndoneTicket { ticket, trashed, restored, kept, .. }| {
        let kept = kept.into_iter().map(|Kept { field, reason }| {
            let what = field.map_or("Kept".to_owned(), |field| format!("Kept: {}", field.label()));
            view! {
                <li>
                    <span class="badge warning">{what}</span>
                    " "
                    {reason}
                </li>
            }
        });
        let undone = trashed
            .then(|| "Move it to the trash".to_owned())
            .into_iter()
            .chain(restored.iter().map(|it| it.as_undoing()));
        view! {
            <li class="run">
                {ticket_link("run-title truncate", ticket)}
                <ul class="meta">
                    {kept.collect_view()} {undone.map(|line| view! { <li>{line}</li> }).collect_view()}
                </ul>
            </li>
        }
    };
    let stopped = |StoppedRun { id, agent, channel }| {
        let text = format!("Cancel the run of {agent} in {channel}");
        view! {
            <li class="run">
                <a class="run-title truncate" href=use_workspace().run_log_url(id)>
                    {text}
                </a>
            </li>
        }
    };
    let runs: Vec<_> = report.runs.into_iter().map(stopped).collect();
    view! {
        {(!runs.is_empty())
            .then(|| {
                view! {
                    <ul class="card runs" aria-label="Runs">
                        {runs}
                    </ul>
                }
            })}
        <ul class="card runs" aria-label="Tickets">
            {report.tickets.into_iter().map(row).collect_view()}
        </ul>
    }
    .into_any()
}
