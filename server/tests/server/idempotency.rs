//! A POST with an `Idempotency-Key` takes effect once.

use baton_domain::members::Role;
use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::app::on_each_database;
use crate::client::{Client, Reply, send};

async fn post_once(client: &Client, route: &str, body: Value) -> Reply {
    send(client.request(Method::POST, route).header("Idempotency-Key", "attempt-1").json(&body)).await
}

#[tokio::test]
async fn racing_repeats_all_get_the_first_reply() {
    on_each_database(async |app| {
        let replies = join_all((0..8).map(|_| post_once(&app.owner, "/tickets", json!({ "title": "Once" })))).await;
        for reply in &replies {
            assert_eq!(reply.expect(201), replies[0].expect(201));
        }
        assert_eq!(app.owner.list("/tickets", "key").await, json!(["ACME-1"]));
    })
    .await;
}

#[tokio::test]
async fn the_same_key_with_another_request_is_refused() {
    on_each_database(async |app| {
        post_once(&app.owner, "/tickets", json!({ "title": "One" })).await.expect(201);
        for (route, body) in [("/tickets", json!({ "title": "Two" })), ("/projects", json!({ "name": "One" }))] {
            post_once(&app.owner, route, body).await.expect_problem(422, "idempotency_mismatch", "");
        }
    })
    .await;
}

#[tokio::test]
async fn a_repeat_leaves_out_the_secret() {
    on_each_database(async |app| {
        let mut first = post_once(&app.owner, "/agents", json!({ "name": "bot" })).await.expect(201);
        assert!(first.as_object_mut().unwrap().remove("token").is_some());
        assert_eq!(post_once(&app.owner, "/agents", json!({ "name": "bot" })).await.expect(201), first);
    })
    .await;
}

#[tokio::test]
async fn two_callers_can_use_the_same_key() {
    on_each_database(async |app| {
        let max = app.person("Max", Role::Member).await;
        post_once(&app.owner, "/tickets", json!({ "title": "Same" })).await.expect(201);
        assert_eq!(post_once(&max, "/tickets", json!({ "title": "Same" })).await.expect(201)["key"], "ACME-2");
    })
    .await;
}
