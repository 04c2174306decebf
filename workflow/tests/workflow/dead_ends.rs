//! What is left when the thing that was named is deleted, renamed, archived or has left.

use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn a_deleted_project_takes_its_own_views_along_and_leaves_the_others_whole() {
    Fixture::each(async |app| {
        let kept = app.ok(&app.owner, CreateProject::named("Kept")).await.id;
        app.ok(&app.owner, CreateProject::named("Gone")).await;
        let member = app.person("ada", Role::Member).await;
        for (name, query) in [("a", "project=Gone"), ("b", "project=Gone,Kept"), ("c", "not_project=Gone")] {
            app.ok(&member, SaveView { name: name.into(), shared: false, query: query.into() }).await;
        }
        app.ok(&app.owner, DeleteProject { project: "Gone".into(), make_public: false }).await;
        let left: Vec<_> = app.views(&member).await.unwrap().into_iter().map(|it| it.query).collect();
        assert_eq!(left, [format!("project={kept}"), String::new()]);
    })
    .await;
}

#[tokio::test]
async fn deleting_a_private_project_shows_nobody_its_shared_views() {
    Fixture::each(async |app| {
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Secret", "visibility": "private" }))).await;
        app.ok(&app.owner, SaveView { name: "Hush".into(), shared: true, query: "not_project=Secret".into() }).await;
        app.ok(&app.owner, DeleteProject { project: "Secret".into(), make_public: false }).await;
        assert_eq!(app.views(&app.person("ada", Role::Member).await).await.unwrap(), []);
    })
    .await;
}

#[tokio::test]
async fn a_child_waits_in_the_trash_for_its_parent() {
    Fixture::each(async |app| {
        let top = app.new_ticket("Top").await;
        let [first, second] =
            [ticket_with(app, json!({ "parent": top })).await, ticket_with(app, json!({ "parent": top })).await];
        app.ok(&app.owner, delete(&first)).await;
        app.ok(&app.owner, delete(&top)).await;
        let company = async |ticket| app.ticket_page(&app.owner, ticket).await.unwrap().in_trash;
        assert_eq!(
            [company(&top).await, company(&second).await],
            [Some(Company::Below(1)), Some(Company::Above("ACME-1".into()))]
        );
        assert!(app.refused(&app.owner, restore(&first)).await.detail.contains("ACME-1, which is in the trash"));
        app.ok(&app.owner, restore(&top)).await;
        assert_eq!(app.ok(&app.owner, restore(&first)).await.ticket.parent.as_deref(), Some("ACME-1"));
    })
    .await;
}

#[tokio::test]
async fn a_member_is_not_invited_again_and_stays_lead_after_leaving() {
    Fixture::each(async |app| {
        let ada = app.person("ada", Role::Member).await.id().unwrap();
        let invite = || from::<Invite>(json!({ "email": "Ada@example.com", "role": "admin" }));
        assert_eq!(app.refused(&app.owner, invite()).await.code, Code::AlreadyExists);
        app.ok(&app.owner, CreateProject { lead: Some(ada.into()), ..CreateProject::named("Launch") }).await;
        app.ok(&app.owner, RemoveMember { member: ada.into() }).await;
        let saved = EditProject { project: "Launch".into(), patch: from(json!({ "name": "Lift-off", "lead": ada })) };
        assert_eq!(app.ok(&app.owner, saved).await.lead.map(|it| it.id), Some(ada));
        app.ok(&app.owner, invite()).await;
    })
    .await;
}

#[tokio::test]
async fn work_shows_todays_names_and_an_archived_channel_takes_none() {
    Fixture::each(async |app| {
        let _coder = team(app, ["coder"]).await;
        let run = give(app, "coder").await;
        let edit = |channel: &str, patch| EditChannel { channel: channel.into(), patch: from(patch) };
        app.ok(&app.owner, edit("general", json!({ "name": "#talk" }))).await;
        configure(app, "coder", json!({ "name": "fixer" })).await;
        let shown = newest_run(app).await;
        assert_eq!([shown.agent, shown.channel.name], ["fixer", "talk"]);

        assert!(app.refused(&app.owner, edit("talk", json!({ "archived": true }))).await.detail.contains("under way"));
        app.ok(&app.owner, cancel(run)).await;
        app.ok(&app.owner, edit("talk", json!({ "archived": true }))).await;
        assert!(app.refused(&app.owner, say("talk", "Hello")).await.detail.contains("archived"));
        let work = Assign::in_channel("fixer".into(), "talk".into(), "More");
        assert!(app.refused(&app.owner, work).await.detail.contains("archived"));
        assert_eq!(app.channels(&app.owner, false).await.unwrap(), []);
        app.ok(&app.owner, edit("talk", json!({ "archived": false }))).await;
        app.ok(&app.owner, say("talk", "Hello")).await;
    })
    .await;
}

#[tokio::test]
async fn a_handoff_is_not_shortened_and_its_rejected_attempt_says_so() {
    Fixture::each(async |app| {
        let [agent] = team(app, ["coder"]).await;
        let sent = app.ok(&app.owner, handoff("coder", json!({ "deadline": "4h" }))).await;
        let shorten = ExtendHandoff { task_id: sent.contract.task_id, deadline: "1h".into(), time_zone: None };
        assert!(app.refused(&app.owner, shorten).await.detail.contains("shorten"));
        deliver(app, &agent, "Done").await;
        app.ok(&app.owner, verdict(false, "Not yet")).await;
        let attempts = assignments(app, json!({})).await;
        assert_eq!(attempts.iter().filter(|it| it.rejected).map(|it| it.id).collect::<Vec<_>>(), [sent.assignment_id]);
        assert_eq!(app.get(&sent.ticket_id.into()).await.status, Status::InProgress);
        let report = app.run_report(&app.owner, &Default::default()).await.unwrap();
        assert_eq!((report.items[0].rejected, report.total.runs, report.total.completed), (true, 1, 0));
    })
    .await;
}

#[tokio::test]
async fn a_result_that_was_sent_back_leaves_the_inbox() {
    Fixture::each(async |app| {
        let ([agent], [ticket]) = (team(app, ["coder"]).await, tickets(app).await);
        let run = app.ok(&app.owner, tell("coder", &ticket, "Go")).await.id;
        app.ok(&agent, ack(run)).await;
        app.ok(&agent, complete(run, "First try")).await;
        app.ok(&app.owner, review(&ticket, false, "Again")).await;
        assert_eq!(inbox(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_workspace_in_any_script_needs_no_slug() {
    Fixture::each(async |app| {
        let owner = app.verify_password("owner@example.com", PASSWORD).await.unwrap().id;
        for slug in ["team", "team-3"] {
            let made = app
                .create_workspace(owner, NewWorkspace { name: "株式会社".into(), slug: String::new() })
                .await
                .unwrap();
            assert_eq!([made.slug, made.key_prefix], [slug, "TEAM"]);
        }
    })
    .await;
}
