use serde_json::json;

use crate::shorthand::*;

/// A week from the fixture's own Monday.
async fn sprints(app: &Fixture, repeats: bool) {
    let first = json!({ "name": "Sprint 7", "start_date": "2026-03-02", "end_date": "2026-03-08", "repeats": repeats });
    app.ok(&app.owner, from::<CreateIteration>(first)).await;
}

async fn report(app: &Fixture, actor: &Actor, name: &str) -> IterationReport {
    app.iteration(actor, &name.into()).await.unwrap()
}

async fn all(app: &Fixture) -> Vec<String> {
    let page = app.iterations(&app.owner, &Paging::default()).await.unwrap();
    page.items
        .iter()
        .rev()
        .map(|it| format!("{} {} {}", it.iteration.name, it.iteration.start_date, it.status))
        .collect()
}

const fn size(tickets: i64, points: i64) -> Size {
    Size { tickets, points }
}

#[tokio::test]
async fn an_iteration_burns_down_notes_what_was_added_and_rolls_over() {
    Fixture::each(async |app| {
        sprints(app, true).await;
        let epic = ticket_with(app, json!({ "iteration": "current", "estimate": 20 })).await;
        let done = ticket_with(app, json!({ "iteration": "sprint 7", "estimate": 3, "parent": epic })).await;
        let dropped = ticket_with(app, json!({ "iteration": "current", "estimate": 5 })).await;
        let late = ticket_with(app, json!({ "estimate": 2 })).await;
        app.pass(hours(24)).await;
        app.ok(&app.owner, force(&done, Status::Done)).await;
        app.ok(&app.owner, edit(&late, json!({ "iteration": "current" }))).await;
        app.pass(hours(24)).await;
        app.ok(&app.owner, force(&dropped, Status::Cancelled)).await;
        app.ok(&app.owner, edit(&late, json!({ "estimate": 8 }))).await;

        let going = report(app, &app.owner, "current").await;
        assert_eq!([going.scope, going.done, going.added], [size(3, 11), size(1, 3), size(1, 8)]);
        assert_eq!(
            going.burn_down.iter().map(|it| it.remaining).collect::<Vec<_>>(),
            [size(3, 8), size(3, 7), size(2, 8)]
        );
        assert_eq!((&*going.added_tickets[0].key, going.velocity), (late.as_str(), None));

        app.pass(hours(4 * 24 + 15)).await;
        assert_eq!(
            all(app).await,
            ["Sprint 7 2026-03-02 completed", "Sprint 8 2026-03-09 active", "Sprint 9 2026-03-16 upcoming"]
        );
        assert_eq!(numbers(app, json!({ "iteration": "current" })).await, [4, 1]);
        app.pass(hours(1)).await;
        app.ok(&app.owner, force(&late, Status::Done)).await;
        let (ended, next) = (report(app, &app.owner, "Sprint 7").await, report(app, &app.owner, "Sprint 8").await);
        assert_eq!([ended.scope, ended.done, ended.added], [going.scope, going.done, going.added]);
        assert_eq!((next.scope, next.added, next.velocity), (size(2, 8), size(0, 0), Some(size(1, 3))));
        assert!(
            app.refused(&app.owner, edit(&epic, json!({ "iteration": "Sprint 7" }))).await.detail.contains("has ended")
        );
    })
    .await;
}

#[tokio::test]
async fn after_a_long_stop_tickets_go_straight_to_the_iteration_of_the_day() {
    Fixture::each(async |app| {
        sprints(app, true).await;
        let ticket = ticket_with(app, json!({ "iteration": "current" })).await;
        app.pass(hours(24 * 100)).await;
        assert_eq!(all(app).await[2..], ["Sprint 9 2026-06-08 active", "Sprint 10 2026-06-15 upcoming"]);
        let ticket = app.get(&ticket).await;
        assert_eq!((&*ticket.iteration.as_ref().unwrap().name, ticket.version), ("Sprint 9", 2));
    })
    .await;
}

#[tokio::test]
async fn iterations_do_not_overlap_and_deleting_the_last_stops_the_repeating() {
    Fixture::each(async |app| {
        sprints(app, true).await;
        let ticket = ticket_with(app, json!({ "iteration": "next" })).await;
        let longer = EditIteration { iteration: "current".into(), patch: from(json!({ "end_date": "2026-03-09" })) };
        assert!(app.refused(&app.owner, longer.clone()).await.detail.contains("overlap Sprint 8"));
        assert_eq!(
            app.refused(&app.owner, from::<CreateIteration>(json!({ "name": "sprint 7" }))).await.code,
            Code::AlreadyExists
        );

        app.ok(&app.owner, DeleteIteration { iteration: "next".into() }).await;
        assert_eq!((app.get(&ticket).await.iteration.clone(), all(app).await.len()), (None, 1));
        app.ok(&app.owner, longer).await;
        app.pass(hours(24 * 9)).await;
        assert_eq!(all(app).await, ["Sprint 7 2026-03-02 completed"]);
        assert_eq!(numbers(app, json!({ "iteration": "current" })).await, [0; 0]);
    })
    .await;
}

#[tokio::test]
async fn hidden_tickets_roll_over_and_are_in_no_outsiders_figures() {
    Fixture::each(async |app| {
        let milo = outsider_of_secret(app).await;
        sprints(app, true).await;
        app.pass(hours(48)).await;
        let hidden = ticket_with(app, json!({ "iteration": "current", "project": "Secret", "estimate": 8 })).await;
        let seen = report(app, &milo, "current").await;
        assert_eq!((seen.scope, seen.added_tickets), (size(0, 0), vec![]));

        app.ok(&milo, EditIteration { iteration: "current".into(), patch: from(json!({ "end_date": "2026-03-03" })) })
            .await;
        assert_eq!(app.get(&hidden).await.iteration.as_ref().unwrap().name, "Sprint 8");
        let guest = app.person("gus", Role::Guest).await;
        assert!(app.iterations(&guest, &Paging::default()).await.unwrap().items.is_empty());
    })
    .await;
}

#[tokio::test]
async fn an_ended_iteration_keeps_its_figures_when_its_tickets_are_split_or_reopened() {
    Fixture::each(async |app| {
        sprints(app, true).await;
        let large = ticket_with(app, json!({ "iteration": "current", "estimate": 8 })).await;
        let done = ticket_with(app, json!({ "iteration": "current", "estimate": 3, "status": "done" })).await;
        app.pass(hours(7 * 24)).await;
        app.pass(hours(1)).await;
        ticket_with(app, json!({ "iteration": "current", "estimate": 5, "parent": large })).await;
        app.ok(&app.owner, force(&done, Status::Open)).await;
        let (ended, next) = (report(app, &app.owner, "Sprint 7").await, report(app, &app.owner, "Sprint 8").await);
        assert_eq!([ended.scope, ended.done, next.scope], [size(2, 11), size(1, 3), size(3, 8)]);
    })
    .await;
}
