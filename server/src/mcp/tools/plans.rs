//! Plans.

use baton_domain::ids::PlanId;
use baton_domain::plans::{PlanSubject, RunPlan, SteerPlan, Steering};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::arguments::Both;
use crate::mcp::caller::Caller;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "preview_plan",
            Effect::Reads,
            preview_plan,
            "See which tickets below a parent, or in a project, `run_plan` would give to their agents, and why it would \
             leave the others out.",
        ),
        Tool::new(
            "run_plan",
            Effect::Creates,
            run_plan,
            "Queue every unfinished leaf below a parent, or in a project, for the agent that is its assignee. Each starts \
             when its blockers are done, with their results. The guards of `delegate_task` apply to each.",
        ),
        Tool::new("get_plan", Effect::Reads, get_plan, "See how a plan and its unfinished tickets stand."),
        Tool::new(
            "steer_plan",
            Effect::Changes,
            steer_plan,
            "Pause, resume or stop a plan that you started. Stopping it cancels all of its work.",
        ),
    ]
}

async fn preview_plan(caller: Caller, subject: PlanSubject) -> Answer {
    let preview = caller.baton().preview_plan(&caller.actor, &subject).await?;
    let steps: Value = preview.steps.iter().map(|it| format!("{}: {}", it.ticket.key, it.agent.name)).collect();
    let left_out: Value = preview.left_out.iter().map(|it| format!("{}: {}", it.ticket.key, it.reason)).collect();
    Ok(
        json!({ "steps": steps, "left_out": left_out, "more_left_out": preview.more_left_out, "fingerprint": preview.fingerprint }),
    )
}

async fn run_plan(caller: Caller, new: RunPlan) -> Answer {
    Ok(views::plan(&caller.execute(new).await?))
}

#[derive(Deserialize, ToSchema)]
struct OnPlan {
    plan_id: PlanId,
}

async fn get_plan(caller: Caller, OnPlan { plan_id }: OnPlan) -> Answer {
    Ok(views::plan(&caller.baton().plan(&caller.actor, plan_id).await?))
}

#[derive(Deserialize, ToSchema)]
struct Action {
    action: Steering,
}

async fn steer_plan(caller: Caller, Both(OnPlan { plan_id }, Action { action }): Both<OnPlan, Action>) -> Answer {
    Ok(views::plan(&caller.execute(SteerPlan { plan: plan_id, steering: action }).await?))
}
