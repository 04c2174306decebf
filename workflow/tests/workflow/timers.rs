use futures::future::try_join_all;
use jiff::SignedDuration;
use serde_json::json;

use crate::shorthand::{AssignmentStatus::*, *};

/// Checks that the assignment times out after exactly this long, and once, on nodes that started after it was set.
async fn times_out_after(app: &Fixture, id: AssignmentId, time: SignedDuration) {
    let (nodes, instant) = ([second_node(app).await, second_node(app).await], SignedDuration::from_micros(1));
    for (step, ended) in [(time - instant, 0), (instant, 1), (secs(1), 1)] {
        app.clock.advance(step);
        try_join_all(nodes.iter().map(|node| node.fire_due_timers())).await.unwrap();
        let fired = events(app, json!({ "kind": "AssignmentTimedOut" })).await;
        assert_eq!(
            fired.iter().filter(|event| event.assignment_id == Some(id) && event.via == Via::Timer).count(),
            ended
        );
    }
    assert_eq!(state(app, id).await, TimedOut);
}

#[tokio::test]
async fn each_time_out_fires_once_and_on_time_across_a_restart() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        times_out_after(app, give(app, "bot").await, secs(30)).await;

        let id = app.ok(&app.owner, Assign::in_channel("bot".into(), "general".into(), "Other work")).await.id;
        app.pass(secs(29)).await;
        app.ok(&bot, ack(id)).await;
        app.pass(mins(10)).await;
        app.ok(&bot, progress(id, "This renews nothing")).await;
        times_out_after(app, id, mins(20)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned; 2]);
    })
    .await;
}

#[tokio::test]
async fn the_assignment_overrides_the_agent_which_overrides_the_workspace() {
    Fixture::each(async |app| {
        team(app, ["bot"]).await;
        app.ok(&app.owner, EditPolicy { ack_timeout_seconds: Some(50), ..EditPolicy::default() }).await;
        times_out_after(app, give(app, "bot").await, secs(50)).await;
        configure(app, "bot", json!({ "ack_timeout_seconds": 70 })).await;
        times_out_after(app, give(app, "bot").await, secs(70)).await;
        let own =
            Assign { ack_timeout_seconds: Some(5), ..Assign::in_channel("bot".into(), "general".into(), "Quick") };
        times_out_after(app, app.ok(&app.owner, own).await.id, secs(5)).await;
    })
    .await;
}

#[tokio::test]
async fn a_person_extends_a_run_and_its_agent_cannot() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let extend = ExtendAssignment { assignment: give(app, "bot").await, seconds: 600 };
        app.ok(&bot, ack(extend.assignment)).await;
        assert_eq!(app.refused(&bot, extend.clone()).await.code, Code::Forbidden);
        times_out_after(app, app.ok(&app.owner, extend).await.id, mins(40)).await;
    })
    .await;
}

#[tokio::test]
async fn a_pull_agents_work_waits_for_it_and_its_updates_renew_for_eight_hours() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        configure(app, "bot", json!({ "delivery": "pull" })).await;
        let id = give(app, "bot").await;
        app.pass(mins(59)).await;
        assert_eq!(decisions(app, &app.owner).await, []);
        app.pass(mins(1)).await;
        assert_eq!((state(app, id).await, decisions(app, &app.owner).await), (Queued, vec![InboxKind::Waiting]));
        app.ok(&app.owner, Dismiss { item: inbox(app, &app.owner).await[0].id }).await;
        app.pass(hours(1)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Waiting]);

        app.ok(&bot, ack(id)).await;
        assert_eq!(decisions(app, &app.owner).await, []);
        for _ in 0..19 {
            app.pass(mins(25)).await;
            app.ok(&bot, progress(id, "Still here")).await;
        }
        times_out_after(app, id, mins(5)).await;
    })
    .await;
}
