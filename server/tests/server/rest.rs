//! Each REST route reaches its command or query, and answers in the documented shape.

use baton_domain::members::Role;
use reqwest::Method;
use serde_json::json;

use crate::app::on_each_database;
use crate::client::{Client, send};

#[tokio::test]
async fn a_ticket_is_created_then_read_and_edited_by_key_or_id() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.create_tickets(&["Epic"]).await;
        let new = json!({ "title": "Task", "priority": 1, "parent": "acme-1", "assignee": "me", "labels": ["db"] });
        let created = ada.post("/tickets", new).await.expect(201);
        assert_eq!([&created["key"], &created["parent"], &created["priority"]], ["ACME-2", "ACME-1", "urgent"]);
        assert_eq!(ada.get(&format!("/tickets/{}", created["id"].as_str().unwrap())).await.expect(200), created);

        let edited = ada.patch("/tickets/ACME-2", json!({ "parent": null })).await.expect(200);
        assert_eq!((&edited["parent"], &edited["version"]), (&json!(null), &json!(2)));
        assert_eq!(edited["assignee"]["name"], "Ada");
        assert_eq!(ada.get("/labels").await.expect(200), json!({ "items": ["db"], "next_cursor": null }));
        assert_eq!(ada.get("/ticket-counts").await.expect(200)["open"], 2);
    })
    .await;
}

#[tokio::test]
async fn a_stale_edit_is_a_conflict_that_carries_the_current_ticket() {
    on_each_database(async |app| {
        app.owner.create_tickets(&["First"]).await;
        let retitle = |title| app.owner.patch("/tickets/ACME-1", json!({ "title": title, "expected_version": 1 }));
        retitle("Second").await.expect(200);
        let problem = retitle("Third").await.expect_problem(409, "version_conflict", "title");
        assert_eq!(problem["current"]["title"], "Second");
    })
    .await;
}

#[tokio::test]
async fn the_token_decides_who_may_force_a_status() {
    on_each_database(async |app| {
        let agent = app.agent("bot").await;
        agent.create_tickets(&["Task"]).await;
        let (route, forced) = ("/tickets/ACME-1/status", json!({ "status": "done", "force": true }));

        let ignored = agent.post(route, json!({ "status": "done" })).await.expect(200);
        assert_eq!(ignored["applied"], false);
        assert_eq!(ignored["allowed"], json!(["inProgress", "blocked", "cancelled"]));
        agent.post(route, forced.clone()).await.expect_problem(403, "forbidden", "force");
        assert_eq!(app.owner.post(route, forced).await.expect(200)["ticket"]["status"], "done");
    })
    .await;
}

#[tokio::test]
async fn a_list_filters_searches_and_pages() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.create_tickets(&["Fix café login", "Write docs", "Fix logout"]).await;
        ada.post("/tickets/ACME-2/status", json!({ "status": "wip" })).await.expect(200);
        assert_eq!(ada.list("/tickets?status=in_progress,done", "key").await, json!(["ACME-2"]));
        assert_eq!(ada.list("/tickets?q=CAFE&ready=true", "key").await, json!(["ACME-1"]));

        let first = ada.get("/tickets?limit=2").await.expect(200);
        let rest = ada.request(Method::GET, "/tickets").query(&[("cursor", first["next_cursor"].as_str())]);
        let rest = send(rest).await.expect(200);
        assert_eq!((first["items"].as_array().unwrap().len(), rest["items"].as_array().unwrap().len()), (2, 1));
        assert_eq!(rest["next_cursor"], json!(null));
    })
    .await;
}

#[tokio::test]
async fn a_link_shows_from_both_ends_until_it_is_removed() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.create_tickets(&["Blocker", "Blocked"]).await;
        ada.post("/tickets/ACME-1/links", json!({ "type": "blocks", "target": "ACME-2" })).await.expect(201);
        assert_eq!(ada.list("/tickets/ACME-1/relations", "kind").await, json!(["blocking"]));
        assert_eq!(ada.list("/tickets/ACME-2/relations", "kind").await, json!(["blockedBy"]));
        assert_eq!(ada.get("/tickets/ACME-2/readiness").await.expect(200)["ready"], false);

        let back = ada.post("/tickets/ACME-2/links", json!({ "type": "blocks", "target": "ACME-1" })).await;
        back.expect_problem(422, "cycle", "ACME-2 → ACME-1 → ACME-2");
        ada.delete("/tickets/ACME-1/links/blocks/ACME-2").await.expect(204);
        assert_eq!(ada.get("/tickets/ACME-2/readiness").await.expect(200)["ready"], true);
    })
    .await;
}

#[tokio::test]
async fn collaborators_comments_and_pull_requests_attach_to_a_ticket() {
    on_each_database(async |app| {
        let (ada, agent) = (&app.owner, app.agent("bot").await);
        ada.create_tickets(&["Task"]).await;

        let collaborators = "/tickets/ACME-1/collaborators";
        ada.post(collaborators, json!({ "principal_id": "bot", "role": "reviewer" })).await.expect(201);
        assert_eq!(ada.list(collaborators, "collaborator_type").await, json!(["agent"]));
        ada.delete(&format!("{collaborators}/bot")).await.expect(204);
        assert_eq!(ada.list(collaborators, "name").await, json!([]));

        agent.post("/tickets/ACME-1/comments", json!({ "content": "On it" })).await.expect(201);
        assert_eq!(ada.list("/tickets/ACME-1/comments", "author_name").await, json!(["bot"]));

        let (route, url) = ("/tickets/ACME-1/pull-requests", "https://example.com/pull/1");
        assert_eq!(agent.post(route, json!({ "url": url })).await.expect(201)["linked_prs"], json!([url]));
        assert_eq!(agent.delete(&format!("{route}?url={url}")).await.expect(200)["linked_prs"], json!([]));
    })
    .await;
}

#[tokio::test]
async fn a_deleted_tree_waits_in_the_trash() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.create_tickets(&["Epic"]).await;
        ada.post("/tickets", json!({ "title": "Task", "parent": "ACME-1" })).await.expect(201);
        assert_eq!(ada.delete("/tickets/ACME-1").await.expect(200)["count"], 2);
        ada.get("/tickets/ACME-2").await.expect_problem(404, "not_found", "ACME-2");
        assert_eq!(ada.list("/trash", "key").await, json!(["ACME-1"]));

        assert_eq!(send(ada.request(Method::POST, "/tickets/ACME-1/restore")).await.expect(200)["count"], 2);
        ada.get("/tickets/ACME-2").await.expect(200);
    })
    .await;
}

#[tokio::test]
async fn a_project_is_named_by_its_name_and_leaves_its_tickets_behind() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.post("/projects", json!({ "name": "Big launch" })).await.expect(201);
        ada.post("/tickets", json!({ "title": "Task", "project": "Big launch" })).await.expect(201);
        assert_eq!(ada.get("/projects/Big launch").await.expect(200)["progress"]["total"], 1);
        ada.patch("/projects/Big launch", json!({ "status": "archived" })).await.expect(200);
        assert_eq!(ada.list("/projects", "status").await, json!(["archived"]));

        ada.delete("/projects/Big launch").await.expect(204);
        assert_eq!(ada.list("/tickets", "project").await, json!([null]));
    })
    .await;
}

#[tokio::test]
async fn a_change_of_role_or_a_removal_binds_the_next_request() {
    on_each_database(async |app| {
        let (ada, max) = (&app.owner, app.person("Max", Role::Member).await);
        app.agent("bot").await;
        assert_eq!(max.list("/agents", "name").await, json!(["bot"]));
        assert_eq!(max.list("/members", "name").await.as_array().unwrap().len(), 3);

        ada.patch("/members/max@example.com", json!({ "role": "admin" })).await.expect(200);
        assert_eq!(max.get("/me").await.expect(200)["role"], "admin");
        max.patch("", json!({ "name": "Acme Corp" })).await.expect(200);
        assert_eq!(ada.get("").await.expect(200)["name"], "Acme Corp");

        ada.delete("/members/max@example.com").await.expect(204);
        max.get("/me").await.expect_problem(401, "unauthenticated", "token");
    })
    .await;
}

#[tokio::test]
async fn a_secret_is_shown_once_and_can_be_revoked() {
    on_each_database(async |app| {
        let ada = &app.owner;
        for (route, body) in [("/invitations", json!({ "role": "member" })), ("/tokens", json!({ "name": "CI" }))] {
            let issued = ada.post(route, body).await.expect(201);
            let (id, secret) = (issued["id"].as_str().unwrap(), issued["token"].as_str().unwrap());
            let list = ada.get(route).await.text;
            assert!(list.contains(id) && !list.contains(secret));
            assert!(!ada.get("/audit").await.text.contains(secret));

            ada.delete(&format!("{route}/{id}")).await.expect(204);
            assert!(!ada.get(route).await.text.contains(id));
            Client::new(&app.url, Some(secret)).get("/me").await.expect(401);
        }
    })
    .await;
}

#[tokio::test]
async fn the_audit_trail_lists_oldest_first_and_verifies() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.create_tickets(&["One", "Two"]).await;
        ada.patch("/tickets/ACME-1", json!({ "title": "First" })).await.expect(200);
        assert_eq!(ada.list("/audit?ticket=ACME-1", "kind").await, json!(["TicketCreated", "TicketUpdated"]));
        assert_eq!(ada.list("/audit?kind=TicketUpdated&actor=me", "via").await, json!(["rest"]));

        let head = ada.get("/audit/head").await.expect(200);
        let verify = async |hash: &str| ada.get(&format!("/audit/verify?head={hash}")).await.expect(200);
        assert_eq!(verify(head["hash"].as_str().unwrap()).await, json!({ "ok": true, "head": head, "problem": null }));
        assert_eq!(verify(&"f".repeat(64)).await["ok"], false);
    })
    .await;
}

#[tokio::test]
async fn every_reference_in_the_openapi_document_resolves() {
    on_each_database(async |app| {
        let reply = send(app.anonymous().at(Method::GET, "/api/v1/openapi.json")).await;
        let document = reply.expect(200);
        let references: Vec<_> = reply.text.split(r##""$ref":"#"##).skip(1).collect();
        assert!(!references.is_empty());
        for pointer in references.iter().filter_map(|rest| rest.split('"').next()) {
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    })
    .await;
}

#[tokio::test]
async fn the_openapi_document_spells_words_as_the_api_does() {
    on_each_database(async |app| {
        let document = send(app.anonymous().at(Method::GET, "/api/v1/openapi.json")).await.expect(200);
        let schemas = &document["components"]["schemas"];
        assert_eq!(schemas["Status"]["enum"], json!(baton_domain::tickets::Status::ALL));
        assert_eq!(schemas["Code"]["enum"], json!(baton_domain::Code::ALL));
    })
    .await;
}

#[tokio::test]
async fn health_checks_need_no_credential() {
    on_each_database(async |app| {
        for path in ["/healthz", "/readyz"] {
            assert_eq!(send(app.anonymous().at(Method::GET, path)).await.status, 200);
        }
    })
    .await;
}
