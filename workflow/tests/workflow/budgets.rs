use serde_json::json;

use crate::shorthand::*;

fn allow(agent: &str, parent: Option<&TicketRef>, cents: i64) -> Delegate {
    Delegate { budget_cents: Some(cents), ..delegate(agent, parent) }
}

async fn meter(app: &Fixture, agent: &Actor) -> Meter {
    app.agent_meters(agent).await.unwrap().into_iter().find(|(id, _)| Some(*id) == agent.id()).unwrap().1
}

#[tokio::test]
async fn of_two_requests_racing_for_the_last_of_a_budget_one_passes() {
    Fixture::each(async |app| {
        let ([a, b], other_node) = (team(app, ["a", "b"]).await, second_node(app).await);
        configure(app, "a", json!({ "budget_cents": 100 })).await;
        let (first, second) =
            tokio::join!(app.execute(&a, allow("b", None, 60)), other_node.execute(&a, allow("b", None, 60)));
        let (won, lost) = if first.is_ok() { (first, second) } else { (second, first) };
        let refusal = lost.unwrap_err().into_refusal();
        assert!(refusal.code == Code::DelegationBudget && refusal.detail.contains("40 of 100"), "{refusal}");

        let id = app.ok(&b, ack(won.unwrap().assignment.id)).await.id;
        app.ok(&b, spend(id, 25)).await;
        assert_eq!((meter(app, &a).await.reserved_cents, meter(app, &a).await.left()), (35, Some(40)));
        app.ok(&b, complete(id, "Done")).await;
        assert_eq!(meter(app, &a).await.left(), Some(75));
    })
    .await;
}

#[tokio::test]
async fn spending_is_billed_all_the_way_up_and_delegating_mints_nothing() {
    Fixture::each(async |app| {
        let ([a, b, c], [root]) = (team(app, ["a", "b", "c"]).await, tickets(app).await);
        app.ok(&app.owner, SetTicketBudget { ticket: root.clone(), budget_cents: Some(100), expected_version: None })
            .await;
        start_on(app, &root, &a).await;
        let (child, _) = pass_on(app, &a, &b, allow("b", Some(&root), 60)).await;
        assert_eq!(app.refused(&b, allow("c", Some(&child), 61)).await.code, Code::DelegationBudget);

        // Neither leaving out the parent nor moving the ticket takes the work out of the tree's budget.
        let (stray, work) = pass_on(app, &b, &c, allow("c", None, 50)).await;
        app.ok(&b, edit(&child, json!({ "parent": null }))).await;
        app.ok(&c, spend(work, 30)).await;
        for agent in [&a, &b, &c] {
            assert_eq!(meter(app, agent).await.spent_cents, Some(30));
        }
        let left = async |ticket| app.ticket_meter(&a, ticket).await.unwrap().left().unwrap();
        assert_eq!([left(&root).await, left(&child).await, left(&stray).await], [40, 10, 20]);

        assert_eq!(app.refused(&c, spend(work, -30)).await.code, Code::Invalid);
        assert_eq!(app.refused(&b, allow("c", None, -1)).await.code, Code::Invalid);
        assert_eq!(app.refused(&c, spend(work, i64::MAX)).await.code, Code::LimitExceeded);
    })
    .await;
}

#[tokio::test]
async fn the_report_that_crosses_a_hard_stop_is_recorded_cancels_the_work_and_tells_a_person() {
    Fixture::each(async |app| {
        let [a, b, _] = team(app, ["a", "b", "c"]).await;
        configure(app, "a", json!({ "budget_cents": 100 })).await;
        let (own, unrelated) = (app.ok(&a, ack(give(app, "a").await)).await.id, give(app, "c").await);
        let (_, delegated) = pass_on(app, &a, &b, delegate("b", None)).await;
        app.ok(&b, spend(delegated, 100)).await;
        assert_eq!(app.refused(&a, delegate("c", None)).await.code, Code::DelegationBudget);

        let crossed = app.ok(&b, spend(delegated, 1)).await;
        assert_eq!((crossed.cost_cents, crossed.status), (Some(101), AssignmentStatus::Cancelled));
        assert_eq!(
            [state(app, own).await, state(app, unrelated).await],
            [AssignmentStatus::Cancelled, AssignmentStatus::Dispatched]
        );
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::BudgetStop, InboxKind::Returned]);
        assert_eq!(app.ok(&app.owner, say("general", "@a?")).await.mentions, []);

        app.pass(hours(31 * 24)).await;
        assert_eq!(meter(app, &a).await.left(), Some(100));
        app.ok(&a, delegate("c", None)).await;
    })
    .await;
}

#[tokio::test]
async fn usage_that_is_never_reported_is_unknown_and_its_runs_are_capped() {
    Fixture::each(async |app| {
        let [a, quiet] = team(app, ["a", "quiet"]).await;
        configure(app, "quiet", json!({ "budget_cents": 100 })).await;
        app.ok(&app.owner, EditPolicy { unreported_run_cap: Some(2), ..EditPolicy::default() }).await;
        let mut runs = Vec::new();
        for _ in 0..2 {
            let (_, id) = pass_on(app, &a, &quiet, delegate("quiet", None)).await;
            runs.push(app.ok(&quiet, complete(id, "Done")).await.id);
        }
        let unknown = meter(app, &quiet).await;
        assert_eq!((unknown.spent_cents, unknown.is_enforced()), (None, false));
        assert!(app.refused(&a, delegate("quiet", None)).await.detail.contains("the cap is 2"));

        for id in runs {
            app.ok(&quiet, spend(id, 0)).await;
        }
        assert!(meter(app, &quiet).await.is_enforced());
        app.ok(&a, delegate("quiet", None)).await;
    })
    .await;
}

#[tokio::test]
async fn a_reservation_outlives_the_one_that_it_came_out_of() {
    Fixture::each(async |app| {
        let [a, b, c] = team(app, ["a", "b", "c"]).await;
        configure(app, "a", json!({ "budget_cents": 100 })).await;
        let (outer, middle) = pass_on(app, &a, &b, allow("b", None, 60)).await;
        let (_, inner) = pass_on(app, &b, &c, allow("c", Some(&outer), 50)).await;
        app.ok(&b, complete(middle, "Passed on")).await;
        assert_eq!(meter(app, &a).await.left(), Some(50));
        app.ok(&c, complete(inner, "Done")).await;
        assert_eq!(meter(app, &a).await.left(), Some(100));
    })
    .await;
}

#[tokio::test]
async fn stepping_into_a_deeper_chain_does_not_leave_a_trees_budget() {
    Fixture::each(async |app| {
        let ([a, other, ..], [root]) = (team(app, ["a", "other", "b", "c"]).await, tickets(app).await);
        app.ok(&app.owner, SetTicketBudget { ticket: root.clone(), budget_cents: Some(10), expected_version: None })
            .await;
        app.ok(&a, spend(start_on(app, &root, &a).await, 10)).await;

        let elsewhere = app.ok(&other, delegate("b", None)).await.ticket.key.into();
        assert_eq!(app.refused(&a, delegate("c", Some(&elsewhere))).await.code, Code::DelegationBudget);
        app.ok(&other, say("general", "@a hello")).await;
        assert_eq!(app.refused(&a, delegate("c", None)).await.code, Code::DelegationBudget);
    })
    .await;
}
