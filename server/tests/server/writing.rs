//! Attachments, ticks, edits of messages, and what a ticket's page is sent.

use std::io;

use baton_domain::members::Role;
use futures::future::join_all;
use futures::stream;
use reqwest::{Body, Method};
use serde_json::{Value, json};

use crate::app::on_each_database;
use crate::browser::Browser;
use crate::client::{Reply, send};

async fn attach(browser: &Browser, filename: &str, content_type: &str, size: usize, body: impl Into<Body>) -> Reply {
    let file = [("filename", filename), ("content_type", content_type), ("size_bytes", &size.to_string())];
    send(browser.at(Method::POST, "/w/acme/attachments").query(&file).body(body)).await
}

/// Where the Markdown link in a reply leads.
fn address(reply: &Reply) -> &str {
    assert_eq!(reply.status, 200, "{}", reply.text);
    reply.text.rsplit_once('(').unwrap().1.trim_end_matches(')')
}

async fn call(browser: &Browser, function: &str, mut arguments: Value) -> Reply {
    arguments["slug"] = json!("acme");
    send(browser.at(Method::POST, &format!("/fn/{function}")).json(&arguments)).await
}

#[tokio::test]
async fn an_attachment_is_streamed_in_by_a_contributor_and_read_only_by_members() {
    on_each_database(async |app| {
        let (_, outsider) = (app.person("Vera", Role::Viewer).await, app.outsider().await);
        let [ada, vera, olga] = [
            Browser::signed_in(&app.url, "ada").await,
            Browser::signed_in(&app.url, "vera").await,
            Browser::signed_in(&app.url, "olga").await,
        ];
        // Over the limit on other bodies.
        let content = "0123456789".repeat(200_000);
        let reply = attach(&ada, "../a [b].png", "image/png", content.len(), content.clone()).await;
        assert!(reply.text.starts_with(r"![a \[b\].png](/w/acme/artifacts/"), "{}", reply.text);
        assert_eq!(app.owner.list("/audit?kind=FileAttached", "subject").await, json!(["a [b].png"]));

        let (file, shown) = (address(&reply), vera.open(address(&reply)).await);
        assert!(shown.text == content && shown.header("content-disposition").starts_with("inline"));
        let again =
            |browser: &Browser| send(browser.at(Method::GET, file).header("if-none-match", shown.header("etag")));
        assert_eq!([again(&vera).await.status, again(&olga).await.status], [304, 404]);
        assert_eq!(olga.open(&file.replace("acme", "other")).await.status, 404);
        let route = format!("{}/content", file.trim_start_matches("/w/acme"));
        assert_eq!([app.owner.get(&route).await.status, outsider.get(&route).await.status], [200, 404]);

        let nobody = Browser::new(&app.url);
        assert_ne!(nobody.open(file).await.status, 200);
        for (browser, status) in [(&nobody, 401), (&vera, 403), (&olga, 404)] {
            assert_eq!(attach(browser, "a.txt", "text/plain", 1, "a").await.status, status);
        }
    })
    .await;
}

#[tokio::test]
async fn an_attached_svg_or_page_is_only_ever_a_download() {
    on_each_database(async |app| {
        let ada = Browser::signed_in(&app.url, "ada").await;
        for content_type in ["image/svg+xml", "text/html"] {
            let reply = attach(&ada, "a.png", content_type, 6, "<svg/>").await;
            assert!(reply.text.starts_with("[a.png]("), "{}", reply.text);
            let file = ada.open(address(&reply)).await;
            assert_eq!(file.header("content-type"), "application/octet-stream");
            assert!(file.header("content-disposition").starts_with("attachment"));
        }
    })
    .await;
}

#[tokio::test]
async fn an_attachment_over_the_limit_or_not_of_its_stated_size_is_refused() {
    on_each_database(async |app| {
        let ada = Browser::signed_in(&app.url, "ada").await;
        for (size, status, words) in [(200_000_000, 413, "the limit is 100 MB"), (4, 413, "more"), (6, 422, "fewer")] {
            let body = Body::wrap_stream(stream::iter([io::Result::Ok("12345")]));
            let reply = attach(&ada, "a.txt", "text/plain", size, body).await;
            assert!(reply.status == status && reply.text.contains(words), "{reply:?}");
        }
        assert_eq!(app.owner.list("/audit?kind=FileAttached", "seq").await, json!([]));
    })
    .await;
}

#[tokio::test]
async fn ticks_that_race_all_hold_and_one_on_a_task_that_has_changed_is_refused() {
    on_each_database(async |app| {
        let ada = Browser::signed_in(&app.url, "ada").await;
        let list: String = ["a", "b", "c", "same", "same"].map(|task| format!("- [ ] {task}\n")).concat();
        let ticket = app.owner.post("/tickets", json!({ "title": "Tasks", "description": list })).await.expect(201);
        let page = call(&ada, "ticket", json!({ "ticket": "ACME-1" })).await.expect(200);
        let markup = page["description"]["html"].as_str().unwrap();
        let tasks: Vec<_> = markup.split("data-task=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
        let tick = |task: &str, done: bool| {
            call(&ada, "tick", json!({ "subject": { "Description": ticket["id"] }, "task": task, "done": done }))
        };
        let description = async || app.owner.get("/tickets/ACME-1").await.expect(200)["description"].take();

        for reply in join_all(tasks.iter().map(|task| tick(task, true))).await {
            reply.expect(200);
        }
        assert_eq!(description().await, list.replace("[ ]", "[x]"));

        app.owner.patch("/tickets/ACME-1", json!({ "description": "- [x] new\n- [x] a" })).await.expect(200);
        tick(tasks[0], false).await.expect(200);
        tick(tasks[1], false).await.expect(409);
        assert_eq!(description().await, "- [x] new\n- [ ] a");
    })
    .await;
}

#[tokio::test]
async fn a_page_is_sent_a_description_once_and_not_again_until_it_changes() {
    on_each_database(async |app| {
        let ada = Browser::signed_in(&app.url, "ada").await;
        app.owner.create_tickets(&["Long"]).await;
        let mut wanted = json!("Whole");
        for (description, copies) in [("A walrus.", 1), ("A walrus.", 0), ("The walrus.", 1)] {
            let description = format!("{}{description}", "Padding. ".repeat(100));
            app.owner.patch("/tickets/ACME-1", json!({ "description": description })).await.expect(200);
            let reply = call(&ada, "ticket", json!({ "ticket": "ACME-1", "wanted": wanted })).await;
            assert_eq!(reply.text.matches("walrus").count(), copies);
            wanted = json!({ "IfChanged": reply.expect(200)["description"]["digest"] });
        }
    })
    .await;
}

#[tokio::test]
async fn an_agent_edits_its_own_comment_and_finds_similar_tickets_over_rest() {
    on_each_database(async |app| {
        let scout = app.agent("scout").await;
        app.owner.create_tickets(&["Retry payments", "Unrelated"]).await;
        assert_eq!(scout.list("/similar-tickets?title=Payment+fails", "key").await, json!(["ACME-1"]));
        scout.get("/similar-tickets").await.expect_problem(422, "invalid", "title");

        let posted = scout.post("/tickets/ACME-1/comments", json!({ "content": "First" })).await.expect(201);
        let route = format!("/messages/{}", posted["id"].as_str().unwrap());
        let edited = scout.patch(&route, json!({ "content": "Second", "expected_version": 1 })).await.expect(200);
        assert!(edited["content"] == "Second" && edited["edited_at"].is_string());
        let stale = json!({ "content": "Third", "expected_version": 1 });
        scout.patch(&route, stale.clone()).await.expect_problem(409, "version_conflict", "version 2");
        app.owner.patch(&route, stale).await.expect_problem(403, "forbidden", "Only its author, scout");
        assert_eq!(app.owner.get(&route).await.expect(200), edited);
    })
    .await;
}
