//! Time without a server, and an agent that is away.

use AssignmentStatus::*;
use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn time_in_which_no_server_ran_does_not_count_against_an_agent() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let running = app.ok(&bot, ack(give(app, "bot").await)).await.id;
        app.pass(mins(20)).await;
        let sent = give(app, "bot").await;
        app.clock.advance(secs(29));
        app.keep_pulse().await.unwrap();

        app.clock.advance(hours(5));
        for node in [&app.baton, &second_node(app).await] {
            node.keep_pulse().await.unwrap();
            node.fire_due_timers().await.unwrap();
        }
        assert_eq!(events(app, json!({ "kind": "AssignmentExtended" })).await.len(), 2);
        // One had a second left, and gets time to connect. The other has what it had.
        for (time, states) in [
            (secs(29), [Dispatched, Accepted]),
            (secs(1), [TimedOut, Accepted]),
            (mins(9), [TimedOut, Accepted]),
            (secs(1), [TimedOut, TimedOut]),
        ] {
            app.pass(time).await;
            assert_eq!([state(app, sent).await, state(app, running).await], states);
        }
    })
    .await;
}

#[tokio::test]
async fn a_server_that_runs_gives_no_time_back() {
    Fixture::each(async |app| {
        team(app, ["bot"]).await;
        app.keep_pulse().await.unwrap();
        app.pass(hours(1)).await;
        let sent = give(app, "bot").await;
        for _ in 0..15 {
            app.keep_pulse().await.unwrap();
            app.pass(secs(2)).await;
        }
        assert_eq!(state(app, sent).await, TimedOut);
    })
    .await;
}

#[tokio::test]
async fn an_absent_agents_queue_waits_and_is_one_decision() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        configure(app, "bot", json!({ "max_parallel": 1 })).await;
        let mut work = Vec::new();
        for ticket in tickets::<5>(app).await {
            work.push(app.ok(&app.owner, Assign::ticket("bot".into(), ticket)).await.id);
        }
        for _ in 0..5 {
            app.pass(secs(30)).await;
        }
        app.ok(&app.owner, cancel(work[4])).await;
        let later = give(app, "bot").await;
        app.pass(hours(1)).await;
        app.pass(hours(1)).await;
        assert_eq!(assignments(app, json!({ "status": "queued" })).await.len(), 4);
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Waiting, InboxKind::Returned]);
        assert!(inbox(app, &app.owner).await[0].text.ends_with("Its queue holds 3 more."));

        let _link = app.connect(&bot, Offer::default()).await.unwrap();
        assert_eq!([state(app, work[1]).await, state(app, later).await], [Dispatched, Queued]);
    })
    .await;
}

#[tokio::test]
async fn an_outage_counts_neither_against_a_queued_handoff_nor_against_the_hours_of_renewal() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        configure(app, "bot", json!({ "max_parallel": 1, "renew_on_progress": true })).await;
        let running = app.ok(&bot, ack(give(app, "bot").await)).await.id;
        let queued = app.ok(&app.owner, handoff("bot", json!({}))).await.assignment_id;
        // Nor does a clock that was a day ahead hide the outage.
        for jump in [hours(24), hours(-24), hours(9)] {
            app.clock.advance(jump);
            app.keep_pulse().await.unwrap();
        }
        app.pass(secs(0)).await;
        app.pass(secs(10)).await;
        assert_eq!(app.ok(&bot, progress(running, "Still here")).await.deadline, Some(app.now() + mins(30)));
        app.ok(&bot, complete(running, "Done")).await;
        app.pass(secs(1)).await;
        assert_eq!(state(app, queued).await, Dispatched);
    })
    .await;
}
