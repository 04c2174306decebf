//! Joining with the workspace's join token.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{ask_to_join, expect_turned_away, join};
use crate::app::on_each_database;
use crate::peer::Peer;

#[tokio::test]
async fn an_approved_agent_authenticates_on_the_socket_that_waited_however_long() {
    on_each_database(async |app| {
        let (mut peer, request) = ask_to_join(&app, "My Scout").await;
        app.clock.advance(SignedDuration::from_hours(5));
        peer.send("message", json!({ "channel_id": "general", "content": "Too early" })).await;
        assert_eq!(peer.expect("bridge_error").await["code"], "unauthenticated");
        assert_eq!(app.owner.list("/join-requests", "runtime").await, json!(["typescript, linux, 1.2.0"]));

        app.owner.post(&format!("/join-requests/{request}/approve"), json!({})).await.expect(200);
        let approved = peer.expect("bridge_approved").await;
        assert_eq!(approved["agent_id"], request);
        peer.send("bridge_auth", json!({ "token": approved["jwt"] })).await;
        assert_eq!(peer.expect_welcome().await, json!({ "success": true, "agent_id": request }));

        let agent = app.owner.get("/agents/My-Scout").await.expect(200);
        assert_eq!((&agent["online"], &agent["capabilities"]), (&json!(true), &json!(["mentions", "search"])));
    })
    .await;
}

#[tokio::test]
async fn a_rejected_agent_or_a_wrong_join_token_is_told_and_dropped() {
    on_each_database(async |app| {
        let (mut peer, request) = ask_to_join(&app, "scout").await;
        app.owner.post(&format!("/join-requests/{request}/reject"), json!({})).await.expect(204);
        peer.expect("bridge_rejected").await;
        peer.expect_closed().await;

        let mut peer = Peer::open(&app.url).await;
        peer.send("bridge_hello", json!({ "join_token": "join_guess", "agent_name": "scout" })).await;
        assert_eq!(peer.expect("bridge_error").await["code"], "unauthenticated");
        peer.expect_closed().await;
        assert_eq!(app.owner.list("/agents", "name").await, json!([]));
    })
    .await;
}

#[tokio::test]
async fn a_request_ends_with_its_socket() {
    on_each_database(async |app| {
        drop(ask_to_join(&app, "scout").await);
        let withdrawn = async {
            while app.owner.list("/join-requests", "name").await != json!([]) {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(Duration::from_secs(30), withdrawn).await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn a_taken_name_needs_a_rename_and_credentials_go_only_to_the_approved_socket() {
    on_each_database(async |app| {
        let mut first = Peer::of(&app.url, &app.agent("scout").await).await;
        let (mut bystander, _) = ask_to_join(&app, "scout").await;
        let (mut second, request) = ask_to_join(&app, "scout").await;
        let approve = format!("/join-requests/{request}/approve");
        app.owner.post(&approve, json!({})).await.expect_problem(409, "already_exists", "scout");

        app.owner.post(&approve, json!({ "name": "scout-2" })).await.expect(200);
        assert_eq!(second.expect("bridge_approved").await["agent_id"], request);
        bystander.settle().await;
        first.settle().await;
    })
    .await;
}

#[tokio::test]
async fn a_replacement_takes_over_the_agent_and_revokes_its_old_credentials() {
    on_each_database(async |app| {
        let (mut old_peer, old) = join(&app, "scout", json!({})).await;
        old_peer.send("bridge_auth", json!({ "token": old["jwt"] })).await;
        old_peer.expect_welcome().await;

        let (mut new_peer, new) = join(&app, "scout", json!({ "replace": true })).await;
        assert_eq!(old_peer.expect("bridge_error").await["code"], "revoked");
        old_peer.expect_closed().await;
        new_peer.send("bridge_auth", json!({ "token": new["jwt"] })).await;
        assert_eq!(new_peer.expect_welcome().await["agent_id"], old["agent_id"]);

        expect_turned_away(&app, "bridge_auth", json!({ "token": old["jwt"] }), "invalid_token").await;
        expect_turned_away(&app, "bridge_refresh", old, "invalid_refresh").await;
    })
    .await;
}
