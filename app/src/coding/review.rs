//! The page on which a run's changes are read, beside what was asked, the check and the cost, and are judged.

use baton_domain::assignments::{Review, ReviewTicket};
use baton_domain::coding::LineComment;
use baton_domain::handoffs::VerifyReceipt;
use baton_domain::ids::{AssignmentId, TicketId};
use baton_domain::live::Topic;
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};

use super::comments::Comments;
use super::files::Files;
use crate::Failure;
use crate::markdown::{Html, Prose};
use crate::ui::{ClientForm, Field, Fields, FormDialog, Markup, Submit, When, use_path_part};
use crate::workspace::{Breadcrumbs, Loaded, Order, may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    run: AssignmentId,
    agent: String,
    title: String,
    ticket: Option<(TicketId, String)>,
    commit: Option<String>,
    summary: Option<Markup>,
    /// A handoff's criteria, or else the ticket's description.
    asked: Html,
    result: Html,
    awaits: Option<Verdict>,
    /// The run whose change has taken this one's place.
    successor: Option<AssignmentId>,
    /// How many files are not listed.
    left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Verdict {
    /// Of this run's result.
    Review(AssignmentId),
    /// Of this handoff's receipt.
    Receipt(String),
}

#[server(prefix = "/fn", endpoint = "changes", input = Json)]
async fn read_changes(slug: String, assignment: String) -> Result<Changes, Failure> {
    use baton_domain::coding::{DIFF_FILES, latest_change};
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let id = assignment.parse().map_err(|_| baton_domain::Refusal::not_found("assignment", assignment))?;
    let run = baton.assignment(&actor, id).await?;
    let detail = match run.ticket_id {
        Some(ticket) => Some(baton.ticket_detail(&actor, &ticket.into()).await?),
        None => None,
    };
    crate::host::aside(move || {
        let render = |text: &str| Html::from_markdown(text, &actor.workspace);
        let (ticket, handoff) =
            (detail.as_ref().map(|it| &it.ticket), detail.as_ref().and_then(|it| it.handoff.as_ref()));
        let runs = detail.as_ref().map_or(&[][..], |it| &it.assignments);
        let latest = latest_change(runs).map(|(latest, _)| latest);
        let review = ticket
            .and_then(|ticket| baton_domain::assignments::WorkOnTicket { ticket, runs, handoff }.awaiting_review());
        let receipt = handoff
            .filter(|it| it.is_open() && it.receipt.is_some())
            .map(|it| Verdict::Receipt(it.contract.task_id.clone()));
        let criteria = handoff.map(|it| it.contract.criteria_list()).or(ticket.map(|it| it.description.clone()));
        let branch = run.change.as_ref().map(|change| &change.branch);
        Changes {
            run: id,
            title: ticket.map_or_else(|| run.headline(), |ticket| ticket.title.clone()),
            ticket: ticket.map(|ticket| (ticket.id, ticket.key.clone())),
            commit: branch.map(|branch| branch.commit.clone()),
            summary: super::summary::of_run(&run, None),
            asked: render(criteria.as_deref().filter(|it| !it.trim().is_empty()).unwrap_or(&run.description)),
            result: render(run.result.as_deref().unwrap_or("Nothing yet.")),
            awaits: review
                .map(|it| Verdict::Review(it.id))
                .or(receipt)
                .filter(|_| latest.is_some_and(|it| it.id == id)),
            successor: latest.filter(|it| it.created_at > run.created_at).map(|it| it.id),
            left_out: branch.map_or(0, |branch| (branch.files as usize).saturating_sub(DIFF_FILES)),
            agent: run.agent,
        }
    })
    .await
}

#[component]
pub fn ChangesPage() -> impl IntoView {
    let assignment = use_path_part("assignment");
    let follows: fn(&Changes) -> _ =
        |it| it.ticket.iter().map(|(_, key)| Topic::Ticket(key.clone())).chain([Topic::Run(it.run)]).collect();
    view! { <Loaded follows key=move || assignment.get() read=read_changes children=content /> }
}

fn content(changes: Signal<Changes>) -> AnyView {
    let (workspace, Changes { run, agent, title, ticket, .. }) = (use_workspace(), changes.get_untracked());
    let editable = may_contribute();
    let comments = Comments::on(run, Memo::new(move |_| editable && changes.read().awaits.is_some()));
    let summary = Memo::new(move |_| changes.read().summary.clone());
    let remarks = move || {
        let Changes { successor, left_out, commit, .. } = &*changes.read();
        let later = successor.map(|later| {
            view! {
                <a class="notice warning link" href=workspace.url(&format!("assignments/{later}/diff"))>
                    "There is later work on this ticket. See its changes."
                </a>
            }
        });
        let more = (*left_out > 0).then(|| view! { <p class="notice warning">{format!("{left_out} more files are not listed. Read them on the branch.")}</p> });
        view! {
            {later}
            {more}
            {commit.is_none().then(|| view! { <p class="notice">"This run has reported no commit."</p> })}
        }
    };
    view! {
        <Title text=format!("Changes: {title}") />
        <header class="page-header">
            <Breadcrumbs page="assignments" name="Assignments">
                <span aria-current="page">"Changes"</span>
            </Breadcrumbs>
            <div class="cluster push">
                {ticket
                    .map(|(_, key)| {
                        view! {
                            <a class="button quiet" href=workspace.ticket_url(&key)>
                                {key.clone()}
                            </a>
                        }
                    })} <a class="button quiet" href=workspace.run_log_url(run)>
                    "Transcript"
                </a>
            </div>
        </header>
        <article class="changes">
            <aside class="changes-context" aria-label="Review">
                <h1 class="title">{title}</h1>
                {move || summary.get().map(|summary| summary.view("change-summary"))}
                <When is=move || comments.are_open.get()>{verdict(changes, comments)}</When>
                <section aria-label="What was asked">
                    <h2 class="meta">"What was asked"</h2>
                    <Prose html=Memo::new(move |_| changes.read().asked.clone()) />
                </section>
                <section aria-label="Result">
                    <h2 class="meta">{format!("What {agent} says")}</h2>
                    <Prose html=Memo::new(move |_| changes.read().result.clone()) />
                </section>
            </aside>
            <section class="changed-files" aria-label="Changed files">
                {remarks}
                <Files run commit=Memo::new(move |_| changes.read().commit.clone()) comments />
            </section>
        </article>
        {comments.dialog()}
    }
    .into_any()
}

fn verdict(changes: Signal<Changes>, comments: Comments) -> AnyView {
    let workspace = use_workspace();
    let send = move |accept, reason: Option<String>| {
        let (Changes { ticket, commit, awaits, .. }, all) = (changes.get_untracked(), comments.all.get_untracked());
        let order: Option<Order> = ticket.zip(awaits).map(|((ticket, _), awaits)| match awaits {
            Verdict::Review(run) => ReviewTicket {
                ticket: ticket.into(),
                review: Review { accept, reason, assignment_id: Some(run), commit, comments: all },
            }
            .into(),
            Verdict::Receipt(task_id) => {
                VerifyReceipt { task_id, accept, reason: Some(LineComment::spell_out(reason.as_deref(), &all)) }.into()
            }
        });
        let sent = futures::future::OptionFuture::from(order.map(|order| workspace.perform(order)));
        async move { sent.await.transpose() }.map_ok(move |_| comments.change(Vec::clear))
    };
    let has_comments = move || !comments.all.read().is_empty();
    view! {
        <p class="meta" hidden=has_comments>
            "Click a line’s number to comment on it."
        </p>
        {comments.list()}
        <div class="form-actions">
            <FormDialog
                button="Request changes"
                title="Request changes"
                verb="Send back"
                submit=move |fields: Fields| send(false, fields.chosen("reason"))
            >
                <Field label="Reason" hint="The agent goes on with this, and with your comments on lines.">
                    <textarea class="input short" name="reason" required=move || !has_comments() autofocus></textarea>
                </Field>
            </FormDialog>
            <ClientForm class="" label="Approve the changes" submit=move |_| send(true, None)>
                <Submit>"Approve"</Submit>
            </ClientForm>
        </div>
        <p class="meta" hidden=move || !has_comments()>
            "If you approve, your comments are kept in the ticket’s history, and the agent does not act on them."
        </p>
    }
    .into_any()
}
