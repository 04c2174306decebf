//! Every edit knows what its author saw, and so does every approval.

use baton_domain::Command;
use serde_json::{Value, json};

use crate::shorthand::*;

#[tokio::test]
async fn a_second_save_of_the_same_field_conflicts_and_one_of_another_does_not() {
    Fixture::each(async |app| {
        let (owner, steps) = (&app.owner, json!([{ "type": "message", "content": "Hi" }]));
        app.agent("bot").await;
        app.ok(owner, CreateProject::named("Launch")).await;
        let project = app.project(owner, &"Launch".into()).await.unwrap().id;
        let pipeline = pipeline(app, "TicketAssigned", json!({}), steps).await.id;
        let team = app.ok(owner, from::<CreateTeam>(json!({ "name": "Crew", "leader": "bot" }))).await.id;
        let view = app.ok(owner, from::<SaveView>(json!({ "name": "Mine" }))).await.id;
        let agent = app.agent("edited").await.id();
        let webhook =
            app.ok(owner, from::<CreateWebhook>(json!({ "url": "https://example.com", "kinds": [] }))).await.webhook.id;
        let things = [
            ("EditProject", "project", json!(project), json!({ "description": "More" })),
            ("EditPipeline", "pipeline", json!(pipeline), json!({ "enabled": false })),
            ("EditTeam", "team", json!(team), json!({ "protocol": "More" })),
            ("EditView", "view", json!(view), json!({ "shared": true })),
            ("EditAgent", "agent", json!(agent), json!({ "description": "More" })),
            ("EditWebhook", "webhook", json!(webhook), json!({ "url": "https://example.com/other" })),
        ];
        for (command, noun, id, another_field) in things {
            let save = async |mut patch: Value, seen: i64| {
                patch["expected_version"] = json!(seen);
                let reply =
                    app.run(owner, from::<Command>(json!({ command: { noun: id, "patch": patch } })), None).await;
                reply
                    .map(|reply| serde_json::from_str::<Value>(&reply.shown().unwrap()).unwrap())
                    .map_err(Error::into_refusal)
            };
            assert_eq!(save(json!({ "name": "First" }), 1).await.unwrap()["version"], 2, "{noun}");
            let refusal = save(json!({ "name": "Second" }), 1).await.unwrap_err();
            assert_eq!(
                (refusal.code, &refusal.current.unwrap()["name"]),
                (Code::VersionConflict, &json!("First")),
                "{noun}"
            );
            assert_eq!(json!(refusal.clashes), json!([{ "field": "name", "theirs": "First", "yours": "Second" }]));

            let merged = save(another_field, 1).await.unwrap();
            assert_eq!((&merged["name"], &merged["version"]), (&json!("First"), &json!(3)), "{noun}");
            assert_eq!(save(json!({ "name": "Second" }), 2).await.unwrap()["name"], "Second", "{noun}");
        }
    })
    .await;
}

#[tokio::test]
async fn labels_that_are_added_and_removed_never_conflict() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        app.ok(&app.owner, edit(&ticket, json!({ "labels": ["old", "theirs"] }))).await;
        let stale = json!({ "add_labels": ["mine", "theirs"], "remove_labels": ["old"], "expected_version": 1 });
        assert_eq!(app.ok(&app.owner, edit(&ticket, stale)).await.labels, ["theirs", "mine"]);
    })
    .await;
}

async fn careful_agent(app: &Fixture) -> Actor {
    let agent = app.agent("careful").await;
    configure(app, "careful", json!({ "autonomy": "act_with_approval" })).await;
    agent
}

async fn asked(app: &Fixture, agent: &Actor, action: impl baton_domain::Action) -> DecideApproval {
    DecideApproval {
        approval: app.refused(agent, action).await.approval_id.unwrap(),
        approve: true,
        reason: None,
        preview: None,
    }
}

#[tokio::test]
async fn an_approval_that_would_now_do_something_else_is_refused_and_asked_again() {
    Fixture::each(async |app| {
        let (agent, other, [labelled, worked]) =
            (careful_agent(app).await, app.agent("other").await, tickets(app).await);
        let relabel = asked(app, &agent, edit(&labelled, json!({ "labels": ["agent"] }))).await;
        app.ok(&app.owner, edit(&labelled, json!({ "labels": ["colleague"] }))).await;
        let now = app.approval(&app.owner, relabel.approval).await.unwrap();
        assert_eq!(now.preview[0].changes[0].before, json!(["colleague"]));
        assert_eq!(app.refused(&app.owner, relabel.clone()).await.code, Code::VersionConflict);
        assert_eq!(app.get(&labelled).await.labels, ["colleague"]);
        assert!(inbox(app, &app.owner).await[0].text.contains("colleague"));
        let seen = DecideApproval { preview: Some(now.fingerprint), ..relabel };
        assert_eq!(app.ok(&app.owner, seen).await.status, ApprovalStatus::Approved);

        app.ok(&app.owner, force(&worked, Status::InProgress)).await;
        let close = asked(app, &agent, step(&worked, Status::Cancelled)).await;
        let run = start_on(app, &worked, &other).await;
        assert_eq!(app.refused(&app.owner, close).await.code, Code::VersionConflict);
        assert_eq!(state(app, run).await, AssignmentStatus::Accepted);
    })
    .await;
}

#[tokio::test]
async fn an_approval_of_a_move_that_is_ignored_says_so_and_a_pause_does_not_use_one_up() {
    Fixture::each(async |app| {
        let (agent, [moved, edited]) = (careful_agent(app).await, tickets(app).await);
        let start = asked(app, &agent, step(&moved, Status::InProgress)).await;
        app.ok(&app.owner, force(&moved, Status::Done)).await;
        assert!(
            app.approval(&app.owner, start.approval).await.unwrap().obstacle.unwrap().contains("not allowed to move")
        );
        assert_eq!(app.ok(&app.owner, start).await.status, ApprovalStatus::Refused);

        let raise = asked(app, &agent, edit(&edited, json!({ "priority": "high" }))).await;
        app.ok(&app.owner, SetPaused { agent: None, paused: true }).await;
        assert_eq!(app.refused(&app.owner, raise.clone()).await.code, Code::AgentPaused);
        app.ok(&app.owner, SetPaused { agent: None, paused: false }).await;
        assert_eq!(app.ok(&app.owner, raise).await.status, ApprovalStatus::Approved);
    })
    .await;
}
