//! An agent's end of the bridge. It speaks plain JSON, so that the tests pin the wire format and not Baton's own types.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::client::Client;

pub struct Peer(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Peer {
    pub async fn open(url: &str) -> Self {
        Self(connect_async(format!("{}/bridge/ws", url.replacen("http", "ws", 1))).await.unwrap().0)
    }

    /// Authenticated with the agent's API token.
    pub async fn of(url: &str, agent: &Client) -> Self {
        let mut peer = Self::open(url).await;
        peer.send("bridge_auth", json!({ "token": agent.token })).await;
        peer.expect_welcome().await;
        peer
    }

    pub async fn send_raw(&mut self, message: impl Into<Message>) {
        self.0.send(message.into()).await.unwrap();
    }

    pub async fn send(&mut self, kind: &str, payload: Value) {
        self.send_raw(json!({ "type": kind, "payload": payload }).to_string()).await;
    }

    pub async fn send_with_id(&mut self, id: &str, kind: &str, payload: Value) {
        self.send_raw(json!({ "type": kind, "payload": payload, "id": id }).to_string()).await;
    }

    /// Returns once all that was sent has been carried out, and checks that it drew no other answer.
    pub async fn settle(&mut self) {
        self.send_raw(r#"{"type": "heartbeat", "id": "settle"}"#).await;
        assert_eq!(self.expect("ack").await, json!({ "id": "settle" }));
    }

    /// None once the server has closed the socket.
    pub async fn next(&mut self) -> Option<Value> {
        match timeout(Duration::from_secs(30), self.0.next()).await.expect("no frame came")?.ok()? {
            Message::Text(text) => Some(serde_json::from_str(&text).unwrap()),
            Message::Close(_) => None,
            other => panic!("unexpected {other:?}"),
        }
    }

    /// The payload of the very next frame.
    pub async fn expect(&mut self, kind: &str) -> Value {
        let mut frame = self.next().await.unwrap_or_else(|| panic!("closed in place of {kind}"));
        assert_eq!(frame["type"], kind, "{frame}");
        frame["payload"].take()
    }

    /// The payload of the next frame that is no channel event.
    pub async fn expect_past_events(&mut self, kind: &str) -> Value {
        loop {
            let mut frame = self.next().await.unwrap_or_else(|| panic!("closed in place of {kind}"));
            if frame["type"] != "channel_event" {
                assert_eq!(frame["type"], kind, "{frame}");
                return frame["payload"].take();
            }
        }
    }

    /// The payload of the successful result that comes before the welcome.
    pub async fn expect_welcome(&mut self) -> Value {
        let (result, welcome) = (self.expect("bridge_auth_result").await, self.expect("bridge_welcome").await);
        assert_eq!((&result["success"], &result["agent_id"]), (&json!(true), &welcome["agent_id"]));
        assert!(welcome["workspace_id"].is_string());
        result
    }

    pub async fn expect_closed(mut self) {
        assert_eq!(self.next().await, None);
    }
}
