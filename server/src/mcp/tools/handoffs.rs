//! Handoffs, from the sending to the verifying of the receipt.

use baton_domain::Refusal;
use baton_domain::handoffs::{
    CancelHandoff, DeclineHandoff, ExtendHandoff, ReassignHandoff, SendHandoff, SubmitReceipt, VerifyReceipt,
};
use baton_domain::ids::PrincipalRef;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::arguments::{Both, Declination, NewReceipt, Verdict};
use crate::mcp::caller::Caller;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("send_handoff", Effect::Creates, send_handoff,
            "Delegate with a contract: acceptance criteria, a deadline and a priority. The receiver finishes with a receipt, \
             which comes to `get_inbox`, and the work is complete only when you verify that. The guards of `delegate_task` apply.")
        .requiring(&["agent", "task", "acceptance_criteria", "deadline", "priority"]),
        Tool::new("get_handoff", Effect::Reads, get_handoff,
            "Read a handoff in full: its contract, status, receipt and earlier rejections."),
        Tool::new("decline_handoff", Effect::Ends, decline_handoff,
            "Turn down a handoff that you received, before or after acknowledging it. It goes to a fallback agent or \
             back to its sender. To accept one, use `acknowledge_assignment`."),
        Tool::new("submit_receipt", Effect::Ends, submit_receipt,
            "Finish a handoff that you acknowledged, with your result and the evidence for each criterion. \
             This ends your assignment. Do not close the ticket: someone else verifies the receipt."),
        Tool::new("verify_receipt", Effect::Ends, verify_receipt,
            "Judge a handoff's receipt, after checking it against each criterion with `get_handoff`. Accepting closes the \
             ticket; rejecting starts another attempt, of three in all. It is for the sender or an appointed reviewer, \
             never for anyone who worked on it."),
        Tool::new("manage_handoff", Effect::Ends, manage_handoff,
            "Change a handoff that you sent. Give exactly one of `deadline`, `agent` and `cancel_reason`."),
    ]
}

async fn send_handoff(caller: Caller, handoff: SendHandoff) -> Answer {
    Ok(views::handoff(&caller.execute(handoff).await?))
}

#[derive(Deserialize, ToSchema)]
struct OnHandoff {
    /// The handoff's id.
    task_id: String,
}

async fn get_handoff(caller: Caller, OnHandoff { task_id }: OnHandoff) -> Answer {
    Ok(views::sparse(json!(caller.baton().handoff(&caller.actor, &task_id).await?)))
}

async fn decline_handoff(caller: Caller, Both(on, Declination { reason }): Both<OnHandoff, Declination>) -> Answer {
    Ok(views::handoff(&caller.execute(DeclineHandoff { task_id: on.task_id, reason }).await?))
}

async fn submit_receipt(
    caller: Caller,
    Both(on, NewReceipt { result, evidence }): Both<OnHandoff, NewReceipt>,
) -> Answer {
    Ok(views::handoff(&caller.execute(SubmitReceipt { task_id: on.task_id, result, evidence }).await?))
}

async fn verify_receipt(caller: Caller, Both(on, Verdict { accept, reason }): Both<OnHandoff, Verdict>) -> Answer {
    Ok(views::handoff(&caller.execute(VerifyReceipt { task_id: on.task_id, accept, reason }).await?))
}

#[derive(Deserialize, ToSchema)]
struct Amendment {
    /// To extend it: ISO 8601, or like `2h` or `tomorrow 9am` in the workspace's time zone.
    deadline: Option<String>,
    /// To reassign it: the next agent's name.
    agent: Option<PrincipalRef>,
    /// To cancel it: why.
    cancel_reason: Option<String>,
}

async fn manage_handoff(caller: Caller, Both(OnHandoff { task_id }, change): Both<OnHandoff, Amendment>) -> Answer {
    let handoff = match (change.deadline, change.agent, change.cancel_reason) {
        (Some(deadline), None, None) => caller.execute(ExtendHandoff { task_id, deadline, time_zone: None }).await?,
        (None, Some(agent), None) => caller.execute(ReassignHandoff { task_id, agent }).await?,
        (None, None, reason @ Some(_)) => caller.execute(CancelHandoff { task_id, reason }).await?,
        _ => return Err(Refusal::invalid("Give exactly one of `deadline`, `agent` and `cancel_reason`.").into()),
    };
    Ok(views::handoff(&handoff))
}
