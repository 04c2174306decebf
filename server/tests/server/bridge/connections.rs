//! What ends a connection, and what does not.

use jiff::SignedDuration;
use serde_json::json;

use super::{ask_to_join, say, scout_in_general};
use crate::app::{Builder, on_each_database};
use crate::client::Client;
use crate::peer::Peer;

#[tokio::test]
async fn a_bad_frame_gets_an_error_and_harms_nothing() {
    on_each_database(async |app| {
        let (_, mut peer, channel) = scout_in_general(&app).await;
        let message = |content: &str| {
            json!({ "type": "message", "payload": { "channel_id": channel, "content": content } }).to_string()
        };
        let table = [
            ("{".to_owned(), "bad_request", "JSON"),
            ("[]".to_owned(), "bad_request", "JSON"),
            ("[".repeat(100_000), "bad_request", "JSON"),
            ("{}".to_owned(), "invalid", "type"),
            (r#"{"type": "dance"}"#.to_owned(), "invalid", "dance"),
            (r#"{"type": "heartbeat", "id": []}"#.to_owned(), "invalid", "id"),
            (r#"{"type": "assignment_ack", "payload": {}}"#.to_owned(), "invalid", "assignment_id"),
            (message("a\0b"), "invalid", "NUL"),
            (message(&"a".repeat(1024 * 1024)), "too_large", "1 MB"),
        ];
        for (frame, code, words) in table {
            peer.send_raw(frame).await;
            let error = peer.expect("bridge_error").await;
            assert!(error["code"] == code && error["message"].as_str().unwrap().contains(words), "{error}");
        }
        peer.send_raw(vec![0, 159]).await;
        assert_eq!(peer.expect("bridge_error").await["code"], "bad_request");
        peer.send_with_id("7", "message", json!({ "channel_id": "nowhere", "content": "Hello" })).await;
        let error = peer.expect("bridge_error").await;
        assert_eq!((&error["code"], &error["id"]), (&json!("not_found"), &json!("7")));

        peer.send_raw(r#"{"type": "heartbeat"}"#).await;
        peer.send_raw(r#"{"type": "heartbeat", "payload": {}, "id": null, "sent": 1}"#).await;
        peer.send_raw(message("Still here")).await;
        peer.settle().await;
        assert_eq!(app.owner.list("/channels/general/messages", "content").await, json!(["Still here"]));
    })
    .await;
}

#[tokio::test]
async fn a_flood_is_slowed_and_arrives_whole_and_in_order() {
    let builder = Builder { rate_limit: 50, ..Builder::default() };
    builder
        .on_each_database(async |app| {
            let (_, mut peer, channel) = scout_in_general(&app).await;
            let contents: Vec<_> = (0..80).map(|n| format!("Line {n}")).collect();
            for content in &contents {
                peer.send("message", json!({ "channel_id": channel, "content": content })).await;
            }
            peer.settle().await;
            assert_eq!(app.owner.list("/channels/general/messages?limit=200", "content").await, json!(contents));
        })
        .await;
}

#[tokio::test]
async fn an_unauthenticated_connection_is_dropped_after_ten_seconds_and_a_silent_one_after_ninety() {
    on_each_database(async |app| {
        let (_, mut talker, _) = scout_in_general(&app).await;
        let silent = Peer::of(&app.url, &app.agent("quiet").await).await;
        let mut stranger = Peer::open(&app.url).await;
        stranger.settle().await;

        app.clock.advance(SignedDuration::from_secs(10));
        stranger.expect_closed().await;
        talker.settle().await;
        app.clock.advance(SignedDuration::from_secs(80));
        silent.expect_closed().await;
        talker.settle().await;
        assert_eq!(app.owner.get("/agents/quiet").await.expect(200)["online"], false);
        assert_eq!(app.owner.get("/agents/scout").await.expect(200)["online"], true);
    })
    .await;
}

#[tokio::test]
async fn an_agent_that_does_not_read_holds_up_no_other() {
    on_each_database(async |app| {
        let (_, mut reader, _) = scout_in_general(&app).await;
        let _never_read = Peer::of(&app.url, &app.agent("deaf").await).await;
        say(&app, "@scout @deaf listen").await;
        reader.expect("channel_event").await;
        // More than the sockets between them can hold.
        let long = "word ".repeat(50_000);
        for _ in 0..24 {
            let id = say(&app, &long).await["id"].take();
            assert_eq!(reader.expect("channel_event").await["event_id"], id);
        }
    })
    .await;
}

#[tokio::test]
async fn the_newest_connection_replaces_the_older_also_on_another_node() {
    on_each_database(async |app| {
        let (scout, mut first, _) = scout_in_general(&app).await;
        let mut second = Peer::of(&app.url, &scout).await;
        assert_eq!(first.expect("bridge_error").await["code"], "replaced");
        first.expect_closed().await;

        let mut third = Peer::of(&app.second_node().await, &scout).await;
        say(&app, "/assign @scout Count the stock").await;
        third.expect_past_events("assignment").await;
        second.send_raw(r#"{"type": "heartbeat"}"#).await;
        assert_eq!(second.expect("bridge_error").await["code"], "replaced");
        second.expect_closed().await;
        assert_eq!(app.owner.get("/agents/scout").await.expect(200)["online"], true);
    })
    .await;
}

#[tokio::test]
async fn stopping_closes_every_socket_and_leaves_nobody_present_or_waiting() {
    on_each_database(async |mut app| {
        let (_, connected, _) = scout_in_general(&app).await;
        let (pending, _) = ask_to_join(&app, "newcomer").await;
        tokio::join!(app.stop(), connected.expect_closed(), pending.expect_closed());

        let owner = Client::new(&app.second_node().await, app.owner.token.as_deref());
        assert_eq!(owner.list("/agents", "online").await, json!([false]));
        assert_eq!(owner.list("/join-requests", "name").await, json!([]));
    })
    .await;
}
