//! What an operator relies on: metrics, logs, and a quick answer under overload.

use std::process::Stdio;

use baton_workflow::testing::Backend;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::app;
use crate::client::{Client, send};
use crate::peer::Peer;
use crate::site::{Site, on_each_database};

#[tokio::test]
async fn metrics_are_for_the_holder_of_their_token() {
    on_each_database(async |site| {
        let user = site.create_owner().await;
        let scrape = async |ready: &Value, token| {
            send(Client::new(ready["url"].as_str().unwrap(), token).at(Method::GET, "/metrics")).await
        };
        let (_server, ready) = site.serve("serve").await;
        scrape(&ready, None).await.expect_problem(404, "not_found", "BATON_METRICS_TOKEN");

        let (_server, ready) = site.serve("serve --metrics-token sesame").await;
        let url = ready["url"].as_str().unwrap();
        let ada = Client::new(url, user["token"].as_str());
        ada.get("/tickets/ACME-7").await.expect(404);
        let agent = ada.post("/agents", json!({ "name": "bot" })).await.expect(201);
        let _connected = Peer::of(url, &Client::new(url, agent["token"].as_str())).await;
        for wrong in [None, user["token"].as_str()] {
            scrape(&ready, wrong).await.expect(401);
        }
        let text = scrape(&ready, Some("sesame")).await.text;
        let counted =
            r#"baton_http_requests_total{method="GET",route="/api/v1/workspaces/{slug}/tickets/{key}",status="404"} 1"#;
        for line in [counted, "baton_agents_connected 1", "baton_database_up 1", "baton_timer_lag_seconds 0"] {
            assert!(text.lines().any(|it| it == line), "no {line} in {text}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_line_of_the_log_names_its_request_and_no_secret() {
    let site = Site::new(Backend::Sqlite).await;
    let mut command = site.command("serve --listen 127.0.0.1:0 --log requests=info --log-format json");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let ready = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let anyone = Client::new(serde_json::from_str::<Value>(&ready).unwrap()["url"].as_str().unwrap(), Some("sesame"));
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();

    let made = send(anyone.at(Method::PUT, "/uploads/sesame?token=sesame")).await;
    let given = send(anyone.at(Method::GET, "/healthz").header("x-request-id", "from-the-proxy")).await;
    assert_eq!((made.header("x-request-id").len(), given.header("x-request-id")), (36, "from-the-proxy"));
    for (reply, route) in [(made, "/uploads/{grant}"), (given, "/healthz")] {
        let line = log.next_line().await.unwrap().unwrap();
        let entry: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(entry["span"]["request_id"], reply.header("x-request-id"));
        assert_eq!((&entry["span"]["route"], &entry["status"]), (&json!(route), &json!(reply.status)));
        assert!(!line.contains("sesame"), "{line}");
    }
}

#[tokio::test]
async fn a_full_server_turns_requests_away_and_recovers() {
    app::on_each_database(async |app| {
        // The server asks for a body once it has admitted its request. 56 of a megabyte and 72 small ones fill it.
        let mut held = Vec::new();
        for bytes in [1 << 20; 56].into_iter().chain([1; 72]) {
            if held.len() == 56 {
                let large = json!({ "title": "Large", "description": "a".repeat(900_000) });
                app.owner.post("/tickets", large).await.expect_problem(503, "unavailable", "too many requests");
                app.owner.get("/me").await.expect(200);
            }
            let mut socket = TcpStream::connect(app.url.trim_start_matches("http://")).await.unwrap();
            let head =
                format!("POST /mcp HTTP/1.1\r\nhost: a\r\nexpect: 100-continue\r\ncontent-length: {bytes}\r\n\r\n");
            socket.write_all(head.as_bytes()).await.unwrap();
            let mut answer = [0; 25];
            socket.read_exact(&mut answer).await.unwrap();
            assert_eq!(&answer, b"HTTP/1.1 100 Continue\r\n\r\n");
            held.push(socket);
        }
        let refused = app.owner.get("/me").await;
        refused.expect_problem(503, "unavailable", "too many requests");
        assert_eq!(refused.header("retry-after"), "1");
        assert_eq!(send(app.owner.at(Method::GET, "/healthz")).await.status, 200);

        let mut last = held.pop().unwrap();
        last.write_all(b"x").await.unwrap();
        last.read_u8().await.unwrap();
        app.owner.get("/me").await.expect(200);
    })
    .await;
}

#[tokio::test]
async fn a_node_with_another_key_or_store_of_files_does_not_start() {
    on_each_database(async |site| {
        drop(site.serve("serve").await);
        let serve = "serve --listen 127.0.0.1:0";
        site.write("data/secret.key", &"another key ".repeat(3));
        site.fail(serve, "BATON_SECRET_KEY").await;
        site.succeed("admin adopt-settings", "").await;
        drop(site.serve("serve").await);

        std::fs::rename(site.path("data/artifacts"), site.path("elsewhere")).unwrap();
        site.fail(serve, "BATON_ARTIFACTS_URL").await;
        site.succeed("admin adopt-settings", "").await;
        drop(site.serve("serve").await);
    })
    .await;
}

#[tokio::test]
async fn no_command_makes_a_second_database_beside_a_servers() {
    let site = crate::site::Site::new(baton_workflow::testing::Backend::Sqlite).await;
    site.fail("admin seed --workspace acme --tickets 1", "does not exist").await;
    drop(site.serve("serve").await);

    // As the unit's user, whose home is the data folder, but without the unit's environment.
    site.write("password", "a long enough password");
    let mut command =
        site.command("admin create-user --email a@example.com --name A --workspace acme --password-stdin");
    command.env_remove("BATON_DATA").env("HOME", site.path("data"));
    let output = command.stdin(std::fs::File::open(site.path("password")).unwrap()).output().await.unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("server's --data"),
        "{output:?}"
    );
}
