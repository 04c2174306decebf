use serde_json::json;

use crate::shorthand::*;

fn change(label: &str, patch: serde_json::Value) -> EditLabel {
    EditLabel { label: label.into(), patch: from(patch) }
}

#[tokio::test]
async fn a_label_keeps_its_first_spelling_whatever_its_case() {
    Fixture::each(async |app| {
        ticket_with(app, json!({ "labels": ["Ärger", "resume"] })).await;
        let second = ticket_with(app, json!({ "labels": ["ärger", "ÄRGER", "résumé"] })).await;
        assert_eq!(app.get(&second).await.labels, ["Ärger", "résumé"]);
        assert_eq!(numbers(app, json!({ "label": "äRGER" })).await, [2, 1]);
        assert_eq!(app.ok(&app.owner, edit(&second, json!({ "remove_labels": ["ärger"] }))).await.labels, ["résumé"]);
    })
    .await;
}

#[tokio::test]
async fn a_new_name_reaches_the_trash_views_templates_and_pipelines() {
    Fixture::each(async |app| {
        let both = ticket_with(app, json!({ "labels": ["bug", "defect"] })).await;
        let trashed = ticket_with(app, json!({ "labels": ["bug"] })).await;
        app.ok(&app.owner, delete(&trashed)).await;
        let view = SaveView { name: "Bugs".into(), shared: false, query: "label=Bug,ui".into() };
        let view = app.ok(&app.owner, view).await.id;
        app.ok(&app.owner, CreateTemplate(from(json!({ "name": "Report", "labels": ["BUG"] })))).await;
        let steps = json!([{ "type": "message", "content": "Seen" }]);
        let pipeline = pipeline(app, "TicketCompleted", json!({ "label": "bug" }), steps).await.id;
        app.ok(&app.owner, change("defect", json!({ "color": "red" }))).await;

        assert!(app.refused(&app.owner, change("bug", json!({ "name": "a, b" }))).await.detail.contains("comma"));
        let merged = app.ok(&app.owner, change("BUG", json!({ "name": "Defect" }))).await;
        assert_eq!(merged, Label { name: "defect".into(), color: Some(Color::Red) });
        assert_eq!(app.ok(&app.owner, change("defect", json!({ "name": "Defect" }))).await.name, "Defect");
        app.ok(&app.owner, restore(&trashed)).await;
        assert_eq!(
            app.counted_labels(&app.owner).await.unwrap(),
            [(Label { name: "Defect".into(), ..merged }, Some(2))]
        );
        assert_eq!(app.get(&both).await.labels, ["Defect"]);
        assert_eq!(app.view(&app.owner, view).await.unwrap().query, "label=Defect%2Cui");
        let stale = EditView { view, patch: from(json!({ "query": "label=Bug,ui", "expected_version": 1 })) };
        assert_eq!(app.refused(&app.owner, stale).await.clashes.len(), 1);
        assert_eq!(app.template(&app.owner, &"report".into()).await.unwrap().labels, ["Defect"]);
        assert_eq!(app.pipeline(&app.owner, pipeline).await.unwrap().filter.label.unwrap(), "Defect");

        let undo = undoable(app, DeleteLabel { label: "defect".into() }).await;
        assert_eq!(app.labels(&app.owner).await.unwrap(), [""; 0]);
        assert_eq!(app.refused(&app.owner, DeleteLabel { label: "defect".into() }).await.code, Code::NotFound);
        app.ok(&app.owner, undo).await;
        assert_eq!(numbers(app, json!({ "label": "defect" })).await, [2, 1]);
    })
    .await;
}

#[tokio::test]
async fn a_label_of_private_tickets_alone_is_in_nobody_elses_list_or_trail() {
    Fixture::each(async |app| {
        let milo = outsider_of_secret(app).await;
        ticket_with(app, json!({ "labels": ["merger"], "project": "Secret" })).await;
        app.ok(&app.owner, change("merger", json!({ "name": "takeover", "color": "red" }))).await;
        assert_eq!(app.counted_labels(&milo).await.unwrap(), []);
        assert_eq!(app.refused(&milo, change("takeover", json!({ "color": null }))).await.code, Code::Forbidden);
        app.ok(&app.owner, DeleteLabel { label: "takeover".into() }).await;
        let ticket = ticket_with(app, json!({ "labels": ["takeover 1"], "project": "Secret" })).await;
        app.ok(&app.owner, DeleteTicket { ticket }).await;
        app.ok(
            &app.owner,
            CreateTemplate(from(json!({ "name": "Bid", "project": "Secret", "labels": ["takeover 2"] }))),
        )
        .await;
        for label in ["takeover 1", "takeover 2"] {
            app.ok(&app.owner, DeleteLabel { label: label.into() }).await;
        }
        let trail = app.audit(&milo, &AuditFilter::default(), &Paging::default()).await.unwrap();
        assert!(!json!(trail).to_string().contains("takeover"));
    })
    .await;
}

#[tokio::test]
async fn the_upgrade_merges_twins_into_the_most_used_spelling() {
    Fixture::each(async |app| {
        let first = ticket_with(app, json!({ "labels": ["one", "two"] })).await;
        ticket_with(app, json!({ "labels": ["two"] })).await;
        // As the release before stored them, and as its migration leaves them.
        for (table, column) in [("tickets", "labels"), ("ticket_labels", "label"), ("tallies", "name")] {
            let twins = format!("replace(replace({column}, 'one', 'Ärger'), 'two', 'ärger')");
            app.database.raw(&format!("UPDATE {table} SET {column} = {twins}")).await;
        }
        app.database.raw("DELETE FROM labels").await;
        app.database.raw("INSERT INTO timers (workspace_id, kind, subject_id, due_at) SELECT id, 'labels', id, 0 FROM workspaces").await;

        second_node(app).await.close().await;
        assert_eq!(app.counted_labels(&app.owner).await.unwrap(), [(Label { name: "ärger".into(), color: None }, Some(2))]);
        assert_eq!(app.get(&first).await.labels, ["ärger"]);
        let told = events(app, json!({ "kind": "LabelUpdated" })).await;
        assert_eq!(told[0].plain_text(), "Baton turned the label Ärger into ärger");
    })
    .await;
}
