//! The bridge, as a client that knows only the protocol sees it.

mod connections;
mod credentials;
mod joining;
mod work;

use serde_json::{Value, json};

use crate::app::App;
use crate::client::Client;
use crate::peer::Peer;

/// The connected agent `scout`, and the id of the channel `general`.
async fn scout_in_general(app: &App) -> (Client, Peer, Value) {
    let scout = app.agent("scout").await;
    let channel = app.owner.post("/channels", json!({ "name": "general" })).await.expect(201)["id"].take();
    let peer = Peer::of(&app.url, &scout).await;
    (scout, peer, channel)
}

/// Posts in `general` as Ada.
async fn say(app: &App, content: &str) -> Value {
    app.owner.post("/channels/general/messages", json!({ "content": content })).await.expect(201)
}

/// A connection that waits for approval, and the id of its request.
pub async fn ask_to_join(app: &App, name: &str) -> (Peer, String) {
    let join_token = app.owner.post("/join-token", json!({})).await.expect(201)["token"].take();
    let hello = json!({
        "join_token": join_token,
        "agent_name": name,
        "description": null,
        "capabilities": { "mentions": true, "assignments": false, "tools": ["search"] },
        "runtime": { "sdk_version": "1.2.0", "platform": "linux", "language": "typescript" },
        "colour": "green",
    });
    let mut peer = Peer::open(&app.url).await;
    peer.send("bridge_hello", hello).await;
    let request = peer.expect("bridge_pending").await["agent_id"].as_str().unwrap().to_owned();
    (peer, request)
}

/// An approved connection that has yet to authenticate, and its `bridge_approved`.
async fn join(app: &App, name: &str, admission: Value) -> (Peer, Value) {
    let (mut peer, request) = ask_to_join(app, name).await;
    app.owner.post(&format!("/join-requests/{request}/approve"), admission).await.expect(200);
    let approved = peer.expect("bridge_approved").await;
    (peer, approved)
}

/// Sends a credential on a new connection, and checks that it is refused and the socket closed.
async fn expect_turned_away(app: &App, kind: &str, payload: Value, error: &str) {
    let mut peer = Peer::open(&app.url).await;
    peer.send(kind, payload).await;
    assert_eq!(peer.expect("bridge_auth_result").await, json!({ "success": false, "error": error }));
    peer.expect_closed().await;
}
