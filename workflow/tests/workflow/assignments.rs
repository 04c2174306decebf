use serde_json::json;

use crate::shorthand::{AssignmentStatus::*, *};

#[tokio::test]
async fn an_assignment_runs_from_a_command_to_its_result_and_its_run_log_shows_it() {
    Fixture::each(async |app| {
        let [bot, other] = team(app, ["bot", "other"]).await;
        let id = app.ok(&app.owner, say("general", "/assign @bot Count the stock")).await.assignment_id.unwrap();
        assert_eq!(app.refused(&bot, complete(id, "Early")).await.code, Code::NotAcknowledged);
        for stranger in [&other, &app.owner] {
            assert_eq!(app.refused(stranger, ack(id)).await.code, Code::Forbidden);
        }
        assert_eq!(app.ok(&bot, ack(id)).await.status, Accepted);
        assert_eq!(app.ok(&bot, progress(id, "Halfway")).await.status, Running);
        app.ok(&bot, CreateTicket::titled("Found on the way")).await;
        assert_eq!(app.ok(&bot, complete(id, "42")).await.status, Completed);
        let usage = ReportUsage { assignment: id, cost_cents: Some(7), tokens: None };
        app.ok(&bot, usage.clone()).await;
        let billed = app.ok(&bot, usage).await;
        assert_eq!(
            (billed.cost_cents, billed.tokens, billed.chain.to_string()),
            (Some(14), None, "owner → bot".into())
        );

        let log = app.run_log(&app.owner, id, &Paging::default()).await.unwrap().items;
        let lines: Vec<_> = log.iter().map(|entry| ChatMessage::from(entry).content).collect();
        let expected = [
            "owner gave bot an assignment in #general: Count the stock",
            "Baton sent the assignment to bot",
            "bot acknowledged its assignment in #general",
            "bot reported progress in #general: Halfway",
            "bot created ACME-1",
            "42",
            "bot completed its assignment in #general",
            "bot reported usage in #general",
            "bot reported usage in #general",
        ];
        assert_eq!(lines, expected);
    })
    .await;
}

#[tokio::test]
async fn a_terminal_state_is_final_and_a_repeat_is_harmless() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let id = give(app, "bot").await;
        app.ok(&bot, ack(id)).await;
        app.ok(&bot, complete(id, "Done")).await;
        let head = app.chain_head(&bot).await.unwrap();
        app.ok(&bot, ack(id)).await;
        app.ok(&bot, complete(id, "Done")).await;
        assert_eq!(app.refused(&bot, fail(id, "Done")).await.code, Code::AssignmentFinished);
        assert_eq!(app.refused(&bot, progress(id, "More")).await.code, Code::AssignmentFinished);
        assert_eq!(app.refused(&app.owner, cancel(id)).await.code, Code::AssignmentFinished);
        assert_eq!(app.chain_head(&bot).await.unwrap(), head);
    })
    .await;
}

#[tokio::test]
async fn a_completion_racing_a_time_out_or_a_cancellation_has_one_outcome() {
    Fixture::each(async |app| {
        let ([bot], other_node) = (team(app, ["bot"]).await, second_node(app).await);
        for round in 0..12 {
            let id = give(app, "bot").await;
            app.ok(&bot, ack(id)).await;
            app.clock.advance(mins(30));
            let rival = async {
                match round % 2 {
                    0 => other_node.fire_due_timers().await.unwrap(),
                    _ => drop(other_node.execute(&app.owner, cancel(id)).await),
                }
            };
            let completion = app.execute(&bot, complete(id, &format!("Result {round}")));
            let completed =
                if round % 4 < 2 { tokio::join!(completion, rival).0 } else { tokio::join!(rival, completion).1 };

            let kinds = "AssignmentCompleted,AssignmentTimedOut,AssignmentCancelled";
            let ends = events(app, json!({ "kind": kinds })).await;
            assert_eq!(ends.iter().filter(|event| event.assignment_id == Some(id)).count(), 1);
            let ended = app.assignment(&bot, id).await.unwrap();
            assert_eq!(
                (ended.status == Completed, ended.late_result.is_none()),
                (completed.is_ok(), completed.is_ok())
            );
        }
    })
    .await;
}

#[tokio::test]
async fn only_a_person_or_the_delegator_cancels_and_the_agent_learns_why() {
    Fixture::each(async |app| {
        let [lead, bot] = team(app, ["lead", "bot"]).await;
        configure(app, "bot", json!({ "fallback_agent": "lead" })).await;
        let id = app.ok(&lead, say("general", "/assign @bot Help")).await.assignment_id.unwrap();
        app.ok(&bot, ack(id)).await;
        assert_eq!(app.refused(&bot, say("general", "/cancel")).await.code, Code::Forbidden);
        app.ok(&lead, CancelAssignment { assignment: id, reason: Some("Not needed".into()) }).await;
        assert!(app.refused(&bot, progress(id, "Hello")).await.detail.contains("Not needed"));
        assert_eq!(assignments(app, json!({})).await.len(), 1, "a cancellation triggers no fallback");
    })
    .await;
}

#[tokio::test]
async fn an_escalation_keeps_running_and_stays_until_a_person_resolves_it() {
    Fixture::each(async |app| {
        let ([a, b], asker) = (team(app, ["a", "b"]).await, app.person("asker", Role::Member).await);
        let first = app.ok(&asker, say("general", "/assign @a One")).await.assignment_id.unwrap();
        assert_eq!(app.refused(&asker, say("general", "/escalate Slow")).await.code, Code::Invalid);
        let second = give(app, "b").await;
        app.ok(&a, ack(first)).await;
        app.ok(&b, ack(second)).await;

        assert_eq!(app.ok(&a, say("general", "/escalate No access")).await.assignment_id, Some(first));
        assert_eq!(app.ok(&asker, say("general", "/escalate Too slow")).await.assignment_id, Some(second));
        assert_eq!(state(app, first).await, Accepted);
        app.ok(&a, complete(first, "Partly")).await;
        let item = inbox(app, &asker).await.remove(0);
        assert_eq!((item.kind, item.text.as_str()), (InboxKind::Escalation, "No access"));
        assert_eq!(app.refused(&asker, Dismiss { item: item.id }).await.code, Code::Invalid);

        let resolve = ResolveEscalation { assignment: first, note: None, reason: None };
        assert_eq!(app.refused(&a, resolve.clone()).await.code, Code::Forbidden);
        app.ok(&asker, resolve).await;
        assert_eq!(decisions(app, &asker).await, []);
        assert_eq!(assignments(app, json!({ "escalated": true })).await.pop().unwrap().id, second);
    })
    .await;
}

#[tokio::test]
async fn two_agents_that_are_each_others_fallback_end_at_a_person() {
    Fixture::each(async |app| {
        let [a, _] = team(app, ["a", "b"]).await;
        configure(app, "a", json!({ "fallback_agent": "b" })).await;
        configure(app, "b", json!({ "fallback_agent": "a" })).await;
        let first = give(app, "a").await;
        app.ok(&a, ack(first)).await;
        app.ok(&a, progress(first, "The key is under the mat")).await;
        app.ok(&a, fail(first, "The door is stuck")).await;
        assert_eq!(decisions(app, &app.owner).await, []);

        let second = assignments(app, json!({ "agent": "b" })).await.remove(0);
        let told = app.briefing(&app.owner, second.id).await.unwrap().description;
        assert!(["Do the work", "The door is stuck", "under the mat"].iter().all(|part| told.contains(part)), "{told}");
        app.pass(secs(30)).await;
        let statuses: Vec<_> = assignments(app, json!({})).await.iter().map(|it| it.status).collect();
        assert_eq!((statuses, decisions(app, &app.owner).await), (vec![Failed, TimedOut], vec![InboxKind::Returned]));
    })
    .await;
}

#[tokio::test]
async fn work_gets_three_attempts_at_most() {
    Fixture::each(async |app| {
        team(app, ["a", "b", "c", "d"]).await;
        for (agent, fallback) in [("a", "b"), ("b", "c"), ("c", "d")] {
            configure(app, agent, json!({ "fallback_agent": fallback })).await;
        }
        give(app, "a").await;
        for _ in 0..4 {
            app.pass(secs(30)).await;
        }
        let tried: Vec<_> = assignments(app, json!({})).await.into_iter().map(|it| it.agent).collect();
        assert_eq!((tried.join(""), decisions(app, &app.owner).await), ("abc".into(), vec![InboxKind::Returned]));
    })
    .await;
}

#[tokio::test]
async fn an_agent_at_its_limit_works_through_its_queue_in_order() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        configure(app, "bot", json!({ "max_parallel": 1 })).await;
        let ids = [give(app, "bot").await, give(app, "bot").await, give(app, "bot").await];
        assert_eq!(app.refused(&bot, ack(ids[1])).await.code, Code::AgentBusy);
        app.ok(&bot, ack(ids[0])).await;
        app.ok(&bot, complete(ids[0], "Done")).await;
        assert_eq!((state(app, ids[1]).await, state(app, ids[2]).await), (Dispatched, Queued));
    })
    .await;
}

#[tokio::test]
async fn a_paused_agent_changes_nothing_and_gets_nothing_until_it_is_resumed() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        configure(app, "bot", json!({ "max_parallel": 1 })).await;
        for agent in [Some(PrincipalRef::from("bot")), None] {
            let (first, queued) = (give(app, "bot").await, give(app, "bot").await);
            app.ok(&app.owner, SetPaused { agent: agent.clone(), paused: true }).await;
            assert_eq!(app.refused(&bot, CreateTicket::titled("A")).await.code, Code::AgentPaused);
            assert_eq!(app.refused(&app.owner, say("general", "/assign @bot More")).await.code, Code::AgentPaused);
            assert_eq!(app.ok(&app.owner, say("general", "@bot?")).await.mentions, []);
            app.ok(&app.owner, cancel(first)).await;
            assert_eq!(state(app, queued).await, Queued);

            app.ok(&app.owner, SetPaused { agent, paused: false }).await;
            assert_eq!(state(app, queued).await, Dispatched);
            app.ok(&app.owner, cancel(queued)).await;
        }
        let id = give(app, "bot").await;
        app.ok(&app.owner, RemoveMember { member: "bot".into() }).await;
        assert_eq!(state(app, id).await, Cancelled);
    })
    .await;
}
