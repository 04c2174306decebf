//! A plan that has been started: how it stands, its controls, and its steps.

use baton_domain::delegation::Meter;
use baton_domain::ids::{AssignmentId, PlanId};
use baton_domain::plans::{EditPlan, PlanPatch, PlanStatus, SteerPlan, Steering};
use baton_domain::tickets::TicketTag;
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::preview::step;
use crate::delegation::{MoneyField, cents, meter};
use crate::ui::{Confirm, Each, Fields, FormDialog, NumberField, Time, When, action_button};
use crate::workspace::{may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub id: PlanId,
    status: PlanStatus,
    summary: String,
    started_at: Timestamp,
    max_parallel: u32,
    meter: Meter,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Step {
    ticket: TicketTag,
    run: AssignmentId,
    agent: String,
    state: String,
    needs_a_person: bool,
}

#[cfg(feature = "ssr")]
impl From<&baton_domain::plans::Plan> for Running {
    fn from(plan: &baton_domain::plans::Plan) -> Self {
        use baton_domain::tickets::Status;

        let step = |baton_domain::plans::PlanStep { ticket, assignment: run }: &_| {
            let (state, needs_a_person) = match run.wait() {
                _ if ticket.status.is_terminal() => (ticket.status.label().into(), false),
                Some(wait) => (wait.in_words(), wait.is_stalled()),
                None if run.escalation.is_some() => ("It has a question.".into(), true),
                None if run.status.is_active() => (run.status.label().into(), false),
                None if ticket.status == Status::InReview => ("It waits for review.".into(), true),
                None => (run.status.label().into(), plan.status.is_live()),
            };
            Step { ticket: ticket.clone(), run: run.id, agent: run.agent.clone(), state, needs_a_person }
        };
        Self {
            id: plan.id,
            status: plan.status,
            summary: format!(
                "{} Up to {} run at once. Started by {}",
                plan.progress(),
                plan.max_parallel,
                plan.started_by.name
            ),
            started_at: plan.created_at,
            max_parallel: plan.max_parallel,
            meter: plan.meter,
            steps: plan.steps.iter().map(step).collect(),
        }
    }
}

#[component]
pub fn RunningPlan(plan: Memo<Running>) -> impl IntoView {
    let (workspace, editable, at) = (use_workspace(), may_contribute(), plan.read_untracked().started_at);
    let badge = move || match plan.read().status {
        PlanStatus::Running => "badge accent",
        PlanStatus::Paused => "badge warning",
        PlanStatus::Stopped => "badge",
        PlanStatus::Finished => "badge success",
    };
    let row = move |Step { ticket, run, agent, state, needs_a_person }| {
        let rest = view! {
            <span class:needs-person=needs_a_person class="muted">
                {state}
            </span>
            <a class="link" href=workspace.run_log_url(run)>
                {agent}
            </a>
        };
        step(&ticket, rest)
    };
    view! {
        <section aria-label="Plan">
            <div class="plan-heading">
                <h1 class="title">"Plan"</h1>
                <span class=badge>{move || plan.read().status.label()}</span>
                <When is=move || editable && plan.read().status.is_live()>{controls(plan)}</When>
            </div>
            <p class="muted">{move || plan.read().summary.clone()} " " <Time at /> "."</p>
            {move || Some(plan.read().meter).filter(|it| *it != Meter::default()).map(meter)}
            <ul class="plan-steps" aria-label="Steps">
                <Each
                    each=move || plan.read().steps.clone()
                    key=|it| (it.ticket.id, it.ticket.title.clone(), it.ticket.status, it.run, it.state.clone())
                    children=row
                />
            </ul>
        </section>
    }
    .into_any()
}

fn controls(plan: Memo<Running>) -> AnyView {
    let (workspace, id) = (use_workspace(), plan.read_untracked().id);
    let steer = move |steering| workspace.send(SteerPlan { plan: id, steering });
    let is_paused = move || plan.read().status == PlanStatus::Paused;
    let verb = Signal::derive(move || if is_paused() { "Resume" } else { "Pause" });
    let submit = move |fields: Fields| {
        let (seen, max_parallel, budget) = (plan.get_untracked(), fields.chosen("parallel"), cents(&fields));
        let patch = PlanPatch {
            max_parallel: max_parallel.filter(|&most| most != seen.max_parallel),
            budget_cents: (budget != seen.meter.budget_cents).then_some(budget),
        };
        workspace.perform(EditPlan { plan: id, patch })
    };
    view! {
        <div class="cluster push">
            <FormDialog button="Limits" title="The plan’s limits" verb="Save limits" submit>
                <NumberField label="Runs at once" name="parallel" value=move || Some(plan.read().max_parallel) />
                <MoneyField label="Budget in dollars" cents=Signal::derive(move || plan.read().meter.budget_cents) />
            </FormDialog>
            {action_button("button", verb, move || steer(if is_paused() { Steering::Resume } else { Steering::Pause }))}
            <Confirm
                verb="Stop"
                object="the plan"
                consequence="All of its work is cancelled, what waits and what is under way."
                confirmed=move || steer(Steering::Stop)
            />
        </div>
    }
    .into_any()
}
