//! Expiry, refresh and revocation.

use jiff::SignedDuration;
use serde_json::json;

use super::{expect_turned_away, join, say, scout_in_general};
use crate::app::on_each_database;
use crate::peer::Peer;

#[tokio::test]
async fn an_expired_jwt_leaves_the_socket_open_for_a_refresh() {
    on_each_database(async |app| {
        let (_, approved) = join(&app, "scout", json!({})).await;
        let refresh = json!({ "agent_id": approved["agent_id"], "refresh_token": approved["refresh_token"] });
        let mut jwt = approved["jwt"].clone();
        for _ in 0..2 {
            app.clock.advance(SignedDuration::from_hours(1));
            let mut peer = Peer::open(&app.url).await;
            peer.send("bridge_auth", json!({ "token": jwt })).await;
            assert_eq!(peer.expect("bridge_auth_result").await, json!({ "success": false, "error": "token_expired" }));
            peer.send("bridge_refresh", refresh.clone()).await;
            jwt = peer.expect_welcome().await["token"].take();
        }

        let mut peer = Peer::open(&app.url).await;
        peer.send("bridge_auth", json!({ "token": jwt })).await;
        peer.expect_welcome().await;
        peer.send("bridge_refresh", refresh).await;
        assert!(peer.expect_welcome().await["token"].is_string());
    })
    .await;
}

#[tokio::test]
async fn any_other_failed_authentication_closes_the_socket() {
    on_each_database(async |app| {
        let (scout, _peer, channel) = scout_in_general(&app).await;
        let (_, other) = join(&app, "other", json!({})).await;
        let file = json!({ "channel_id": channel, "filename": "a", "content_type": "text/plain", "size_bytes": 1 });
        let upload = scout.post("/artifacts", file).await.expect(201);
        let upload_grant = upload["upload_url"].as_str().unwrap().rsplit('/').next();
        let unsigned = other["jwt"].as_str().unwrap().rsplit_once('.').map(|(claims, _)| format!("{claims}."));

        for token in [json!("baton_guess"), json!(""), json!(app.owner.token), json!(upload_grant), json!(unsigned)] {
            expect_turned_away(&app, "bridge_auth", json!({ "token": token }), "invalid_token").await;
        }
        for token in [json!("baton_guess"), json!(scout.token), other["jwt"].clone()] {
            let refresh = json!({ "agent_id": other["agent_id"], "refresh_token": token });
            expect_turned_away(&app, "bridge_refresh", refresh, "invalid_refresh").await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_fault_of_the_server_closes_the_socket_without_a_result() {
    on_each_database(async |app| {
        let scout = app.agent("scout").await;
        let mut peer = Peer::open(&app.url).await;
        app.close_database().await;
        peer.send("bridge_auth", json!({ "token": scout.token })).await;
        peer.expect_closed().await;
    })
    .await;
}

#[tokio::test]
async fn revoking_an_agent_ends_its_connection_and_its_work() {
    on_each_database(async |app| {
        let (scout, mut peer, _) = scout_in_general(&app).await;
        say(&app, "/assign @scout Count the stock").await;
        peer.expect_past_events("assignment").await;

        app.owner.delete("/agents/scout").await.expect(204);
        let mut last = json!(null);
        while let Some(frame) = peer.next().await {
            last = frame;
        }
        assert_eq!(last["payload"]["code"], "revoked");
        assert_eq!(app.owner.list("/assignments", "status").await, json!(["cancelled"]));
        expect_turned_away(&app, "bridge_auth", json!({ "token": scout.token }), "invalid_token").await;
    })
    .await;
}
