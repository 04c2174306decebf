//! Each way in can name the run that a change belongs to.

use reqwest::Method;
use serde_json::{Value, json};

use super::call;
use crate::app::{App, on_each_database};
use crate::client::{Client, send};
use crate::peer::Peer;

/// An agent with two runs under way, on ACME-1 and ACME-2, and the first of them.
async fn twice_at_work(app: &App) -> (Client, Value) {
    app.owner.create_tickets(&["One", "Two", "Elsewhere"]).await;
    let agent = app.agent("bot").await;
    let first = agent.post("/tickets/ACME-1/claim", json!({})).await.expect(200)["id"].take();
    agent.post("/tickets/ACME-2/claim", json!({})).await.expect(200);
    (agent, first)
}

#[tokio::test]
async fn mcp_rest_and_the_bridge_name_the_run() {
    on_each_database(async |app| {
        let (agent, run) = twice_at_work(&app).await;
        call(&agent, "comment_on_ticket", json!({ "ticket": "ACME-3", "text": "MCP", "assignment_id": run })).await;
        let comment = |run: &str| {
            send(
                agent
                    .request(Method::POST, "/tickets/ACME-3/comments")
                    .header("Baton-Assignment", run)
                    .json(&json!({ "content": "REST" })),
            )
        };
        comment(run.as_str().unwrap()).await.expect(201);
        comment("the first").await.expect_problem(422, "invalid", "Baton-Assignment");
        let mut peer = Peer::of(&app.url, &agent).await;
        let payload = json!({ "channel_id": "ACME-3", "content": "Bridge" });
        peer.send_raw(json!({ "type": "message", "payload": payload, "assignment_id": run }).to_string()).await;
        peer.send("message", payload).await;
        peer.settle().await;
        assert_eq!(app.owner.list("/audit?kind=MessagePosted", "assignment_id").await, json!([run, run, run, null]));
    })
    .await;
}

#[tokio::test]
async fn a_result_over_the_bridge_that_is_too_long_or_holds_a_nul_is_made_to_fit() {
    on_each_database(async |app| {
        let (agent, run) = twice_at_work(&app).await;
        let mut peer = Peer::of(&app.url, &agent).await;
        let result = format!("a\0b{}", "c".repeat(1_500_000));
        peer.send("assignment_complete", json!({ "assignment_id": run, "success": true, "result": result })).await;
        peer.settle().await;
        let ended = app.owner.get(&format!("/assignments/{}", run.as_str().unwrap())).await.expect(200);
        let result = ended["result"].as_str().unwrap();
        assert!(ended["status"] == "completed" && result.starts_with("a\u{fffd}b") && result.contains("[Cut here"));
    })
    .await;
}
