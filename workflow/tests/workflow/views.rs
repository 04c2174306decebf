use serde_json::json;

use crate::shorthand::*;

fn save(name: &str, shared: bool, query: &str) -> SaveView {
    SaveView { name: name.into(), shared, query: query.into() }
}

fn change(view: &SavedView, patch: serde_json::Value) -> EditView {
    EditView { view: view.id, patch: serde_json::from_value(patch).unwrap() }
}

async fn names(app: &Fixture, actor: &Actor) -> Vec<String> {
    app.views(actor).await.unwrap().into_iter().map(|view| view.name).collect()
}

#[tokio::test]
async fn a_personal_view_does_not_exist_for_anyone_else() {
    Fixture::each(async |app| {
        let viewer = app.person("vera", Role::Viewer).await;
        let view = app.ok(&viewer, save("Secret", false, "")).await;
        assert_eq!(names(app, &viewer).await, ["Secret"]);
        for other in [&app.owner, &app.stranger().await] {
            assert!(names(app, other).await.is_empty());
            assert_eq!(code(app.view(other, view.id).await), Some(Code::NotFound));
            assert_eq!(app.refused(other, change(&view, json!({ "shared": true }))).await.code, Code::NotFound);
            assert_eq!(app.refused(other, DeleteView { view: view.id }).await.code, Code::NotFound);
            app.ok(other, save("Secret", false, "")).await;
        }
    })
    .await;
}

#[tokio::test]
async fn the_trail_tells_only_of_what_was_shared() {
    Fixture::each(async |app| {
        let view = app.ok(&app.owner, save("Secret", false, "q=secret")).await;
        for patch in [
            json!({ "name": "Secret too" }),
            json!({ "name": "Bugs", "query": "label=bug", "shared": true }),
            json!({ "name": "Bugs" }),
            json!({ "name": "Faults" }),
            json!({ "query": "label=fault" }),
            json!({ "name": "Secret again", "query": "q=secret", "shared": false }),
        ] {
            app.ok(&app.owner, change(&view, patch)).await;
        }
        app.ok(&app.owner, DeleteView { view: view.id }).await;
        let view = app.ok(&app.owner, save("Team", true, "")).await;
        app.ok(&app.owner, DeleteView { view: view.id }).await;

        let trail = events(app, json!({})).await;
        assert!(!json!(trail).to_string().to_lowercase().contains("secret"));
        let said: Vec<_> = trail.iter().map(Event::plain_text).filter(|text| text.contains("view")).collect();
        let expected = [
            "owner shared the view Bugs",
            "owner renamed the view Bugs to Faults",
            "owner updated the view Faults",
            "owner stopped sharing the view Faults",
            "owner shared the view Team",
            "owner deleted the view Team",
        ];
        assert_eq!(said, expected);
    })
    .await;
}

#[tokio::test]
async fn a_shared_view_is_changed_by_its_owner_or_an_admin() {
    Fixture::each(async |app| {
        let (author, member) = (app.person("ann", Role::Member).await, app.person("max", Role::Member).await);
        let (viewer, agent) = (app.person("vera", Role::Viewer).await, app.agent("builder").await);
        let view = app.ok(&author, save("Bugs", true, "label=bug")).await;
        for other in [&member, &viewer, &agent] {
            assert_eq!(names(app, other).await, ["Bugs"]);
            assert_eq!(app.refused(other, change(&view, json!({ "name": "Mine" }))).await.code, Code::Forbidden);
            assert_eq!(app.refused(other, DeleteView { view: view.id }).await.code, Code::Forbidden);
        }
        for other in [&viewer, &agent] {
            assert_eq!(app.refused(other, save("Ours", true, "")).await.code, Code::Forbidden);
        }
        assert_eq!(app.ok(&author, change(&view, json!({ "name": "Faults" }))).await.query, "label=bug");
        assert_eq!(app.ok(&app.owner, change(&view, json!({ "query": "" }))).await.owner_id, view.owner_id);
        assert_eq!(app.refused(&app.owner, change(&view, json!({ "shared": false }))).await.code, Code::Forbidden);
        app.ok(&app.owner, DeleteView { view: view.id }).await;
        assert!(names(app, &author).await.is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_saved_query_names_things_by_id_and_keeps_me() {
    Fixture::each(async |app| {
        let project = app.ok(&app.owner, CreateProject::named("Launch")).await;
        let view = app.ok(&app.owner, save("Mine", true, "layout=board&project=launch&assignee=me")).await;
        assert_eq!(view.query, format!("assignee=me&project={}&layout=board", project.id));
        let view = app.ok(&app.owner, change(&view, json!({ "query": "assignee=owner@example.com" }))).await;
        assert_eq!(view.query, format!("assignee={}", view.owner_id));
    })
    .await;
}

#[tokio::test]
async fn a_view_that_could_not_be_opened_or_told_apart_is_refused() {
    Fixture::each(async |app| {
        app.ok(&app.owner, save("Bugs", false, "")).await;
        for (view, expected) in [
            (save(" ", false, ""), Code::Invalid),
            (save("BUGS", false, ""), Code::AlreadyExists),
            (save("New", false, "sort=size"), Code::Invalid),
            (save("New", false, "project=Unknown"), Code::NotFound),
            (save("New", false, &format!("label={}", "a".repeat(2_000))), Code::LimitExceeded),
            (save("New", false, &format!("q={}", "a".repeat(501))), Code::LimitExceeded),
        ] {
            assert_eq!(app.refused(&app.owner, view.clone()).await.code, expected, "{view:?}");
        }
        futures::future::join_all((1..MOST_VIEWS).map(|n| app.ok(&app.owner, save(&n.to_string(), false, "")))).await;
        assert_eq!(app.refused(&app.owner, save("One more", false, "")).await.code, Code::LimitExceeded);
    })
    .await;
}
