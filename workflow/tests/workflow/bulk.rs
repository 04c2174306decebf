//! A command on ten times as much takes no more than fifteen times the database's effort. `scripts/bench-scale` times it.

use baton_domain::import::{Import, ImportedRelation, ImportedTicket};
use baton_workflow::Effort;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::shorthand::*;

const SIZE: usize = 30;

async fn effort_of(app: &Fixture, work: impl Future) -> Effort {
    let before = app.effort();
    work.await;
    app.effort() - before
}

/// `measure` sets up that much in an empty workspace, and gives the effort of each command on it.
async fn grows_in_step<const N: usize>(measure: impl AsyncFn(&Fixture, usize) -> [Effort; N]) -> [Effort; N] {
    let mut efforts = Vec::new();
    for size in [SIZE, 10 * SIZE] {
        let app = Fixture::new(Backend::Sqlite).await;
        efforts.push(measure(&app, size).await);
        app.check_invariants().await;
    }
    for (place, (small, large)) in efforts[0].iter().zip(efforts[1]).enumerate() {
        // Steps are counted in thousands.
        let is_in_step = large.steps <= 15 * (small.steps + 1000) && large.statements <= 15 * small.statements;
        assert!(is_in_step, "command {place}: {small:?}, then {large:?}");
    }
    efforts[1]
}

async fn create_many(app: &Fixture, actor: &Actor, count: usize, mut fields: Value) -> Vec<Ticket> {
    fields["title"] = "One of many".into();
    join_all((0..count).map(|_| app.ok(actor, from::<CreateTicket>(fields.clone())))).await
}

#[tokio::test]
async fn importing_deleting_and_restoring_a_tree_of_blockers() {
    grows_in_step(async |app, size| {
        let row = |number: usize| {
            let relation = |kind, target: usize| ImportedRelation { kind, target: format!("x-{target}") };
            let blocked =
                (number.saturating_sub(3).max(1)..number).map(|earlier| relation(RelationKind::Blocking, earlier));
            let relations = blocked.chain((number > 0).then(|| relation(RelationKind::SubIssueOf, 0))).collect();
            ImportedTicket { relations, ..ImportedTicket::new(number + 1, format!("x-{number}"), "A step".into()) }
        };
        let file = Import { provider: "test".into(), tickets: (0..=size).map(row).collect(), ..Import::default() };
        let root = "ACME-1".into();
        let efforts = [
            effort_of(app, async { app.import(&app.owner, file, false, |_, _| ()).await.unwrap() }).await,
            effort_of(app, app.ok(&app.owner, delete(&root))).await,
            effort_of(app, app.ok(&app.owner, restore(&root))).await,
        ];
        assert_eq!(app.get(&root).await.children.total, size as i64);
        assert_eq!(app.relations(&app.owner, &"ACME-9".into()).await.unwrap().len(), 7);
        efforts
    })
    .await;
}

#[tokio::test]
async fn a_timeline_a_forecast_and_the_points_of_a_chain_of_sub_tickets() {
    grows_in_step(async |app, size| {
        let row = |number: usize| {
            let relation = |kind, target: usize| ImportedRelation { kind, target: format!("x-{target}") };
            let links = [relation(RelationKind::SubIssueOf, 0), relation(RelationKind::BlockedBy, number.max(2) - 1)];
            ImportedTicket {
                relations: links.into_iter().take(number).collect(),
                project: Some("Launch".into()),
                estimate: Some(1),
                ..ImportedTicket::new(number + 1, format!("x-{number}"), "A step".into())
            }
        };
        let file = Import { provider: "test".into(), tickets: (0..=size).map(row).collect(), ..Import::default() };
        app.import(&app.owner, file, false, |_, _| ()).await.unwrap();
        let (me, project, all) = (&app.owner, &"Launch".into(), &TicketFilter::default());
        let points = async { app.count_tickets(me, all, Grouping::None, Measure::Points).await.unwrap().total };
        [
            effort_of(app, async { app.project_timeline(me, project, &Paging::first(200)).await.unwrap() }).await,
            effort_of(app, async { app.forecast(me, project).await.unwrap() }).await,
            effort_of(app, async { assert_eq!(points.await, size as i64) }).await,
            effort_of(app, async { app.ticket_detail(me, &"ACME-1".into()).await.unwrap() }).await,
        ]
    })
    .await;
}

#[tokio::test]
async fn creates_that_wait_together_share_their_statements() {
    let app = Fixture::new(Backend::Sqlite).await;
    let creating = effort_of(&app, create_many(&app, &app.owner, 100, json!({ "labels": ["bug"] }))).await;
    assert!(creating.statements < 50, "{creating:?}");
}

#[tokio::test]
async fn deleting_a_project_takes_few_statements() {
    let [deleting] = grows_in_step(async |app, size| {
        app.ok(&app.owner, CreateProject::named("Old")).await;
        create_many(app, &app.owner, size, json!({ "project": "Old", "labels": ["bug"] })).await;
        let effort =
            effort_of(app, app.ok(&app.owner, DeleteProject { project: "Old".into(), make_public: false })).await;
        assert_eq!(events(app, json!({ "ticket": "ACME-1" })).await.len(), 2);
        [effort]
    })
    .await;
    assert!(deleting.statements < 50, "{deleting:?}");
}

#[tokio::test]
async fn moving_a_subtree_to_a_project_takes_few_statements() {
    let [moving] = grows_in_step(async |app, size| {
        let (_, [parent]) = (app.ok(&app.owner, CreateProject::named("New")).await, tickets(app).await);
        create_many(app, &app.owner, size, json!({ "parent": parent, "labels": ["bug"] })).await;
        let moved = edit(&parent, json!({ "project": "New", "with_descendants": true }));
        let effort = effort_of(app, app.ok(&app.owner, moved)).await;
        assert_eq!(app.project(&app.owner, &"New".into()).await.unwrap().progress.total, size as i64 + 1);
        [effort]
    })
    .await;
    assert!(moving.statements < 60, "{moving:?}");
}

#[tokio::test]
async fn deleting_a_team_and_previewing_an_undo_of_edits() {
    grows_in_step(async |app, size| {
        let [bot, _] = team(app, ["bot", "leader"]).await;
        app.ok(&app.owner, from::<CreateTeam>(json!({ "name": "Crew", "leader": "leader" }))).await;
        let made = create_many(app, &app.owner, size, json!({ "team": "Crew" })).await;
        join_all(made.iter().map(|it| app.ok(&bot, edit(&it.id.into(), json!({ "priority": "high" }))))).await;
        let undo = from(json!({ "agent": "bot", "since": app.now(), "until": app.now() + mins(1) }));
        [
            effort_of(app, async { assert_eq!(app.preview_undo(&app.owner, undo).await.unwrap().changed(), size) })
                .await,
            effort_of(app, app.ok(&app.owner, DeleteTeam { team: "Crew".into() })).await,
        ]
    })
    .await;
}

#[tokio::test]
async fn filling_timing_out_and_revoking_one_agents_queue() {
    grows_in_step(async |app, size| {
        team(app, ["absent", "busy"]).await;
        configure(app, "busy", json!({ "max_parallel": 1 })).await;
        let fill = |agent| join_all((0..size).map(move |_| give(app, agent)));
        [
            effort_of(app, fill("busy")).await,
            effort_of(app, fill("absent")).await,
            effort_of(app, app.pass(mins(1))).await,
            effort_of(app, app.pass(hours(1))).await,
            effort_of(app, app.ok(&app.owner, RemoveMember { member: "busy".into() })).await,
        ]
    })
    .await;
}

#[tokio::test]
async fn assigning_in_a_channel_where_much_has_come_back() {
    grows_in_step(async |app, size| {
        team(app, ["absent"]).await;
        let job = |place| Assign::in_channel("absent".into(), "general".into(), format!("Job {place}"));
        let fill = |first| join_all((first..first + size).map(move |place| app.ok(&app.owner, job(place))));
        fill(0).await;
        app.pass(mins(1)).await;
        [effort_of(app, fill(size)).await]
    })
    .await;
}

#[tokio::test]
async fn previewing_an_undo_of_new_tickets_takes_few_statements() {
    let [previewing] = grows_in_step(async |app, size| {
        create_many(app, &app.agent("bot").await, size, json!({})).await;
        let undo = from(json!({ "agent": "bot", "since": app.now(), "until": app.now() + mins(1) }));
        [effort_of(app, async { assert_eq!(app.preview_undo(&app.owner, undo).await.unwrap().changed(), size) }).await]
    })
    .await;
    assert!(previewing.statements < 60, "{previewing:?}");
}
