use serde_json::json;

use crate::shorthand::*;

async fn order(app: &Fixture) -> Vec<i64> {
    numbers(app, json!({ "sort": "rank" })).await
}

#[tokio::test]
async fn tickets_come_oldest_first_until_moved_and_a_move_changes_no_other() {
    Fixture::each(async |app| {
        let [one, two, three, four] = tickets(app).await;
        assert_eq!(order(app).await, [1, 2, 3, 4]);
        app.ok(&app.owner, put(&four, Side::Before, &one)).await;
        app.ok(&app.owner, put(&one, Side::After, &three)).await;
        app.new_ticket("Later").await;
        assert_eq!(order(app).await, [4, 2, 3, 1, 5]);
        assert_eq!([app.get(&two).await.version, app.get(&three).await.version], [1, 1]);
        assert_eq!(app.ok(&app.owner, put(&one, Side::After, &three)).await.version, 2, "it is there already");

        app.ok(&app.owner, RankTicket { along: vec![four.clone()], ..put(&three, Side::After, &one) }).await;
        assert_eq!(order(app).await, [2, 1, 3, 4, 5]);
        assert_eq!(app.refused(&app.owner, put(&one, Side::After, &one)).await.code, Code::Invalid);
        let nowhere = RankTicket { beside: Beside::default(), ..put(&one, Side::After, &two) };
        assert_eq!(app.refused(&app.owner, nowhere).await.code, Code::Invalid);
    })
    .await;
}

#[tokio::test]
async fn an_undo_finds_a_place_though_another_ticket_has_taken_the_old_one() {
    Fixture::each(async |app| {
        let [one, two, three, four] = tickets(app).await;
        app.ok(&app.owner, put(&three, Side::After, &one)).await;
        let undo = undoable(app, put(&three, Side::Before, &one)).await;
        app.ok(&app.owner, put(&four, Side::After, &one)).await;
        app.ok(&app.owner, undo).await;
        assert_eq!(order(app).await, [1, 4, 3, 2]);
        app.ok(&app.owner, put(&two, Side::After, &four)).await;
        assert_eq!(order(app).await, [1, 4, 2, 3]);
    })
    .await;
}

#[tokio::test]
async fn sub_tickets_ready_work_and_a_plan_follow_the_order() {
    Fixture::each(async |app| {
        let (epic, _) = (app.new_ticket("Epic").await, app.agent("coder").await);
        let mut parts = Vec::new();
        for priority in ["low", "high", "low", "high"] {
            parts.push(ticket_with(app, json!({ "parent": epic, "priority": priority, "assignee": "coder" })).await);
        }
        app.ok(&app.owner, put(&parts[2], Side::Before, &parts[0])).await;

        let children = app.ticket_detail(&app.owner, &epic).await.unwrap().children.items;
        assert_eq!(children.iter().map(|it| it.number).collect::<Vec<_>>(), [4, 2, 3, 5]);
        assert_eq!(numbers(app, json!({ "ready": true, "sort": "priority" })).await, [3, 5, 4, 2]);
        let plan: RunPlan = from(json!({ "ticket": epic }));
        let steps = app.ok(&app.owner, plan).await.steps;
        assert_eq!(
            steps.iter().map(|it| &*it.ticket.key).collect::<Vec<_>>(),
            ["ACME-3", "ACME-5", "ACME-4", "ACME-2"]
        );
    })
    .await;
}
