use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn a_filter_takes_several_values_and_their_opposite() {
    Fixture::each(async |app| {
        let _ada = app.person("ada", Role::Member).await;
        for name in ["Web", "Sales, EU"] {
            app.ok(&app.owner, CreateProject::named(name)).await;
        }
        ticket_with(app, json!({ "labels": ["bug"], "assignee": "me", "project": "Web" })).await;
        ticket_with(app, json!({ "labels": ["bug", "ui"], "assignee": "ada", "status": "done" })).await;
        ticket_with(app, json!({ "labels": ["a,b"], "project": "Sales, EU", "priority": "low" })).await;
        let shared = ticket_with(app, json!({ "labels": ["a"] })).await;
        app.ok(
            &app.owner,
            SetCollaborator { ticket: shared, principal: "ada".into(), role: CollaboratorRole::Reviewer },
        )
        .await;
        let table: [(_, &[i64]); 12] = [
            (json!({ "label": "UI,a" }), &[4, 2]),
            (json!({ "label": "a,b" }), &[3]),
            (json!({ "label": "bug", "not_label": "ui" }), &[1]),
            (json!({ "not_label": "bug,a" }), &[3]),
            (json!({ "assignee": "ada,none" }), &[4, 3, 2]),
            (json!({ "not_assignee": "me" }), &[4, 3, 2]),
            (json!({ "not_assignee": "none" }), &[2, 1]),
            (json!({ "project": "Sales, EU" }), &[3]),
            (json!({ "project": "web,none" }), &[4, 2, 1]),
            (json!({ "not_project": "Web" }), &[4, 3, 2]),
            (json!({ "not_status": "done", "not_priority": "low" }), &[4, 1]),
            (json!({ "status": "done", "not_status": "done" }), &[]),
        ];
        for (filter, expected) in table {
            assert_eq!(numbers(app, filter.clone()).await, expected, "{filter}");
        }
        let unknown = app.tickets(&app.owner, &from(json!({ "project": "Web,Nope" })), &Paging::default()).await;
        assert!(unknown.unwrap_err().to_string().contains("Nope"));
    })
    .await;
}

#[tokio::test]
async fn days_run_in_the_workspaces_zone_and_a_saved_relative_one_moves_on() {
    Fixture::each(async |app| {
        app.ok(&app.owner, from::<EditPolicy>(json!({ "time_zone": "Asia/Tokyo" }))).await;
        let early = ticket_with(app, json!({ "due_date": "2026-03-09" })).await;
        // Past midnight there, and not in UTC.
        app.clock.advance(hours(7));
        ticket_with(app, json!({})).await;
        assert_eq!(numbers(app, json!({ "created": "today" })).await, [2]);
        assert_eq!(numbers(app, json!({ "created": "..2026-03-02" })).await, [1]);
        assert_eq!(numbers(app, json!({ "due": "today..6d" })).await, [1]);
        assert_eq!(numbers(app, json!({ "due": "today..5d" })).await, [0; 0]);
        assert_eq!(numbers(app, json!({ "due": "none" })).await, [2]);

        let view =
            app.ok(&app.owner, SaveView { name: "Fresh".into(), shared: false, query: "updated=-1w..".into() }).await;
        assert_eq!(view.query, "updated=-1w..");
        app.clock.advance(hours(24 * 8));
        app.ok(&app.owner, force(&early, Status::Done)).await;
        assert_eq!(numbers(app, json!({ "updated": "-1w..", "finished": "-1m..today" })).await, [1]);
        assert_eq!(numbers(app, json!({ "updated": "..-8d" })).await, [2]);
    })
    .await;
}

#[tokio::test]
async fn a_shared_view_is_hidden_with_a_private_project_among_several() {
    Fixture::each(async |app| {
        let milo = outsider_of_secret(app).await;
        app.ok(&app.owner, CreateProject::named("Open")).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Other", "visibility": "private" }))).await;
        let view = |name: &str, query: &str| SaveView { name: name.into(), shared: true, query: query.into() };
        app.ok(&app.owner, view("Both", "project=Open,Secret")).await;
        app.ok(&app.owner, view("Rest", "not_project=Secret")).await;
        assert_eq!(app.refused(&app.owner, view("Two", "project=Secret,Other")).await.code, Code::Invalid);
        assert_eq!(app.views(&milo).await.unwrap(), []);
        assert!(
            app.audit(&milo, &from(json!({ "kind": "ViewShared" })), &Paging::default())
                .await
                .unwrap()
                .items
                .is_empty()
        );
    })
    .await;
}

#[tokio::test]
async fn the_trail_is_filtered_by_several_actors_and_has_a_projects_moves_out() {
    Fixture::each(async |app| {
        let (ada, [coder]) = (app.person("ada", Role::Member).await, team(app, ["coder"]).await);
        for name in ["Old", "New"] {
            app.ok(&app.owner, CreateProject::named(name)).await;
        }
        let ticket = ticket_with(app, json!({ "project": "Old" })).await;
        app.ok(&ada, edit(&ticket, json!({ "project": "New" }))).await;
        let run = start_on(app, &ticket, &coder).await;
        app.ok(&coder, progress(run, "Halfway")).await;

        let kinds = async |filter| events(app, filter).await.into_iter().map(|it| it.kind).collect::<Vec<_>>();
        use EventKind::*;
        assert_eq!(kinds(json!({ "project": "Old" })).await, [ProjectCreated, TicketCreated, TicketUpdated]);
        assert_eq!(kinds(json!({ "actor": "agents" })).await, [AssignmentAccepted, AssignmentUpdated]);
        let of_two = json!({ "actor": "ada,coder", "ticket": ticket, "progress": false });
        assert_eq!(kinds(of_two).await, [TicketUpdated, AssignmentAccepted]);
        assert_eq!(
            kinds(json!({ "actor": "people", "ticket": ticket })).await,
            [TicketCreated, TicketUpdated, AssignmentCreated]
        );
    })
    .await;
}

#[tokio::test]
async fn a_list_of_projects_by_id_outlasts_one_of_them() {
    Fixture::each(async |app| {
        let (web, old) = (CreateProject::named("Web"), CreateProject::named("Old"));
        let (web, old) = (app.ok(&app.owner, web).await.id, app.ok(&app.owner, old).await.id);
        ticket_with(app, json!({ "project": "Web" })).await;
        ticket_with(app, json!({ "project": "Old" })).await;
        app.ok(&app.owner, from::<DeleteProject>(json!({ "project": "Old", "make_public": false }))).await;
        assert_eq!(numbers(app, json!({ "project": format!("{web},{old}") })).await, [1]);
        assert_eq!(numbers(app, json!({ "not_project": old })).await, [2, 1]);
    })
    .await;
}
