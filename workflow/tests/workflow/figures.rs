use baton_domain::pictures::{AgentFigures, Figures, Period};
use serde_json::json;

use crate::shorthand::*;

async fn figures(app: &Fixture, days: u32) -> Vec<AgentFigures> {
    app.agent_figures(&app.owner, Period { days: Some(days) }, &Paging::default()).await.unwrap().items
}

/// Gives the agent work, which it acknowledges after so many seconds.
async fn taken_after(app: &Fixture, agent: &Actor, seconds: i64) -> AssignmentId {
    let id = give(app, agent.name()).await;
    app.pass(secs(seconds)).await;
    app.ok(agent, ack(id)).await.id
}

#[tokio::test]
async fn figures_count_each_agents_ended_assignments() {
    Fixture::each(async |app| {
        let [busy, _] = team(app, ["busy", "idle"]).await;
        for (seconds, cents) in [(2, 100), (4, 25)] {
            let id = taken_after(app, &busy, seconds).await;
            app.ok(&busy, spend(id, cents)).await;
            app.ok(&busy, complete(id, "Done")).await;
        }
        app.ok(&busy, fail(taken_after(app, &busy, 20).await, "Broke")).await;
        app.ok(&app.owner, cancel(give(app, "busy").await)).await;
        give(app, "busy").await;
        app.pass(mins(1)).await;
        taken_after(app, &busy, 25).await;

        let expected = Figures {
            completed: 2,
            failed: 1,
            timed_out: 1,
            cancelled: 1,
            median_acknowledge_ms: Some(4_000),
            on_time: 2,
            late: 1,
            on_time_percent: Some(66),
            spent_cents: Some(125),
            unreported_runs: 1,
        };
        let totals: Vec<_> = figures(app, 7).await.iter().map(|it| it.total).collect();
        assert_eq!(totals, [expected, Figures::default()]);
    })
    .await;
}

#[tokio::test]
async fn no_data_is_not_zero() {
    Fixture::each(async |app| {
        team(app, ["agent"]).await;
        app.ok(&app.owner, cancel(give(app, "agent").await)).await;
        let total = figures(app, 7).await[0].total;
        assert_eq!([total.median_acknowledge_ms, total.on_time_percent, total.spent_cents], [None; 3]);

        give(app, "agent").await;
        app.pass(mins(1)).await;
        assert_eq!(figures(app, 7).await[0].total.on_time_percent, Some(0));
    })
    .await;
}

#[tokio::test]
async fn a_wait_in_the_queue_and_a_claim_are_no_time_to_acknowledge() {
    Fixture::each(async |app| {
        let [agent] = team(app, ["agent"]).await;
        configure(app, "agent", json!({ "max_parallel": 1 })).await;
        let (first, queued) = (taken_after(app, &agent, 1).await, give(app, "agent").await);
        app.pass(mins(10)).await;
        app.ok(&agent, complete(first, "Done")).await;
        app.pass(secs(3)).await;
        app.ok(&agent, ack(queued)).await;
        app.ok(&agent, complete(queued, "Done")).await;
        let claim = app.ok(&agent, ClaimTicket { ticket: app.new_ticket("Free").await }).await.id;
        app.ok(&agent, complete(claim, "Done")).await;

        let total = figures(app, 1).await[0].total;
        assert_eq!((total.completed, total.median_acknowledge_ms), (3, Some(2_000)));
    })
    .await;
}

#[tokio::test]
async fn a_receipt_after_the_contracts_deadline_is_late() {
    Fixture::each(async |app| {
        let [agent] = team(app, ["agent"]).await;
        app.ok(&app.owner, handoff("agent", json!({}))).await;
        app.ok(&agent, AcknowledgeHandoff { task_id: "T".into() }).await;
        app.pass(hours(2) + mins(1)).await;
        deliver(app, &agent, "Sorry for the wait").await;
        let total = figures(app, 1).await[0].total;
        assert_eq!((total.completed, total.late, total.on_time_percent), (1, 1, Some(0)));
    })
    .await;
}

#[tokio::test]
async fn a_period_is_whole_days_that_end_with_today() {
    Fixture::each(async |app| {
        let [agent] = team(app, ["agent"]).await;
        for wait in [hours(24), hours(24 * 6 + 10)] {
            app.ok(&agent, complete(taken_after(app, &agent, 1).await, "Done")).await;
            app.pass(wait).await;
        }
        for (days, expected) in [(6, &[][..]), (7, &["2026-03-03"]), (8, &["2026-03-02", "2026-03-03"])] {
            let dates: Vec<_> = figures(app, days).await[0].days.iter().map(|day| day.date.to_string()).collect();
            assert_eq!(dates, expected, "over {days} days");
        }
        for days in [0, 91] {
            let outcome = app.agent_figures(&app.owner, Period { days: Some(days) }, &Paging::default()).await;
            assert_eq!(code(outcome), Some(Code::LimitExceeded));
        }
    })
    .await;
}
