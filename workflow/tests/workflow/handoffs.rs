//! Sending a handoff, answering it, and its timers.

use serde_json::json;

use crate::shorthand::{HandoffStatus::*, *};

async fn standing(app: &Fixture) -> (HandoffStatus, String, bool) {
    let handoff = app.handoff(&app.owner, "T").await.unwrap();
    (handoff.status, handoff.agent, handoff.overdue)
}

#[tokio::test]
async fn a_refusal_lists_every_missing_field_and_a_repeat_returns_the_first() {
    Fixture::each(async |app| {
        team(app, ["bot"]).await;
        let bare = SendHandoff { agent: Some("bot".into()), task: Some(" ".into()), ..SendHandoff::default() };
        assert_eq!(
            app.refused(&app.owner, bare).await.detail,
            "The handoff lacks: task, acceptance_criteria, deadline, priority."
        );

        let first = app.ok(&app.owner, handoff("bot", json!({ "context": "For the board" }))).await;
        assert_eq!(
            (first.contract.deadline, app.get(&first.ticket.as_str().into()).await.priority),
            (app.now() + hours(2), Priority::High)
        );
        let told = app.briefing(&app.owner, first.assignment_id).await.unwrap().description;
        assert!(
            ["Write the report", "2. True", "For the board", "❌ Cannot accept T:"]
                .iter()
                .all(|part| told.contains(part)),
            "{told}"
        );

        app.clock.advance(secs(5));
        assert_eq!(app.ok(&app.owner, handoff("bot", json!({ "context": "For the board" }))).await, first);
        assert_eq!(app.refused(&app.owner, handoff("bot", json!({ "task": "Other" }))).await.code, Code::AlreadyExists);

        // Blanks do not count against the limit, so they must not be kept.
        let padded = json!({ "task_id": "P", "acceptance_criteria": [format!("Short{}", " ".repeat(9000)), " "] });
        assert_eq!(app.ok(&app.owner, handoff("bot", padded)).await.contract.acceptance_criteria.items(), ["Short"]);
    })
    .await;
}

#[tokio::test]
async fn tomorrow_9am_is_right_across_a_change_of_the_clocks() {
    Fixture::each(async |app| {
        team(app, ["bot"]).await;
        app.ok(&app.owner, EditPolicy { time_zone: Some("america/new_york".into()), ..EditPolicy::default() }).await;
        // Saturday 7 March, 09:00 UTC. New York's clocks go forward that night, and London's do not.
        app.clock.advance(hours(5 * 24));
        for (zone, expected) in [(None, "2026-03-08T13:00:00Z"), (Some("Europe/London"), "2026-03-08T09:00:00Z")] {
            let sent = app
                .ok(
                    &app.owner,
                    handoff("bot", json!({ "task_id": null, "deadline": "tomorrow 9am", "time_zone": zone })),
                )
                .await;
            assert_eq!(sent.contract.deadline.to_string(), expected);
        }
        assert_eq!(
            app.refused(&app.owner, handoff("bot", json!({ "time_zone": "Mars/Olympus" }))).await.code,
            Code::Invalid
        );
    })
    .await;
}

#[tokio::test]
async fn ten_minutes_of_silence_go_to_the_fallback_and_then_to_people() {
    Fixture::each(async |app| {
        let ([first, _], sender) = (team(app, ["first", "spare"]).await, app.person("sender", Role::Member).await);
        configure(app, "spare", json!({ "delivery": "pull" })).await;
        app.ok(&sender, handoff("first", json!({ "fallback_agent": "spare" }))).await;
        for agent in ["first", "spare"] {
            for (time, overdue) in [(mins(5) - secs(1), false), (secs(1), true), (mins(5) - secs(1), true)] {
                app.pass(time).await;
                assert_eq!(standing(app).await, (Pending, agent.into(), overdue));
            }
            app.pass(secs(1)).await;
        }
        assert_eq!(standing(app).await.0, Failed);
        assert_eq!(decisions(app, &sender).await, [InboxKind::Returned]);
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::HandoffFailed]);

        let reminders = app.comments(&sender, &"ACME-1".into(), &Paging::default()).await.unwrap().items;
        assert!(reminders.len() == 2 && reminders.iter().all(|reminder| reminder.mentions.is_empty()));
        assert!(inbox(app, &first).await.iter().any(|item| item.kind == InboxKind::Reminder));
    })
    .await;
}

#[tokio::test]
async fn a_receiver_answers_by_chat_and_may_decline_after_acknowledging() {
    Fixture::each(async |app| {
        let [first, spare] = team(app, ["first", "spare"]).await;
        app.ok(&app.owner, handoff("first", json!({ "fallback_agent": "spare" }))).await;
        for stranger in [&spare, &app.owner] {
            app.ok(stranger, say("ACME-1", "❌ Cannot accept T: not mine to say")).await;
        }
        app.ok(&first, say("ACME-1", "Hello.\n✅ Acknowledged task T. Starting now.")).await;
        assert_eq!(standing(app).await, (Acknowledged, "first".into(), false));
        app.ok(&first, say("general", "Cannot accept [T]: no access")).await;

        let next = app.handoff(&spare, "T").await.unwrap();
        assert!(app.briefing(&spare, next.assignment_id).await.unwrap().description.contains("Declined: no access"));
        app.ok(&spare, ack(next.assignment_id)).await;
        app.ok(&spare, complete(next.assignment_id, "❌ Cannot accept T: nor I")).await;
        assert_eq!((standing(app).await.0, decisions(app, &app.owner).await), (Failed, vec![InboxKind::HandoffFailed]));
    })
    .await;
}

#[tokio::test]
async fn a_workers_failing_or_cancelling_the_ticket_is_a_failed_attempt() {
    Fixture::each(async |app| {
        let ([first, spare], ticket) = (team(app, ["first", "spare"]).await, TicketRef::from("ACME-1"));
        app.ok(&app.owner, handoff("first", json!({ "fallback_agent": "spare" }))).await;
        for (worker, status, then) in [(&first, Status::Failed, Pending), (&spare, Status::Cancelled, Failed)] {
            app.ok(worker, AcknowledgeHandoff { task_id: "T".into() }).await;
            assert!(!app.ok(worker, step(&ticket, status)).await.ticket.status.is_terminal());
            assert_eq!(standing(app).await, (then, "spare".into(), false));
        }
    })
    .await;
}

#[tokio::test]
async fn at_the_deadline_the_sender_can_extend_reassign_or_cancel() {
    Fixture::each(async |app| {
        let [first, second] = team(app, ["first", "second"]).await;
        app.ok(&app.owner, handoff("first", json!({}))).await;
        app.ok(&first, AcknowledgeHandoff { task_id: "T".into() }).await;
        app.pass(hours(2)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Deadline]);

        let extend = ExtendHandoff { task_id: "T".into(), deadline: "1h".into(), time_zone: None };
        assert_eq!(app.refused(&first, extend.clone()).await.code, Code::Forbidden);
        app.ok(&app.owner, extend).await;
        app.pass(mins(89)).await;
        assert_eq!(standing(app).await.0, Acknowledged);

        app.ok(&app.owner, ReassignHandoff { task_id: "T".into(), agent: "second".into() }).await;
        assert_eq!(
            (standing(app).await, decisions(app, &app.owner).await),
            ((Pending, "second".into(), false), vec![])
        );
        let attempt = app.ok(&second, AcknowledgeHandoff { task_id: "T".into() }).await.assignment_id;
        assert_eq!(app.ok(&app.owner, CancelHandoff { task_id: "T".into(), reason: None }).await.status, Failed);
        assert_eq!(
            (state(app, attempt).await, decisions(app, &app.owner).await),
            (AssignmentStatus::Cancelled, vec![])
        );
    })
    .await;
}

#[tokio::test]
async fn an_attempt_times_out_one_run_limit_after_the_deadline() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        app.ok(&app.owner, handoff("bot", json!({}))).await;
        let attempt = app.ok(&bot, AcknowledgeHandoff { task_id: "T".into() }).await.assignment_id;
        app.pass(mins(150) - secs(1)).await;
        assert_eq!(standing(app).await.0, Acknowledged);
        app.pass(secs(1)).await;
        assert_eq!((standing(app).await.0, state(app, attempt).await), (Failed, AssignmentStatus::TimedOut));

        app.refused(&bot, complete(attempt, "At last")).await;
        app.ok(&app.owner, AcceptLateResult { assignment: attempt }).await;
        assert!(!app.ok(&app.owner, verdict(true, "")).await.receipt.unwrap().on_time);
    })
    .await;
}
