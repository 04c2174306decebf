//! A handoff on its ticket: what was agreed, how it stands, and each attempt at it.

use baton_domain::handoffs::{Handoff, HandoffStatus};
#[cfg(feature = "ssr")]
use baton_domain::{assignments::Assignment, members::Workspace, tickets::Ticket};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::Controls;
use super::receipt::{Verdict, criteria, receipt, rejection};
use crate::assignments::{Card, run_badge};
use crate::markdown::{Html, Prose};
use crate::ui::{Icon, Moment, Time, When, use_clock};
use crate::workspace::{may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandoffView {
    handoff: Handoff,
    /// The contract's longer texts, by name.
    terms: Vec<(String, Html)>,
    result: Option<Html>,
    evidence: Vec<Html>,
    /// For each rejection, what the receipt had said.
    rejected: Vec<Html>,
}

#[cfg(feature = "ssr")]
impl HandoffView {
    pub fn new(mut handoff: Handoff, ticket: &Ticket, runs: &[Assignment], workspace: &Workspace) -> Self {
        if let Some(attempt) = runs.iter().find(|run| run.id == handoff.assignment_id) {
            handoff.agent.clone_from(&attempt.agent);
        }
        let (contract, render) = (&handoff.contract, |text: &str| Html::from_markdown(text, workspace));
        let terms = [
            // The ticket's description is the task, until someone edits it.
            ("Task", Some(&contract.task).filter(|task| **task != ticket.description)),
            ("Context", contract.context.as_ref()),
            ("Output format", contract.output_format.as_ref()),
        ];
        let terms = terms.into_iter().filter_map(|(name, text)| Some((name.to_owned(), render(text?)))).collect();
        let evidence = handoff.receipt.iter().flat_map(|it| &it.evidence).map(|text| render(text.trim())).collect();
        let rejected = handoff.rejections.iter().map(|it| &it.receipt);
        let rejected = rejected.map(|it| render(&format!("{}\n\n{}", it.result, it.evidence.join("\n\n")))).collect();
        Self { terms, evidence, rejected, result: handoff.receipt.as_ref().map(|it| render(&it.result)), handoff }
    }
}

/// `assignments` are the ticket's, newest first.
#[component]
pub fn HandoffPanel(view: Memo<Option<HandoffView>>, assignments: Memo<Vec<Card>>) -> impl IntoView {
    // A ticket that has been handed off keeps its handoff.
    let is_handed_off = Memo::new(move |_| view.read().is_some());
    move || is_handed_off.get().then(|| untrack(|| panel(view, assignments)))
}

fn panel(view: Memo<Option<HandoffView>>, assignments: Memo<Vec<Card>>) -> Option<AnyView> {
    let first = view.get_untracked()?;
    let view = Memo::new(move |_| view.get().unwrap_or_else(|| first.clone()));
    let handoff = Memo::new(move |_| view.read().handoff.clone());
    let (editable, task_id) = (may_contribute(), move || handoff.read_untracked().contract.task_id.clone());
    let (may_act, finished) =
        (move || editable && handoff.read().is_open(), Signal::derive(move || handoff.read().receipt.is_some()));
    let term = |(name, html): (String, Html)| {
        view! {
            <dt>{name}</dt>
            <dd>
                <Prose html />
            </dd>
        }
    };
    let submitted = Memo::new(move |_| view.with(|it| it.handoff.receipt.clone().zip(it.result.clone())));
    let rejections = Memo::new(move |_| {
        view.with(|it| it.handoff.rejections.iter().cloned().zip(it.rejected.iter().cloned()).collect::<Vec<_>>())
    });
    let evidence = Memo::new(move |_| view.read().evidence.clone());
    let panel = view! {
        <section class="handoff" aria-label="Handoff">
            <header>
                <h2>"Handoff"</h2>
                <code class="meta truncate">{task_id()}</code>
                {move || standing(&handoff.read())}
                <div class="run-actions push">
                    <When is=may_act>
                        <Controls
                            task_id=task_id()
                            finished
                            deadline=Signal::derive(move || Some(handoff.read().contract.deadline))
                        />
                    </When>
                </div>
            </header>
            <dl class="terms">
                {move || parties(&handoff.read())} {move || view.get().terms.into_iter().map(term).collect_view()}
            </dl>
            {move || criteria(&handoff.read(), &evidence.read())}
            {move || submitted.get().map(|(submitted, html)| receipt(submitted, html))}
            <When is=move || may_act() && finished.get()>
                <Verdict task_id=task_id() />
            </When>
            {move || outcome(&handoff.read())}
            <div class="attempts" hidden=move || handoff.read().attempts == 1 && rejections.read().is_empty()>
                <h3>"Attempts"</h3>
                <ol aria-label="Attempts">{move || attempts(&assignments.read())}</ol>
                {move || rejections.get().into_iter().map(rejection).collect_view()}
            </div>
        </section>
    };
    Some(panel.into_any())
}

fn standing(handoff: &Handoff) -> AnyView {
    let (class, status) = match handoff.status {
        HandoffStatus::Pending => ("badge", "Pending"),
        HandoffStatus::Acknowledged => ("badge accent", "Acknowledged"),
        HandoffStatus::InProgress if handoff.receipt.is_some() => ("badge warning", "Awaiting verification"),
        HandoffStatus::InProgress => ("badge accent", "In progress"),
        HandoffStatus::Complete => ("badge success", "Complete"),
        HandoffStatus::Failed => ("badge error", "Failed"),
    };
    let is_late = handoff.is_open() && handoff.receipt.is_none() && handoff.contract.deadline < use_clock().now();
    let warnings = [(handoff.overdue, "Overdue: not acknowledged"), (is_late, "Past its deadline")];
    let warning =
        |(applies, text): (bool, &'static str)| applies.then(|| view! { <span class="badge error">{text}</span> });
    view! {
        <span class=class>{status}</span>
        {warnings.map(warning)}
    }
    .into_any()
}

fn parties(Handoff { sender, agent, fallback_agent, contract, .. }: &Handoff) -> AnyView {
    let fallback = fallback_agent.as_ref().map(|agent| format!(", or else {}", agent.name)).unwrap_or_default();
    view! {
        <dt>"From"</dt>
        <dd>{format!("{} to {agent}{fallback}", sender.name)}</dd>
        <dt>"Deadline"</dt>
        <dd>
            <Moment at=contract.deadline />
        </dd>
    }
    .into_any()
}

fn outcome(handoff: &Handoff) -> Option<AnyView> {
    let (class, icon, text) = match (&handoff.failure, &handoff.verified_by) {
        (Some(why), _) => ("notice error", Icon::Alert, why.clone()),
        (_, Some(by)) => ("notice success", Icon::Check, format!("Verified by {}.", by.name)),
        _ if handoff.closed_without_receipt => ("notice warning", Icon::Alert, "Closed without a receipt.".into()),
        _ => return None,
    };
    Some(view! { <p class=class>{icon.view()} <span>{text}</span></p> }.into_any())
}

fn attempts(assignments: &[Card]) -> AnyView {
    let workspace = use_workspace();
    let row = |(number, attempt): (u32, &Card)| {
        view! {
            <li class="cluster">
                <a class="link" href=workspace.run_log_url(attempt.id)>
                    {format!("{number}. {}", attempt.agent)}
                </a>
                {run_badge(attempt.status, attempt.rejected)}
                <span class="muted truncate">{attempt.latest.clone()}</span>
                <span class="meta push">
                    <Time at=attempt.created_at />
                </span>
            </li>
        }
    };
    (1..).zip(assignments.iter().rev().filter(|it| it.is_handoff)).map(row).collect_view().into_any()
}
