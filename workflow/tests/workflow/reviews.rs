//! A dispatched ticket in review is a decision, and its verdict closes it or starts a new run.

use serde_json::json;

use crate::shorthand::*;

async fn in_review(app: &Fixture) -> (Actor, TicketRef, AssignmentId) {
    let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
    let run = app.ok(&bot, complete(start_on(app, &ticket, &bot).await, "Painted it red")).await.id;
    (bot, ticket, run)
}

#[tokio::test]
async fn it_is_a_decision_at_once_and_for_as_long_as_it_is_in_review() {
    Fixture::each(async |app| {
        let (_, ticket, run) = in_review(app).await;
        let item = inbox(app, &app.owner).await.remove(0);
        assert_eq!((item.kind, item.assignment_id), (InboxKind::Review, Some(run)));
        assert_eq!((item.from.as_str(), item.text.as_str()), ("bot", "Painted it red"));
        assert_eq!(app.inbox_counts(&app.owner).await.unwrap().unread, 1);
        assert_eq!(app.refused(&app.owner, Dismiss { item: item.id }).await.code, Code::Invalid);
        app.pass(hours(48)).await;
        assert_eq!(inbox(app, &app.owner).await[0], InboxItem { reminders: Some(1), ..item });

        for (status, waiting) in [(Status::InProgress, 0), (Status::InReview, 1), (Status::Cancelled, 0)] {
            app.ok(&app.owner, step(&ticket, status)).await;
            assert_eq!(decisions(app, &app.owner).await, vec![InboxKind::Review; waiting], "{status}");
        }
    })
    .await;
}

#[tokio::test]
async fn changes_start_a_run_and_a_verdict_on_an_older_result_is_refused() {
    Fixture::each(async |app| {
        let (bot, ticket, first) = in_review(app).await;
        assert_eq!(app.refused(&app.owner, review(&ticket, false, " ")).await.code, Code::Invalid);
        assert_eq!(app.ok(&app.owner, review(&ticket, false, "Make it blue")).await.status, Status::InProgress);
        assert_eq!(app.refused(&app.owner, review(&ticket, false, "Make it blue")).await.code, Code::VersionConflict);
        let next = newest_run(app).await.id;
        let told = prompt(app, &bot, next).await;
        assert!(told.contains("Make it blue") && told.contains("Painted it red"), "{told}");
        assert_eq!(decisions(app, &app.owner).await, []);

        app.ok(&bot, ack(next)).await;
        app.ok(&bot, complete(next, "Painted it blue")).await;
        let approve = |run| ReviewTicket {
            ticket: ticket.clone(),
            review: Review { accept: true, assignment_id: Some(run), ..Review::default() },
        };
        assert_eq!(app.refused(&app.owner, approve(first)).await.code, Code::VersionConflict);
        for _ in 0..2 {
            assert_eq!(app.ok(&app.owner, approve(next)).await.status, Status::Done);
        }
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn changes_that_no_agent_can_be_given_are_refused_and_the_review_stays() {
    Fixture::each(async |app| {
        let (_, ticket, _) = in_review(app).await;
        app.ok(&app.owner, RemoveMember { member: "bot".into() }).await;
        assert!(app.refused(&app.owner, review(&ticket, false, "Make it blue")).await.detail.contains("another agent"));
        assert_eq!(
            (app.get(&ticket).await.status, decisions(app, &app.owner).await),
            (Status::InReview, vec![InboxKind::Review])
        );
    })
    .await;
}

#[tokio::test]
async fn an_agent_reviews_only_as_an_appointed_reviewer_and_never_its_own_work() {
    Fixture::each(async |app| {
        let ((bot, ticket, _), critic) = (in_review(app).await, app.agent("critic").await);
        let appoint = |name: &str| SetCollaborator {
            ticket: ticket.clone(),
            principal: name.into(),
            role: CollaboratorRole::Reviewer,
        };
        app.ok(&app.owner, appoint("bot")).await;
        for outsider in [&bot, &critic, &over_mcp(&app.owner)] {
            assert_eq!(app.refused(outsider, review(&ticket, true, "Fine")).await.code, Code::Forbidden);
        }
        app.ok(&app.owner, appoint("critic")).await;
        assert_eq!(app.ok(&critic, review(&ticket, true, "Fine")).await.status, Status::Done);
    })
    .await;
}

#[tokio::test]
async fn delegated_work_is_its_delegators_to_review_and_a_handoff_keeps_its_receipt() {
    Fixture::each(async |app| {
        let [lead, bot] = team(app, ["lead", "bot"]).await;
        let (ticket, run) = pass_on(app, &lead, &bot, delegate("bot", None)).await;
        app.ok(&bot, complete(run, "Done")).await;
        assert_eq!(decisions(app, &app.owner).await, []);
        app.ok(&lead, review(&ticket, false, "Shorter")).await;
        assert_eq!(newest_run(app).await.continues, Some(run));

        let handed = app.ok(&app.owner, handoff("bot", json!({}))).await.ticket.into();
        deliver(app, &bot, "The report").await;
        assert!(app.refused(&app.owner, review(&handed, true, "Fine")).await.detail.contains("receipt"));
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Receipt]);
    })
    .await;
}

#[tokio::test]
async fn what_a_person_dispatched_over_mcp_is_theirs_to_review() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let run = app.ok(&over_mcp(&app.owner), Assign::ticket("bot".into(), ticket)).await.id;
        app.ok(&bot, ack(run)).await;
        app.ok(&bot, complete(run, "Done")).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Review]);
    })
    .await;
}
