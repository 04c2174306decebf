//! The short forms in which tools show things. What is unset is left out, and long texts are clipped.

use baton_domain::agents::Agent;
use baton_domain::assignments::{Assignment, FollowUp};
use baton_domain::channels::Message;
use baton_domain::delegation::Meter;
use baton_domain::handoffs::Handoff;
use baton_domain::inbox::InboxItem;
use baton_domain::iterations::IterationReport;
use baton_domain::limits::{clipped, headline};
use baton_domain::page::Page;
use baton_domain::pictures::RunReport;
use baton_domain::plans::{Plan, PlanStep};
use baton_domain::projects::Project;
use baton_domain::schedule::{Forecast, Risk, Timeline};
use baton_domain::templates::Template;
use baton_domain::tickets::TicketRow;
use serde_json::{Value, json};

const LABELS: usize = 5;
const BLOCKERS: usize = 20;
const STEPS: usize = 50;
const RISKS: usize = 20;
const REASONS: usize = 3;
const LINE_CHARS: usize = 200;
const PASSAGE_CHARS: usize = 1_000;

/// The object without its nulls and empty lists.
pub fn sparse(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}

pub fn ticket(it: &TicketRow) -> Value {
    let (labels, more) = it.labels.split_at(it.labels.len().min(LABELS));
    sparse(json!({
        "key": it.key,
        "version": it.version,
        "title": clipped(&it.title, LINE_CHARS),
        "status": it.status,
        "priority": it.priority,
        "labels": labels,
        "more_labels": (!more.is_empty()).then_some(more.len()),
        "assignee": it.assignee.as_ref().map(|assignee| &assignee.name),
        "parent": it.parent,
        "project": it.project.as_ref().map(|project| &project.name),
        "due_date": it.due_date,
        "start_date": it.start_date,
        "estimate": it.estimate,
        "iteration": it.iteration.as_ref().map(|iteration| &iteration.name),
        "blocked": it.blocked.then_some(true),
        "at_work": it.at_work,
    }))
}

pub fn assignment(it: &Assignment) -> Value {
    sparse(json!({
        "assignment_id": it.id,
        "status": it.status,
        "agent": it.agent,
        "task": it.headline(),
        "ticket": it.ticket,
        "channel_id": it.channel_id,
        "task_id": it.handoff.as_ref().map(|terms| &terms.task_id),
        "deadline": it.deadline.filter(|_| !it.is_waiting()),
        "waiting": it.wait().map(|wait| wait.in_words()),
        "escalation": it.escalation.as_ref().map(|escalation| headline(&escalation.reason)),
        "result": it.result.as_ref().map(|result| clipped(result, PASSAGE_CHARS)),
        "cost_cents": it.cost_cents,
        "tokens": it.tokens,
    }))
}

/// Its text is whole: it is given only once.
pub fn follow_up(it: &FollowUp) -> Value {
    let from = it.by.as_ref().map(|by| &by.name);
    sparse(json!({ "kind": it.kind, "from": from, "question": it.question, "text": it.text }))
}

pub fn handoff(it: &Handoff) -> Value {
    sparse(json!({
        "task_id": it.contract.task_id,
        "status": it.status,
        "agent": it.agent,
        "ticket": it.ticket,
        "assignment_id": it.assignment_id,
        "deadline": it.contract.deadline,
        "attempts": it.attempts,
        "has_receipt": it.receipt.is_some(),
        "verified_by": it.verified_by.as_ref().map(|verifier| &verifier.name),
        "failure": it.failure.as_deref().map(headline),
    }))
}

pub fn plan(it: &Plan) -> Value {
    let step = |PlanStep { ticket, assignment: run }: &PlanStep| {
        let state = run.wait().map_or_else(|| run.status.to_string(), |wait| clipped(&wait.in_words(), LINE_CHARS));
        json!({ "ticket": ticket.key, "status": ticket.status, "agent": run.agent, "work": state })
    };
    let unfinished = it.steps.iter().filter(|step| !step.ticket.status.is_terminal());
    sparse(json!({
        "plan_id": it.id,
        "status": it.status,
        "progress": it.progress(),
        "max_parallel": it.max_parallel,
        "budget_cents": it.meter.budget_cents,
        "spent_cents": it.meter.spent_cents,
        "next": unfinished.take(STEPS).map(step).collect::<Vec<_>>(),
    }))
}

pub fn message(it: &Message) -> Value {
    sparse(json!({
        "from": it.author_name,
        "at": it.created_at,
        "kind": it.kind,
        "text": it.content,
        "assignment_id": it.assignment_id,
    }))
}

pub fn clipped_message(it: &Message) -> Value {
    message(&Message { content: clipped(&it.content, 2 * PASSAGE_CHARS), ..it.clone() })
}

pub fn agent(it: &Agent, meter: Option<&Meter>) -> Value {
    let capabilities = it.profile.capabilities.iter().take(20).map(|name| clipped(name, 40));
    sparse(json!({
        "name": it.name,
        "description": clipped(&it.profile.description, LINE_CHARS),
        "capabilities": capabilities.collect::<Vec<_>>(),
        "delivery": it.profile.delivery,
        "autonomy": it.profile.autonomy,
        "online": it.online,
        "paused": it.profile.paused,
        "rests_until": it.rests_until,
        "budget_left_cents": meter.and_then(Meter::left),
    }))
}

pub fn project(it: &Project) -> Value {
    sparse(json!({
        "name": it.name,
        "description": headline(&it.description),
        "status": it.status,
        "lead": it.lead.as_ref().map(|lead| &lead.name),
        "target_date": it.target_date,
        "progress": it.progress,
    }))
}

pub fn bars(Timeline { tickets, links, conflicts, .. }: Timeline) -> Page<Value> {
    tickets.map(|it| {
        let blockers = links.iter().filter(|link| link.blocked == it.key).map(|link| &link.blocker);
        let conflicts = conflicts.iter().filter(|conflict| conflict.ticket == it.key).map(|it| &it.sentence);
        sparse(json!({
            "key": it.key,
            "title": headline(&it.title),
            "status": it.status,
            "start_date": it.start_date,
            "due_date": it.due_date,
            "blocked_by": blockers.take(BLOCKERS).collect::<Vec<_>>(),
            "conflicts": conflicts.take(REASONS).collect::<Vec<_>>(),
        }))
    })
}

pub fn forecast(it: &Forecast) -> Value {
    let risk = |it: &Risk| json!({ "key": it.key, "title": headline(&it.title), "reasons": it.reasons[..it.reasons.len().min(REASONS)] });
    let more = it.at_risk.len().saturating_sub(RISKS) + it.omitted_at_risk;
    sparse(json!({
        "p50": it.p50,
        "p85": it.p85,
        "reason": it.reason,
        "target_date": it.target_date,
        "chance_percent": it.chance_percent,
        "health": it.health,
        "remaining": it.remaining,
        "at_risk": it.at_risk.iter().take(RISKS).map(risk).collect::<Vec<_>>(),
        "more_at_risk": (more > 0).then_some(more),
    }))
}

pub fn iteration(it: &IterationReport) -> Value {
    sparse(json!({
        "name": it.iteration.name,
        "status": it.status,
        "start_date": it.iteration.start_date,
        "end_date": it.iteration.end_date,
        "scope": it.scope,
        "done": it.done,
        "added": it.added,
        "velocity": it.velocity,
    }))
}

pub fn template(it: &Template) -> Value {
    let title = clipped(&it.title, LINE_CHARS);
    sparse(json!({ "name": it.name, "title": title, "sub_tickets": it.sub_tickets.len(), "repeats": it.repeats }))
}

/// Without its runs.
pub fn run_report(it: &RunReport) -> Value {
    json!({ "from": it.from, "to": it.to, "total": it.total, "by_agent": it.by_agent, "by_project": it.by_project })
}

pub fn inbox_item(it: &InboxItem) -> Value {
    sparse(json!({
        "kind": it.kind,
        "from": it.from,
        "at": it.created_at,
        "subject": clipped(&it.subject, LINE_CHARS),
        "text": clipped(&it.text, PASSAGE_CHARS),
        "ticket": it.ticket,
        "channel_id": it.channel.as_ref().map(|channel| channel.id),
        "assignment_id": it.assignment_id,
        "task_id": it.task_id,
    }))
}
