use baton_domain::import::{Import, ImportedTicket};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::shorthand::*;

/// Each point as `MM-DD done/scope`. The clock starts on 2 March.
async fn points(app: &Fixture, project: &str) -> Vec<String> {
    let points = app.burn_up(&app.owner, &project.into()).await.unwrap().points;
    let progress = app.project(&app.owner, &project.into()).await.unwrap().progress;
    assert_eq!(points.last().map(|last| (last.done, last.scope)), Some((progress.done, progress.total)));
    points.iter().map(|it| format!("{} {}/{}", it.date.strftime("%m-%d"), it.done, it.scope)).collect()
}

async fn projects(app: &Fixture) {
    for name in ["A", "B"] {
        app.ok(&app.owner, CreateProject::named(name)).await;
    }
}

async fn ticket_in(app: &Fixture, project: &str) -> TicketRef {
    app.ok(&app.owner, CreateTicket { project: Some(project.into()), ..CreateTicket::titled("Work") }).await.key.into()
}

async fn next_day<A: baton_domain::Action>(app: &Fixture, action: A) {
    app.pass(hours(24)).await;
    app.ok(&app.owner, action).await;
}

#[tokio::test]
async fn the_burn_up_follows_finishing_reopening_cancelling_and_the_trash() {
    Fixture::each(async |app| {
        projects(app).await;
        let (one, two) = (ticket_in(app, "A").await, ticket_in(app, "A").await);
        next_day(app, force(&one, Status::Done)).await;
        next_day(app, force(&one, Status::Open)).await;
        next_day(app, force(&one, Status::Cancelled)).await;
        next_day(app, force(&two, Status::Done)).await;
        next_day(app, delete(&two)).await;
        next_day(app, restore(&two)).await;
        // An ignored move is in the log too, and a title can look like a change.
        next_day(app, step(&two, Status::Open)).await;
        next_day(app, edit(&two, json!({ "title": r#"{"field":"project","before":null}"# }))).await;
        let days = ["02 0/2", "03 1/2", "04 0/2", "05 0/1", "06 1/1", "07 0/0", "08 1/1", "10 1/1"];
        assert_eq!(points(app, "A").await, days.map(|day| format!("03-{day}")));
    })
    .await;
}

#[tokio::test]
async fn a_ticket_counts_only_while_it_is_in_the_project() {
    Fixture::each(async |app| {
        projects(app).await;
        let ticket = app.new_ticket("Wanderer").await;
        next_day(app, edit(&ticket, json!({ "project": "A" }))).await;
        next_day(app, edit(&ticket, json!({ "project": "B" }))).await;
        next_day(app, force(&ticket, Status::Done)).await;
        next_day(app, edit(&ticket, json!({ "project": "A" }))).await;
        next_day(app, edit(&ticket, json!({ "project": null }))).await;
        assert_eq!(points(app, "A").await, ["03-02 0/0", "03-03 0/1", "03-04 0/0", "03-06 1/1", "03-07 0/0"]);
        assert_eq!(points(app, "B").await, ["03-02 0/0", "03-04 0/1", "03-05 1/1", "03-06 0/0", "03-07 0/0"]);
    })
    .await;
}

#[tokio::test]
async fn an_imported_ticket_counts_from_the_dates_in_its_file() {
    Fixture::each(async |app| {
        let at = |day: &str| format!("2026-{day}T12:00:00Z").parse().ok();
        let row = |key: &str, status, created, finished| ImportedTicket {
            status,
            created_at: at(created),
            finished_at: at(finished),
            project: Some("A".into()),
            ..ImportedTicket::new(1, key.into(), key.into())
        };
        let tickets = vec![
            row("done", Status::Done, "01-05", "01-20"),
            row("dropped", Status::Cancelled, "01-10", "02-01"),
            row("under way", Status::InProgress, "01-10", "never"),
            row("backward", Status::Done, "02-10", "01-01"),
            row("future", Status::Done, "12-01", "12-02"),
        ];
        let importer = app.system_actor("acme", Via::Import).await.unwrap();
        let file = Import { provider: "test".into(), tickets, ..Import::default() };
        app.import(&importer, file, false, |_, _| ()).await.unwrap();
        next_day(app, force(&"ACME-3".into(), Status::Done)).await;
        let days = ["01-05 0/1", "01-10 0/3", "01-20 1/3", "02-01 1/2", "02-10 2/3", "03-02 3/4", "03-03 4/4"];
        assert_eq!(points(app, "A").await, days);
    })
    .await;
}

#[tokio::test]
async fn days_run_in_the_workspaces_time_zone() {
    Fixture::each(async |app| {
        projects(app).await;
        app.pass(hours(3)).await;
        ticket_in(app, "A").await;
        assert_eq!(points(app, "A").await, ["03-02 0/1"]);
        app.ok(&app.owner, EditPolicy { time_zone: Some("Pacific/Auckland".into()), ..EditPolicy::default() }).await;
        assert_eq!(points(app, "A").await, ["03-02 0/0", "03-03 0/1"]);
    })
    .await;
}

#[tokio::test]
async fn each_point_is_the_progress_that_the_project_had_on_that_day() {
    Fixture::each(async |app| {
        projects(app).await;
        let (tickets, mut rng, mut seen) = (tickets::<5>(app).await, StdRng::seed_from_u64(7), Vec::new());
        for _ in 0..25 {
            app.pass(hours(24)).await;
            for _ in 0..4 {
                let [ticket, other] = [(); 2].map(|()| &tickets[rng.random_range(0..tickets.len())]);
                let project = [Some("A"), Some("A"), Some("B"), None][rng.random_range(0..4)];
                let command = match rng.random_range(0..9) {
                    0 => delete(ticket).into(),
                    1 | 2 => restore(ticket).into(),
                    3 => edit(ticket, json!({ "project": project, "parent": other })).into(),
                    4 | 5 => edit(ticket, json!({ "project": project })).into(),
                    6 => force(ticket, Status::Done).into(),
                    _ => force(ticket, Status::PICKABLE[rng.random_range(0..7)]).into(),
                };
                let _may_be_refused = app.run(&app.owner, command, None).await;
            }
            seen.push((app.now(), app.project(&app.owner, &"A".into()).await.unwrap().progress));
        }
        let points = app.burn_up(&app.owner, &"A".into()).await.unwrap().points;
        assert!(points.len() > 8, "too little happened to prove anything: {points:?}");
        for (at, progress) in seen {
            let date = jiff::tz::TimeZone::UTC.to_datetime(at).date();
            let point = points.iter().rfind(|point| point.date <= date).unwrap();
            assert_eq!((point.done, point.scope), (progress.done, progress.total), "on {date}");
        }
    })
    .await;
}
