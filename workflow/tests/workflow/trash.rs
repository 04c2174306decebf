use serde_json::json;

use crate::shorthand::{RelationKind::*, *};

#[tokio::test]
async fn a_subtree_is_deleted_and_restored_together() {
    Fixture::each(async |app| {
        let ([root, child, earlier, blocked], agent) = (tickets(app).await, app.agent("bot").await);
        app.ok(&app.owner, relate(&root, ParentOf, &child)).await;
        app.ok(&app.owner, relate(&root, ParentOf, &earlier)).await;
        app.ok(&app.owner, relate(&child, Blocking, &blocked)).await;
        let role = CollaboratorRole::Reviewer;
        app.ok(&app.owner, SetCollaborator { ticket: child.clone(), principal: "bot".into(), role }).await;
        app.ok(&app.owner, delete(&earlier)).await;

        assert_eq!(app.refused(&agent, delete(&root)).await.code, Code::Forbidden);
        assert_eq!(app.ok(&app.owner, delete(&root)).await.count, 2);
        assert_eq!(listed(app, json!({ "ready": true })).await, ["ACME-4"]);
        assert_eq!(listed(app, json!({ "q": "ticket" })).await, ["ACME-4"]);
        assert_eq!(app.trash(&app.owner, &Paging::default()).await.unwrap().items.len(), 2);
        assert_eq!(app.refused(&app.owner, comment(&child, "Hello")).await.code, Code::NotFound);
        assert!(app.refused(&app.owner, restore(&child)).await.detail.contains("deleted with ACME-1"));

        let restored = app.ok(&app.owner, restore(&root)).await;
        assert_eq!((restored.count, restored.ticket.children.total, restored.dropped.len()), (2, 1, 0));
        assert_eq!(listed(app, json!({ "ready": true })).await, ["ACME-2"]);
        assert_eq!(app.collaborators(&app.owner, &child).await.unwrap()[0].name, "bot");
        assert_eq!(app.new_ticket("Keys are not reused").await.as_str(), "ACME-5");
    })
    .await;
}

#[tokio::test]
async fn a_restore_drops_and_reports_what_no_longer_fits() {
    Fixture::each(async |app| {
        let [a, b, c, parent] = tickets(app).await;
        for (from, kind, to) in [(&a, Blocking, &b), (&b, Blocking, &c), (&b, SubIssueOf, &parent)] {
            app.ok(&app.owner, relate(from, kind, to)).await;
        }
        app.ok(&app.owner, delete(&b)).await;
        app.ok(&app.owner, delete(&parent)).await;
        assert!(app.refused(&app.owner, restore(&b)).await.detail.contains("ACME-4, which is in the trash too"));
        app.ok(&app.owner, restore(&parent)).await;
        app.ok(&app.owner, relate(&c, Blocking, &a)).await;

        let Restored { ticket, dropped, .. } = app.ok(&app.owner, restore(&b)).await;
        assert_eq!((ticket.fields.parent.is_some(), dropped.len()), (true, 1));
        assert!(dropped[0].contains("ACME-2 → ACME-3 → ACME-1 → ACME-2"), "{dropped:?}");
        assert_eq!(app.relations(&app.owner, &b).await.unwrap().len(), 2);
    })
    .await;
}
