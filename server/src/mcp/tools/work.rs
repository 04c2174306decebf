//! Doing an assignment: taking it up, reporting on it, and ending it.

use baton_domain::assignments::{
    Acknowledge, Assignment, ClaimTicket, Complete, Escalate, FollowUpState, Outcome, ReportProgress, ReportUsage,
    TakeFollowUps,
};
use baton_domain::{Refusal, limits};
use baton_workflow::Error;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{OnAssignment, OnTicket};
use crate::arguments::{Both, FinalReport, NewEscalation, UsageReport};
use crate::mcp::caller::Caller;
use crate::mcp::tool::{Answer, Effect, Tool};
use crate::mcp::views;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "claim_ticket",
            Effect::Creates,
            claim_ticket,
            "Take a ready ticket that is unassigned or yours. You become its assignee, it goes to inProgress, and you get \
             an assignment with your instructions. If someone else was first, pick another ticket.",
        ),
        Tool::new(
            "acknowledge_assignment",
            Effect::Ensures,
            acknowledge_assignment,
            "Accept an assignment or a handoff that you were given, and get your instructions. Do this before you begin. \
             Call it again to read them again.",
        ),
        Tool::new(
            "report_progress",
            Effect::Creates,
            report_progress,
            "Say how your assignment is going and what it has cost since your last report, and get the comments that \
             others have written since, and `follow_ups`: answers and instructions that you must act on. Each comes once; `acknowledge_assignment` \
             repeats them. Call it every few minutes. If it says that the assignment has ended, stop. \
             After the end you can still report usage, without a message.",
        ),
        Tool::new(
            "complete_assignment",
            Effect::Ends,
            complete_assignment,
            "End your assignment with its result, or as failed with the reason. One that is never ended times out. \
             A completed one's ticket goes to inReview; a failed one goes to a fallback agent or a person.",
        ),
        Tool::new(
            "escalate_assignment",
            Effect::Creates,
            escalate_assignment,
            "Flag your assignment for the responsible person when you need a decision or access. It keeps running, \
             and `report_progress` brings you the answer.",
        ),
    ]
}

async fn claim_ticket(caller: Caller, OnTicket { ticket }: OnTicket) -> Answer {
    brief(&caller, &caller.execute(ClaimTicket { ticket }).await?).await
}

async fn acknowledge_assignment(caller: Caller, on: OnAssignment) -> Answer {
    let assignment = caller.assignment(on.assignment_id).await?.id;
    brief(&caller, &caller.execute(Acknowledge { assignment }).await?).await
}

async fn brief(caller: &Caller, assignment: &Assignment) -> Answer {
    let mut briefing = caller.baton().briefing(&caller.actor, assignment.id).await?;
    // The last message repeats the description.
    briefing.messages.pop();
    take_follow_ups(caller, assignment).await?;
    let mut answer = views::assignment(assignment);
    answer["description"] = json!(briefing.description);
    answer["messages"] = json!(briefing.messages);
    Ok(answer)
}

/// Those that wait for a run under way. They count as delivered from here.
async fn take_follow_ups(caller: &Caller, run: &Assignment) -> Result<Vec<Value>, Error> {
    let waiting = || run.follow_ups_in(FollowUpState::Waiting).filter(|_| run.status.is_under_way());
    let follow_ups: Vec<_> = waiting().map(|it| it.id).collect();
    if !follow_ups.is_empty() {
        caller.execute_part("follow-ups", TakeFollowUps { assignment: run.id, follow_ups }).await?;
    }
    Ok(waiting().map(views::follow_up).collect())
}

#[derive(Deserialize, ToSchema)]
struct Report {
    /// What is done, and what comes next.
    message: Option<String>,
}

async fn report_progress(caller: Caller, Both(on, report): Both<OnAssignment, Both<Report, UsageReport>>) -> Answer {
    let Both(Report { message }, UsageReport { cost_cents, tokens }) = report;
    let message = limits::optional_prose("message", message.as_deref())?;
    let before = caller.assignment(on.assignment_id).await?;
    let usage = ReportUsage { assignment: before.id, cost_cents, tokens };
    let progress = |message| caller.execute(ReportProgress { assignment: before.id, message });

    let after = match (cost_cents.or(tokens), message) {
        (None, message) => progress(message.unwrap_or_default()).await?,
        (Some(_), None) => caller.execute(usage).await?,
        // Money that was spent counts even if the work has ended, so the usage goes first.
        (Some(_), Some(message)) => {
            caller.execute_part("first", usage).await?;
            progress(message).await.map_err(despite_usage)?
        }
    };
    let since = before.last_update.as_ref().map(|update| update.at).or(before.accepted_at).unwrap_or(before.created_at);
    let news = caller.baton().news_for(&caller.actor, &after, since).await?;
    let mut answer = views::assignment(&after);
    answer["new_comments"] = news.iter().map(views::clipped_message).collect();
    answer["follow_ups"] = take_follow_ups(&caller, &after).await?.into();
    Ok(answer)
}

fn despite_usage(error: Error) -> Refusal {
    let refusal = error.into_refusal();
    Refusal { detail: format!("{} Your usage was recorded, so do not report it again.", refusal.detail), ..refusal }
}

async fn complete_assignment(
    caller: Caller,
    Both(on, FinalReport { status, summary }): Both<OnAssignment, FinalReport>,
) -> Answer {
    let assignment = caller.assignment(on.assignment_id).await?.id;
    let ended = caller.execute(Complete { assignment, status, summary }).await?;
    let mut answer = views::assignment(&ended);
    if status == Outcome::Completed && ended.follow_ups_in(FollowUpState::PassedOn).next().is_some() {
        answer["note"] = "A follow-up came meanwhile. You have a new assignment for it: acknowledge that.".into();
    }
    Ok(answer)
}

async fn escalate_assignment(
    caller: Caller,
    Both(on, NewEscalation { reason }): Both<OnAssignment, NewEscalation>,
) -> Answer {
    let assignment = caller.assignment(on.assignment_id).await?.id;
    Ok(views::assignment(&caller.execute(Escalate { assignment, reason }).await?))
}
