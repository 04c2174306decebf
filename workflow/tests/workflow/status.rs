use serde_json::json;

use crate::shorthand::{Status::*, *};

/// Written out again, so that the test does not take the graph's word for it.
const GRAPH: [(Status, &[Status]); 8] = [
    (Backlog, &[Open, Cancelled]),
    (Open, &[InProgress, Blocked, Cancelled]),
    (InProgress, &[Blocked, InReview, Done, Failed, Cancelled]),
    (Blocked, &[InProgress, Cancelled]),
    (InReview, &[InProgress, Done, Failed, Cancelled]),
    (Done, &[]),
    (Failed, &[]),
    (Cancelled, &[]),
];

async fn ticket_in(app: &Fixture, status: Status) -> TicketRef {
    let first = if status == Failed { InProgress } else { status };
    let ticket = app.ok(&app.owner, CreateTicket { status: Some(first), ..CreateTicket::titled("A") }).await.key.into();
    let change = StatusChange { reason: Some("Out of disk".into()), ..StatusChange::to(status) };
    app.ok(&app.owner, SetStatus { ticket, change }).await.ticket.key.into()
}

async fn last_move(app: &Fixture, since: i64) -> Option<(EventKind, bool)> {
    let mut records = app.audit_records(&app.owner, since, 2).await.unwrap();
    assert!(records.len() <= 1);
    records.pop().map(|record| record.to_event().unwrap()).map(|event| (event.kind, event.forced))
}

#[tokio::test]
async fn without_force_all_64_pairs_follow_the_graph() {
    Fixture::each(async |app| {
        for actor in [&app.agent("bot").await, &app.owner] {
            for ((from, allowed), &to) in GRAPH.into_iter().flat_map(|row| Status::ALL.iter().map(move |to| (row, to)))
            {
                let ticket = ticket_in(app, from).await;
                let seq = app.chain_head(actor).await.unwrap().seq;
                let outcome = app.ok(actor, step(&ticket, to)).await;
                let (status, event) = match to {
                    _ if to == from => (from, None),
                    _ if allowed.contains(&to) => (to, Some((EventKind::of_move(to), false))),
                    _ => (from, Some((EventKind::TicketMoveIgnored, false))),
                };
                assert_eq!(
                    (outcome.applied, app.get(&ticket).await.status),
                    (status != from, status),
                    "{from} to {to}"
                );
                assert_eq!(last_move(app, seq).await, event, "{from} to {to}");
                assert!(outcome.applied || outcome.allowed == allowed);
            }
        }
    })
    .await;
}

#[tokio::test]
async fn with_force_a_person_makes_any_of_the_64_moves_but_to_failed_and_an_agent_none() {
    Fixture::each(async |app| {
        let agent = app.agent("bot").await;
        let over_mcp = Actor { via: Via::Mcp, ..app.owner.clone() };
        for ((from, allowed), &to) in GRAPH.into_iter().flat_map(|row| Status::ALL.iter().map(move |to| (row, to))) {
            let ticket = ticket_in(app, from).await;
            let seq = app.chain_head(&agent).await.unwrap().seq;
            for automation in [&agent, &over_mcp] {
                assert_eq!(app.refused(automation, force(&ticket, to)).await.code, Code::Forbidden);
            }
            let refusal = code(app.execute(&app.owner, force(&ticket, to)).await);
            assert_eq!(refusal, (to == Failed).then_some(Code::Invalid), "{from} to {to}");
            let moved = to != from && to != Failed;
            assert_eq!(app.get(&ticket).await.status, if moved { to } else { from });
            assert_eq!(last_move(app, seq).await, moved.then(|| (EventKind::of_move(to), !allowed.contains(&to))));
        }
    })
    .await;
}

#[tokio::test]
async fn reopening_clears_the_outcome() {
    Fixture::each(async |app| {
        let ticket = ticket_in(app, Failed).await;
        let failed = app.get(&ticket).await;
        assert_eq!((failed.finished_at, failed.fields.error_message), (Some(app.now()), Some("Out of disk".into())));
        app.ok(&app.owner, force(&ticket, Open)).await;
        let reopened = app.get(&ticket).await;
        assert_eq!(
            (reopened.finished_at, reopened.fields.error_message, reopened.started_at),
            (None, None, Some(app.now()))
        );
    })
    .await;
}

#[tokio::test]
async fn an_agent_creates_tickets_only_open_or_in_the_backlog() {
    Fixture::each(async |app| {
        let agent = app.agent("bot").await;
        for &status in Status::ALL {
            let ticket = CreateTicket { status: Some(status), ..CreateTicket::titled("A") };
            assert_eq!(app.execute(&agent, ticket.clone()).await.is_ok(), matches!(status, Open | Backlog));
            assert_eq!(app.execute(&app.owner, ticket).await.is_ok(), status != Failed);
        }
    })
    .await;
}

#[tokio::test]
async fn a_reviewed_ticket_is_finished_only_by_a_reviewer_or_a_person() {
    Fixture::each(async |app| {
        let (worker, reviewer) = (app.agent("worker").await, app.agent("reviewer").await);
        let ticket = ticket_in(app, InReview).await;
        let role = |who: &str, role| SetCollaborator { ticket: ticket.clone(), principal: who.into(), role };
        app.ok(&worker, role("reviewer", CollaboratorRole::Reviewer)).await;

        // No way round: not by removing, demoting or assigning the reviewer, nor by becoming one.
        let remove = RemoveCollaborator { ticket: ticket.clone(), principal: "reviewer".into() };
        assert_eq!(app.refused(&worker, remove).await.code, Code::Forbidden);
        assert_eq!(app.refused(&worker, role("reviewer", CollaboratorRole::Collaborator)).await.code, Code::Forbidden);
        assert_eq!(app.refused(&worker, role("worker", CollaboratorRole::Reviewer)).await.code, Code::Forbidden);
        app.ok(&worker, edit(&ticket, json!({ "assignee": "reviewer" }))).await;
        assert_eq!(app.refused(&worker, step(&ticket, Done)).await.code, Code::Forbidden);

        assert!(app.ok(&reviewer, step(&ticket, Done)).await.applied);
        app.ok(&app.owner, force(&ticket, InReview)).await;
        assert!(app.ok(&app.owner, step(&ticket, Done)).await.applied);
    })
    .await;
}
