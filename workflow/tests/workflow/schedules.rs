//! What is in the way: marks on rows, and dates that cannot hold. The clock starts on 2 March 2026.

use serde_json::json;

use crate::shorthand::*;

async fn flagged(app: &Fixture, actor: &Actor, ticket: &TicketRef) -> Vec<String> {
    app.ticket_detail(actor, ticket).await.unwrap().conflicts.into_iter().map(|it| it.sentence).collect()
}

async fn on_timeline(app: &Fixture, actor: &Actor) -> Vec<String> {
    let timeline = app.project_timeline(actor, &"Launch".into(), &Paging::default()).await.unwrap();
    timeline.conflicts.into_iter().map(|it| it.sentence).collect()
}

async fn marks(app: &Fixture, actor: &Actor) -> Vec<(bool, Option<String>)> {
    let rows = app.tickets(actor, &from(json!({ "sort": "oldest" })), &Paging::default()).await.unwrap().items;
    rows.into_iter().map(|row| (row.blocked, row.at_work)).collect()
}

#[tokio::test]
async fn the_mark_and_the_filter_agree_on_what_has_open_blockers() {
    Fixture::each(async |app| {
        let [blocker, blocked] = tickets(app).await;
        block(app, &blocker, &blocked).await;
        let check = async |expected: bool| {
            assert_eq!(marks(app, &app.owner).await.last().unwrap().0, expected);
            assert_eq!(listed(app, json!({ "blocked": true })).await, Vec::from_iter(expected.then_some("ACME-2")));
            assert_eq!(listed(app, json!({ "blocked": false })).await.contains(&"ACME-2".into()), !expected);
        };
        for ticket in [&blocker, &blocked] {
            for status in Status::PICKABLE.into_iter().chain([Status::Open]) {
                app.ok(&app.owner, force(ticket, status)).await;
                check(!Readiness::CLEARED.contains(&status)).await;
            }
        }
        app.ok(&app.owner, delete(&blocker)).await;
        check(false).await;
    })
    .await;
}

#[tokio::test]
async fn a_row_names_the_agent_at_work_but_not_to_a_guest() {
    Fixture::each(async |app| {
        let ([agent], guest) = (team(app, ["coder"]).await, app.person("gus", Role::Guest).await);
        let project = app.ok(&app.owner, CreateProject::named("Launch")).await.id.into();
        app.ok(&app.owner, AddProjectMember { project, principal: "gus".into() }).await;
        let ticket = ticket_with(app, json!({ "project": "Launch" })).await;
        let run = app.ok(&app.owner, Assign::ticket("coder".into(), ticket)).await.id;
        assert_eq!(marks(app, &app.owner).await, [(false, None)]);
        app.ok(&agent, ack(run)).await;
        assert_eq!(marks(app, &app.owner).await, [(false, Some("coder".into()))]);
        assert_eq!(marks(app, &guest).await, [(false, None)]);
        app.ok(&agent, complete(run, "Done")).await;
        assert_eq!(marks(app, &app.owner).await, [(false, None)]);
    })
    .await;
}

#[tokio::test]
async fn a_conflict_shows_on_the_timeline_and_on_both_tickets_until_it_is_put_right() {
    Fixture::each(async |app| {
        let (me, project) = (&app.owner, json!({ "name": "Launch", "target_date": "2026-03-20" }));
        app.ok(me, from::<CreateProject>(project)).await;
        let outside = ticket_with(app, json!({ "due_date": "2026-03-12" })).await;
        let inside = ticket_with(app, json!({ "project": "Launch", "due_date": "2026-03-10" })).await;
        block(app, &outside, &inside).await;
        for found in [on_timeline(app, me).await, flagged(app, me, &inside).await, flagged(app, me, &outside).await] {
            assert_eq!(found, ["ACME-2 is due 2 days before its blocker ACME-1 is due."]);
        }
        app.ok(me, edit(&inside, json!({ "start_date": "2026-03-12", "due_date": "2026-03-21" }))).await;
        for found in [on_timeline(app, me).await, flagged(app, me, &inside).await] {
            assert_eq!(found, ["ACME-2 is due 1 day after its project's target date."]);
        }
        app.ok(me, force(&inside, Status::Done)).await;
        assert_eq!([on_timeline(app, me).await, flagged(app, me, &inside).await].concat(), [""; 0]);
    })
    .await;
}

#[tokio::test]
async fn a_hidden_blocker_still_blocks_and_gives_away_no_date() {
    Fixture::each(async |app| {
        let member = app.person("milo", Role::Member).await;
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Secret", "visibility": "private" }))).await;
        let hidden = ticket_with(app, json!({ "project": "Secret", "due_date": "2026-09-09", "assignee": "me" })).await;
        let seen = ticket_with(app, json!({ "project": "Launch", "due_date": "2026-03-10" })).await;
        block(app, &hidden, &seen).await;
        assert_eq!(on_timeline(app, &app.owner).await.len(), 1);
        assert_eq!([on_timeline(app, &member).await, flagged(app, &member, &seen).await].concat(), [""; 0]);
        assert_eq!(marks(app, &member).await, [(true, None)]);
        let graph = app.ticket_dependencies(&member, &seen).await.unwrap();
        let stand_in = graph.nodes.iter().find(|node| node.hidden).unwrap();
        assert_eq!((stand_in.due_date, &stand_in.assignee), (None, &None));
        let outlooks = app.outlooks(&member, |_| true).await.unwrap();
        assert_eq!(outlooks.iter().map(|it| it.waits_for.len()).collect::<Vec<_>>(), [0]);
    })
    .await;
}
