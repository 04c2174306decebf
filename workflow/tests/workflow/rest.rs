//! An agent that keeps failing rests, and its fallback goes first.

use serde_json::json;

use crate::shorthand::*;

/// Gives `a` work, and says who got it. `a` fails what it gets, and `b` completes everything.
async fn try_once(app: &Fixture, [a, b]: &[Actor; 2]) -> String {
    let first = app.ok(&app.owner, Assign::in_channel("a".into(), "general".into(), "Work")).await;
    if first.agent == "a" {
        app.ok(a, ack(first.id)).await;
        app.ok(a, fail(first.id, "The quota is used up")).await;
    }
    let last = newest_run(app).await.id;
    app.ok(b, ack(last)).await;
    app.ok(b, complete(last, "Done")).await;
    first.agent
}

async fn pair(app: &Fixture) -> [Actor; 2] {
    let agents = team(app, ["a", "b"]).await;
    configure(app, "a", json!({ "fallback_agent": "b" })).await;
    configure(app, "b", json!({ "delivery": "pull" })).await;
    agents
}

#[tokio::test]
async fn two_failures_bring_a_rest_and_the_next_a_longer_one() {
    Fixture::each(async |app| {
        let agents = pair(app).await;
        let mut takers = Vec::new();
        for minutes in [0, 0, 14, 2, 29, 2] {
            app.pass(mins(minutes)).await;
            takers.push(try_once(app, &agents).await);
        }
        assert_eq!(takers, ["a", "a", "b", "a", "b", "a"]);
        assert_eq!(events(app, json!({ "kind": "AgentResting" })).await.len(), 3);
    })
    .await;
}

#[tokio::test]
async fn a_success_ends_the_row_and_a_person_can_end_the_rest() {
    Fixture::each(async |app| {
        let agents = pair(app).await;
        try_once(app, &agents).await;
        let run = give(app, "a").await;
        app.ok(&agents[0], ack(run)).await;
        app.ok(&agents[0], complete(run, "Done")).await;
        for taker in ["a", "a", "b"] {
            assert_eq!(try_once(app, &agents).await, taker);
        }
        app.ok(&app.owner, SetPaused { agent: Some("a".into()), paused: false }).await;
        assert_eq!(try_once(app, &agents).await, "a");
    })
    .await;
}

#[tokio::test]
async fn a_resting_agent_keeps_work_that_its_fallback_cannot_take() {
    Fixture::each(async |app| {
        let agents = pair(app).await;
        for _ in 0..2 {
            try_once(app, &agents).await;
        }
        app.ok(&app.owner, SetPaused { agent: Some("b".into()), paused: true }).await;
        let run = give(app, "a").await;
        assert_eq!((newest_run(app).await.agent.as_str(), state(app, run).await), ("a", AssignmentStatus::Dispatched));
    })
    .await;
}
