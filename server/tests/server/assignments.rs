//! Agents that take their work over REST.

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::on_each_database;
use crate::client::{Client, Reply, send};

fn route_of(assignment: &Value) -> String {
    format!("/assignments/{}", assignment["id"].as_str().unwrap())
}

async fn post_nothing(client: &Client, route: &str) -> Reply {
    send(client.request(Method::POST, route)).await
}

#[tokio::test]
async fn a_pull_agent_takes_a_ticket_to_review_with_a_person_overseeing() {
    on_each_database(async |app| {
        let (ada, scout) = (&app.owner, app.agent("scout").await);
        ada.patch("/agents/scout", json!({ "delivery": "pull" })).await.expect(200);
        ada.create_tickets(&["Count the stock"]).await;
        let assignment = ada.post("/assignments", json!({ "agent": "scout", "ticket": "ACME-1" })).await.expect(201);
        let at = |step: &str| format!("{}/{step}", route_of(&assignment));
        assert_eq!(scout.list("/assignments?agent=me&status=queued", "ticket").await, json!(["ACME-1"]));
        assert_eq!(scout.get(&at("context")).await.expect(200)["ticket"]["key"], "ACME-1");

        post_nothing(ada, &at("ack")).await.expect(403);
        scout.post(&at("ack"), json!({ "eager": true })).await.expect_problem(422, "invalid", "eager");
        assert_eq!(post_nothing(&scout, &at("ack")).await.expect(200)["status"], "accepted");
        assert_eq!(scout.post(&at("ack"), json!({})).await.expect(200)["status"], "accepted");
        let running = scout.post(&at("status"), json!({ "message": "Aisle 2" })).await.expect(200);
        let extended = ada.post(&at("extend"), json!({ "seconds": 600 })).await.expect(200);
        assert!(extended["deadline"].as_str() > running["deadline"].as_str());
        assert_eq!(scout.post(&at("usage"), json!({ "tokens": 900 })).await.expect(200)["tokens"], 900);

        scout.post(&at("escalate"), json!({ "reason": "Aisle 3 is locked" })).await.expect(200);
        assert_eq!(ada.list("/inbox", "kind").await, json!(["escalation"]));
        assert_eq!(ada.get("/inbox/counts").await.expect(200), json!({ "unread": 1, "decisions": 1 }));
        assert_eq!(post_nothing(ada, &at("resolve")).await.expect(200)["escalation"], json!(null));

        scout.post(&at("complete"), json!({ "status": "completed", "summary": "412 items" })).await.expect(200);
        assert_eq!(ada.get("/tickets/ACME-1").await.expect(200)["status"], "inReview");
        post_nothing(ada, &at("cancel")).await.expect_problem(409, "assignment_finished", "");
        for log in [at("log"), "/channels/ACME-1/timeline".to_owned()] {
            assert!(ada.get(&log).await.expect(200).to_string().contains("412 items"), "{log}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_claim_has_one_winner_and_its_late_result_can_be_accepted() {
    on_each_database(async |app| {
        let (ada, scout, rival) = (&app.owner, app.agent("scout").await, app.agent("rival").await);
        ada.create_tickets(&["Count the stock"]).await;
        let route = route_of(&post_nothing(&scout, "/tickets/ACME-1/claim").await.expect(200));
        post_nothing(&rival, "/tickets/ACME-1/claim").await.expect_problem(409, "claim_conflict", "ACME-1");

        assert_eq!(post_nothing(ada, &format!("{route}/cancel")).await.expect(200)["status"], "cancelled");
        let result = json!({ "status": "completed", "summary": "412 items" });
        scout.post(&format!("{route}/complete"), result).await.expect_problem(409, "assignment_finished", "");
        let accepted = post_nothing(ada, &format!("{route}/accept-late-result")).await.expect(200);
        assert_eq!(accepted["late_result"]["accepted_by"]["name"], "Ada");
    })
    .await;
}

#[tokio::test]
async fn pausing_one_agent_or_all_refuses_their_changes() {
    on_each_database(async |app| {
        let scout = app.agent("scout").await;
        for (whom, field) in [("/agents/scout", "paused"), ("/policy", "all_paused")] {
            assert_eq!(post_nothing(&app.owner, &format!("{whom}/pause")).await.expect(200)[field], true);
            scout.post("/tickets", json!({ "title": "New" })).await.expect_problem(403, "agent_paused", "paused");
            assert_eq!(post_nothing(&app.owner, &format!("{whom}/resume")).await.expect(200)[field], false);
            scout.create_tickets(&["New"]).await;
        }
        app.owner.delete("/agents/ada@example.com").await.expect(404);
    })
    .await;
}

#[tokio::test]
async fn a_mention_adds_a_listener_and_a_notice_that_can_be_read_and_dismissed() {
    on_each_database(async |app| {
        let (ada, scout) = (&app.owner, app.agent("scout").await);
        ada.post("/channels", json!({ "name": "general" })).await.expect(201);
        ada.post("/channels/general/messages", json!({ "content": "@scout hello" })).await.expect(201);
        assert_eq!(ada.get("/channels/general").await.expect(200)["agents"][0]["name"], "scout");
        ada.delete("/channels/general/agents/scout").await.expect(204);
        assert_eq!(ada.get("/channels/general").await.expect(200)["agents"], json!([]));

        let item = format!("/inbox/{}", scout.list("/inbox", "id").await[0].as_str().unwrap());
        post_nothing(ada, &format!("{item}/read")).await.expect(404);
        post_nothing(&scout, &format!("{item}/read")).await.expect(204);
        assert_eq!(scout.list("/inbox", "read").await, json!([true]));
        post_nothing(&scout, &format!("{item}/dismiss")).await.expect(204);
        assert_eq!(scout.list("/inbox", "id").await, json!([]));
    })
    .await;
}
