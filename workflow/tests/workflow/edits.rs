use baton_domain::Command;
use futures::future::join_all;
use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn a_stale_edit_applies_unless_its_own_field_has_changed() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        app.ok(&app.owner, edit(&ticket, json!({ "title": "Theirs", "expected_version": 1 }))).await;
        let merged = app.ok(&app.owner, edit(&ticket, json!({ "priority": "high", "expected_version": 1 }))).await;
        assert_eq!((merged.title.as_str(), merged.priority, merged.version), ("Theirs", Priority::High, 3));

        let conflict = app.refused(&app.owner, edit(&ticket, json!({ "title": "Mine", "expected_version": 1 }))).await;
        assert_eq!(
            (conflict.code, conflict.current.unwrap()["title"].as_str().unwrap()),
            (Code::VersionConflict, "Theirs")
        );

        app.ok(&app.owner, step(&ticket, Status::InProgress)).await;
        let stale = SetStatus { ticket, change: StatusChange::forced(Status::Done, Some(3)) };
        assert_eq!(app.refused(&app.owner, stale).await.code, Code::VersionConflict);
    })
    .await;
}

#[tokio::test]
async fn of_edits_racing_on_two_nodes_one_wins_each_field() {
    Fixture::each(async |app| {
        let ([ticket], nodes) = (tickets(app).await, [app.baton.clone(), second_node(app).await]);
        let edits = (0..20).map(|n| {
            let field = if n < 10 { "title" } else { "description" };
            nodes[n % 2].execute(&app.owner, edit(&ticket, json!({ field: format!("By {n}"), "expected_version": 1 })))
        });
        let codes: Vec<_> = join_all(edits).await.into_iter().map(code).collect();
        let winners: Vec<_> = (0..20).filter(|&n| codes[n].is_none()).map(|n| format!("By {n}")).collect();
        let stored = app.get(&ticket).await;
        assert_eq!((winners, stored.version), (vec![stored.fields.title, stored.fields.description], 3));
        assert!(codes.iter().flatten().all(|&code| code == Code::VersionConflict));
    })
    .await;
}

#[tokio::test]
async fn an_agent_needs_a_version_to_replace_text() {
    Fixture::each(async |app| {
        let ([ticket], agent) = (tickets(app).await, app.agent("bot").await);
        assert_eq!(app.refused(&agent, edit(&ticket, json!({ "title": "New" }))).await.code, Code::VersionRequired);
        app.ok(&agent, edit(&ticket, json!({ "labels": ["bug"] }))).await;
        app.ok(&agent, edit(&ticket, json!({ "title": "New", "expected_version": 1 }))).await;
    })
    .await;
}

#[tokio::test]
async fn an_edit_records_each_field_before_and_after_and_a_repeat_records_nothing() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        let patch = json!({ "title": "New", "due_date": "2026-04-01", "assignee": "me" });
        for _ in 0..2 {
            assert_eq!(app.ok(&app.owner, edit(&ticket, patch.clone())).await.version, 2);
        }
        let trail: Vec<_> = events(app, json!({ "ticket": ticket })).await.iter().map(Event::plain_text).collect();
        let expected = [
            "owner created ACME-1",
            "owner changed the title of ACME-1 from Ticket 0 to New and set the due date to 2026-04-01",
            "owner assigned ACME-1 to owner",
        ];
        assert_eq!(trail, expected);
        let collaborators = app.collaborators(&app.owner, &ticket).await.unwrap();
        assert_eq!(
            collaborators,
            [Collaborator::new(app.owner.principal.clone().unwrap(), CollaboratorRole::Assignee)]
        );
    })
    .await;
}

#[tokio::test]
async fn a_refusal_in_a_batch_spares_its_neighbours_and_uses_no_key() {
    Fixture::each(async |app| {
        let creations =
            ["One", " ", "Two", "NUL\0", "Three"].map(|title| app.execute(&app.owner, CreateTicket::titled(title)));
        let keys: Vec<_> = join_all(creations).await.into_iter().flatten().map(|ticket| ticket.key).collect();
        assert_eq!(keys, ["ACME-1", "ACME-2", "ACME-3"]);
    })
    .await;
}

#[tokio::test]
async fn a_keyed_command_runs_once_and_never_shows_its_secret_again() {
    Fixture::each(async |app| {
        let keyed = |command: Command| app.run(&app.owner, command, Some("k".into()));
        let replies = join_all([(); 5].map(|()| keyed(CreateTicket::titled("Once").into()))).await;
        assert!(replies.iter().all(|reply| reply.as_ref().unwrap() == replies[0].as_ref().unwrap()));
        assert_eq!(listed(app, json!({})).await, ["ACME-1"]);
        assert_eq!(code(keyed(CreateTicket::titled("Other").into()).await), Some(Code::IdempotencyMismatch));

        let token = || app.execute_once(&app.owner, CreateToken { name: "CI".into(), holder: None }, Some("t".into()));
        let (first, again) = (token().await.unwrap(), token().await.unwrap());
        assert_eq!((first.token.is_some(), again.token, again.item), (true, None, first.item));
    })
    .await;
}

#[tokio::test]
async fn nothing_in_another_workspace_can_be_named() {
    Fixture::each(async |app| {
        let ([ours], stranger) = (tickets(app).await, app.stranger().await);
        let theirs = app.ok(&stranger, CreateTicket::titled("Ticket of theirs")).await;
        let project = app.ok(&stranger, CreateProject::named("Theirs")).await;
        let attempts: [Command; 7] = [
            edit(&theirs.id.into(), json!({ "title": "Ours" })).into(),
            edit(&theirs.key.into(), json!({ "title": "Ours" })).into(),
            edit(&ours, json!({ "parent": theirs.id })).into(),
            edit(&ours, json!({ "project": project.id })).into(),
            edit(&ours, json!({ "assignee": stranger.id() })).into(),
            relate(&ours, RelationKind::Blocking, &theirs.id.into()).into(),
            RevokeToken { token: stranger.token.unwrap() }.into(),
        ];
        for attempt in attempts {
            assert_eq!(code(app.run(&app.owner, attempt.clone(), None).await), Some(Code::NotFound), "{attempt:?}");
        }
        assert_eq!(listed(app, json!({ "q": "ticket" })).await, ["ACME-1"]);
    })
    .await;
}

#[tokio::test]
async fn filters_combine_and_the_tree_shows_a_match_with_its_ancestors() {
    Fixture::each(async |app| {
        let [root, middle, leaf, other] = tickets(app).await;
        app.ok(&app.owner, edit(&middle, json!({ "parent": root, "labels": ["bug"] }))).await;
        app.ok(&app.owner, edit(&leaf, json!({ "parent": middle, "labels": ["bug", "ui"], "assignee": "me" }))).await;
        app.ok(&app.owner, edit(&other, json!({ "labels": ["bug"], "priority": 1 }))).await;
        app.ok(&app.owner, force(&middle, Status::Done)).await;

        assert_eq!(listed(app, json!({ "label": "bug" })).await, ["ACME-4", "ACME-3", "ACME-2"]);
        assert_eq!(
            listed(app, json!({ "label": "bug", "status": "open,blocked", "assignee": "none" })).await,
            ["ACME-4"]
        );
        assert_eq!(listed(app, json!({ "priority": "urgent" })).await, ["ACME-4"]);
        assert_eq!(listed(app, json!({ "parent": "none" })).await, ["ACME-4", "ACME-1"]);
        assert_eq!(app.labels(&app.owner).await.unwrap(), ["bug", "ui"]);

        let mine = app.listing(&app.owner, &"assignee=me".parse().unwrap(), &Reach::rows(50)).await.unwrap();
        let tree = &mine.groups[0].page;
        let shown: Vec<_> = tree.matches.items.iter().chain(&tree.ancestors).map(|row| row.key.as_str()).collect();
        assert_eq!(shown, ["ACME-3", "ACME-2", "ACME-1"]);
        assert_eq!(tree.ancestors[1].children, Progress { done: 1, total: 1, cancelled: 0 });
    })
    .await;
}
