//! Every failure is a problem document that names its cause.

use reqwest::Method;
use serde_json::json;

use crate::app::on_each_database;
use crate::client::{Client, send};

#[tokio::test]
async fn a_bad_body_names_the_field_and_creates_nothing() {
    on_each_database(async |app| {
        for (body, status, code, words) in [
            (r#"{"title": "#, 400, "bad_request", "not JSON"),
            (r#"{"title": "a"} x"#, 400, "bad_request", "trailing"),
            ("", 422, "invalid", "JSON object"),
            (r#"["a"]"#, 422, "invalid", "JSON object"),
            ("{}", 422, "invalid", "`title`"),
            (r#"{"title": 7}"#, 422, "invalid", "title:"),
            (r#"{"title": "a", "origin_kind": "manual"}"#, 422, "invalid", "unknown field `origin_kind`"),
            (r#"{"title": "a", "labels": ["a", 2]}"#, 422, "invalid", "labels[1]"),
            (r#"{"title": "a", "priority": "soon"}"#, 422, "invalid", "urgent"),
            (r#"{"title": "a", "due_date": "2026-02-30"}"#, 422, "invalid", "due_date"),
            (r#"{"title": "a\u0000"}"#, 422, "invalid", "NUL"),
        ] {
            send(app.owner.request(Method::POST, "/tickets").body(body)).await.expect_problem(status, code, words);
        }
        assert_eq!(app.owner.list("/tickets", "key").await, json!([]));
    })
    .await;
}

#[tokio::test]
async fn patch_does_not_take_a_status() {
    on_each_database(async |app| {
        app.owner.create_tickets(&["Task"]).await;
        let reply = app.owner.patch("/tickets/ACME-1", json!({ "status": "done" })).await;
        reply.expect_problem(422, "invalid", "`status`");
    })
    .await;
}

#[tokio::test]
async fn a_bad_query_names_the_parameter() {
    on_each_database(async |app| {
        for (route, words) in [
            ("/tickets?asignee=me", "`asignee`"),
            ("/tickets?status=sideways", "status"),
            ("/tickets?limit=many", "limit"),
            ("/tickets?cursor=elsewhere", "cursor"),
            ("/audit?since=yesterday", "since"),
            ("/me?verbose=1", "`verbose`"),
        ] {
            app.owner.get(route).await.expect_problem(422, "invalid", words);
        }
    })
    .await;
}

#[tokio::test]
async fn a_nul_in_an_address_is_never_a_fault() {
    on_each_database(async |app| {
        let filters = ["q", "label", "not_label", "assignee", "project", "iteration", "parent", "cursor"];
        let filters = filters.map(|it| format!("/tickets?{it}=a%00"));
        let others = ["/tickets/a%00", "/projects/a%00", "/audit?actor=a%00", "/tickets/%ff"];
        for route in filters.iter().map(String::as_str).chain(others) {
            let reply = app.owner.get(route).await;
            assert!(matches!(reply.status, 404 | 422), "{route}: {reply:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn an_unknown_route_or_method_is_a_problem_too() {
    on_each_database(async |app| {
        app.owner.get("/ticket").await.expect_problem(404, "not_found", "openapi.json");
        app.owner.delete("/tokens/not-an-id").await.expect_problem(404, "not_found", "not-an-id");

        let reply = app.owner.delete("/tickets").await;
        reply.expect_problem(405, "method_not_allowed", "DELETE");
        assert!(reply.header("allow").contains("POST"));
    })
    .await;
}

#[tokio::test]
async fn a_missing_or_wrong_token_is_challenged() {
    on_each_database(async |app| {
        for client in [app.anonymous(), Client::new(&app.url, Some("made-up"))] {
            let reply = client.get("/tickets").await;
            reply.expect_problem(401, "unauthenticated", "token");
            assert_eq!(reply.header("www-authenticate"), "Bearer");
        }
    })
    .await;
}
