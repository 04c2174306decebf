use serde_json::json;

use crate::shorthand::*;

async fn sums(app: &Fixture, actor: &Actor, query: &str) -> (i64, Vec<i64>) {
    let settings: ViewSettings = query.parse().unwrap();
    let sums = app.count_tickets(actor, &settings.filter, settings.grouping(), Measure::Points).await.unwrap();
    (sums.total, sums.groups.into_values().collect())
}

async fn below(app: &Fixture, actor: &Actor, ticket: &TicketRef) -> Option<i64> {
    app.ticket_detail(actor, ticket).await.unwrap().points_below
}

#[tokio::test]
async fn a_parents_estimate_counts_only_while_nothing_below_it_has_one() {
    Fixture::each(async |app| {
        let epic = ticket_with(app, json!({ "estimate": 20, "status": "backlog" })).await;
        let story = ticket_with(app, json!({ "parent": epic })).await;
        let task = ticket_with(app, json!({ "parent": story })).await;
        assert_eq!((sums(app, &app.owner, "").await.0, below(app, &app.owner, &epic).await), (20, None));

        app.ok(&app.owner, edit(&task, json!({ "estimate": 3 }))).await;
        let other = ticket_with(app, json!({ "parent": epic, "estimate": 5, "status": "done" })).await;
        assert_eq!(sums(app, &app.owner, "layout=board").await, (8, vec![5, 3]));
        app.ok(&app.owner, edit(&story, json!({ "estimate": 100 }))).await;
        assert_eq!((below(app, &app.owner, &epic).await, below(app, &app.owner, &story).await), (Some(8), Some(3)));

        app.ok(&app.owner, force(&story, Status::Cancelled)).await;
        assert_eq!((sums(app, &app.owner, "").await.0, below(app, &app.owner, &epic).await), (8, Some(8)));
        app.ok(&app.owner, force(&story, Status::Open)).await;
        app.ok(&app.owner, force(&task, Status::Cancelled)).await;
        assert_eq!(below(app, &app.owner, &epic).await, Some(105));
        app.ok(&app.owner, delete(&story)).await;
        app.ok(&app.owner, force(&other, Status::Cancelled)).await;
        assert_eq!(sums(app, &app.owner, "group=status").await, (20, vec![20]));
    })
    .await;
}

#[tokio::test]
async fn a_hidden_sub_ticket_is_in_no_sum_and_displaces_no_estimate() {
    Fixture::each(async |app| {
        let member = app.person("milo", Role::Member).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Secret", "visibility": "private" }))).await;
        let parent = ticket_with(app, json!({ "estimate": 2 })).await;
        ticket_with(app, json!({ "parent": parent, "project": "Secret", "estimate": 40 })).await;
        ticket_with(app, json!({ "parent": parent })).await;
        assert_eq!((sums(app, &member, "").await.0, below(app, &member, &parent).await), (2, None));
        assert_eq!((sums(app, &app.owner, "").await.0, below(app, &app.owner, &parent).await), (40, Some(40)));
    })
    .await;
}

#[tokio::test]
async fn an_estimate_past_the_limit_is_refused() {
    Fixture::each(async |app| {
        let ticket = ticket_with(app, json!({ "estimate": 10_000 })).await;
        let refusal = app.refused(&app.owner, edit(&ticket, json!({ "estimate": 10_001 }))).await;
        assert_eq!(refusal.detail, "The estimate is 10001 points; the limit is 10000.");
    })
    .await;
}
