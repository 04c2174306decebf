//! Uploads and downloads.

use std::io;
use std::path::{Path, PathBuf};

use futures::stream;
use jiff::SignedDuration;
use reqwest::{Body, Method};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::app::{App, Builder, on_each_database};
use crate::browser::Browser;
use crate::client::{Reply, http, send};
use crate::peer::Peer;

/// Announces a file in the channel of a new ticket. Returns its id and its upload URL.
async fn announce(app: &App, filename: &str, content_type: &str, size: usize) -> (String, String) {
    let ticket = app.owner.post("/tickets", json!({ "title": "Files" })).await.expect(201);
    let file =
        json!({ "channel_id": ticket["key"], "filename": filename, "content_type": content_type, "size_bytes": size });
    let artifact = app.owner.post("/artifacts", file).await.expect(201);
    (text(&artifact["id"]), text(&artifact["upload_url"]))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

async fn put(url: &str, body: impl Into<Body>) -> Reply {
    send(http().put(url).body(body)).await
}

/// A body with no `Content-Length`.
fn chunked(content: &'static str) -> Body {
    Body::wrap_stream(stream::iter([io::Result::Ok(content)]))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_the_stores_mark = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("store-");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| !is_the_stores_mark(path));
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[tokio::test]
async fn an_agent_uploads_over_the_bridge_and_only_members_download() {
    on_each_database(async |app| {
        let mut peer = Peer::of(&app.url, &app.agent("scout").await).await;
        let channel = app.owner.post("/channels", json!({ "name": "general" })).await.expect(201)["id"].take();
        // Over the limit on other bodies, and more than one part for the store.
        let content: String = (0..900_000).map(|n| format!("{n}\n")).collect();
        let request = json!({
            "channel_id": channel,
            "assignment_id": null,
            "filename": "../stock.csv",
            "content_type": "text/csv",
            "size_bytes": content.len(),
            "request_id": "r1",
        });
        peer.send("artifact_upload_request", request).await;
        let ready = peer.expect("artifact_upload_ready").await;
        assert_eq!(ready["request_id"], "r1");
        let (id, complete) = (text(&ready["artifact_id"]), json!({ "artifact_id": ready["artifact_id"] }));
        peer.send("artifact_upload_complete", complete.clone()).await;
        assert_eq!(peer.expect("bridge_error").await["code"], "invalid");

        put(&text(&ready["upload_url"]), content.clone()).await.expect(200);
        let (route, page) = (format!("/artifacts/{id}/content"), format!("/w/acme/artifacts/{id}"));
        app.owner.get(&route).await.expect(404);
        peer.send("artifact_upload_complete", complete).await;
        peer.settle().await;

        for reply in [app.owner.get(&route).await, Browser::signed_in(&app.url, "ada").await.open(&page).await] {
            assert!(reply.text == content, "{}", reply.status);
            assert_eq!(reply.header("content-type"), "text/csv");
            assert!(reply.header("content-disposition").starts_with("attachment; filename=\"stock.csv\""));
        }
        app.outsider().await;
        assert_eq!(Browser::signed_in(&app.url, "olga").await.open(&page).await.status, 404);
        assert_eq!(Browser::new(&app.url).open(&page).await.status, 401);
    })
    .await;
}

#[tokio::test]
async fn a_wrong_size_or_a_broken_off_upload_leaves_nothing_and_may_be_retried() {
    on_each_database(async |app| {
        let (id, url) = announce(&app, "a.txt", "text/plain", 5).await;
        put(&url, "four").await.expect_problem(422, "invalid", "5 bytes");
        put(&url, chunked("four")).await.expect_problem(422, "invalid", "5 bytes");
        put(&url, "sixsix").await.expect_problem(413, "too_large", "5 bytes");
        put(&url, chunked("sixsix")).await.expect_problem(413, "too_large", "5 bytes");

        let mut socket = TcpStream::connect(app.url.trim_start_matches("http://")).await.unwrap();
        let half = format!("PUT {} HTTP/1.1\r\nhost: baton\r\ncontent-length: 5\r\n\r\nfi", &url[app.url.len()..]);
        socket.write_all(half.as_bytes()).await.unwrap();
        socket.shutdown().await.unwrap();
        let mut answer = String::new();
        socket.read_to_string(&mut answer).await.unwrap();
        assert!(answer.contains("broke off"), "{answer}");

        assert_eq!(files_in(&app.artifacts()), [] as [PathBuf; 0]);
        assert_eq!(app.owner.get(&format!("/artifacts/{id}")).await.expect(200)["state"], "announced");
        put(&url, chunked("fives")).await.expect(200);
        put(&url, "again").await.expect_problem(409, "already_exists", "uploaded already");
        assert_eq!(std::fs::read(&files_in(&app.artifacts())[0]).unwrap(), b"fives");
    })
    .await;
}

#[tokio::test]
async fn an_altered_or_expired_url_is_refused() {
    on_each_database(async |app| {
        let (_, url) = announce(&app, "a.txt", "text/plain", 5).await;
        put(&url[..url.len() - 4], "fives").await.expect_problem(403, "forbidden", "unchanged");
        app.clock.advance(SignedDuration::from_mins(15));
        put(&url, "fives").await.expect_problem(403, "forbidden", "expired");
        assert_eq!(files_in(&app.artifacts()), [] as [PathBuf; 0]);
    })
    .await;
}

#[tokio::test]
async fn html_svg_and_scripts_are_served_as_bytes_to_save() {
    on_each_database(async |app| {
        for (content_type, content) in [("text/html", "<p>Hi"), ("image/svg+xml", "<svg/>"), ("text/javascript", "")] {
            let (id, url) = announce(&app, "größe\"; x=\".html", content_type, content.len()).await;
            put(&url, content).await.expect(200);
            send(app.owner.request(Method::POST, &format!("/artifacts/{id}/complete"))).await.expect(200);
            let reply = app.owner.get(&format!("/artifacts/{id}/content")).await;
            assert_eq!((reply.text.as_str(), reply.header("content-type")), (content, "application/octet-stream"));
            assert_eq!(reply.header("x-content-type-options"), "nosniff");
            assert!(reply.header("content-security-policy").starts_with("sandbox"));
            assert_eq!(
                reply.header("content-disposition"),
                "attachment; filename=\"gr__e__ x__.html\"; filename*=UTF-8''gr%C3%B6%C3%9Fe%22%3B%20x%3D%22%2Ehtml"
            );
        }
    })
    .await;
}

#[tokio::test]
async fn an_upload_url_is_at_the_public_url() {
    let builder = Builder { public_url: Some("https://baton.example.com"), ..Builder::default() };
    builder
        .on_each_database(async |app| {
            let (_, url) = announce(&app, "a.txt", "text/plain", 5).await;
            assert!(url.starts_with("https://baton.example.com/uploads/"), "{url}");
        })
        .await;
}

#[tokio::test]
async fn of_two_uploads_to_one_url_only_one_wins() {
    on_each_database(async |app| {
        for _ in 0..10 {
            let (id, url) = announce(&app, "a.txt", "text/plain", 5).await;
            let (first, second) = tokio::join!(put(&url, "first"), put(&url, "other"));
            assert_eq!(first.status + second.status, 200 + 409);
            app.owner.post(&format!("/artifacts/{id}/complete"), json!({})).await.expect(200);
            let winner = if first.status == 200 { "first" } else { "other" };
            assert_eq!(app.owner.get(&format!("/artifacts/{id}/content")).await.text, winner);
        }
    })
    .await;
}

#[tokio::test]
async fn a_deleted_artifact_leaves_the_store() {
    on_each_database(async |app| {
        let (id, url) = announce(&app, "a.txt", "text/plain", 5).await;
        put(&url, "fives").await.expect(200);
        app.owner.post(&format!("/artifacts/{id}/complete"), json!({})).await.expect(200);
        assert_eq!(app.owner.delete(&format!("/artifacts/{id}")).await.status, 204);
        app.owner.get(&format!("/artifacts/{id}/content")).await.expect(404);
        while !app.baton.discarded_files().await.unwrap().is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        assert_eq!(files_in(&app.artifacts()), [] as [PathBuf; 0]);
    })
    .await;
}
