//! Handoffs, approvals and budgets, as a program sees them. The guards have a table of their own.

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::on_each_database;
use crate::client::send;
use crate::peer::Peer;

fn contract(agent: &str) -> Value {
    json!({
        "agent": agent, "task_id": "T-1", "task": "Write the report", "acceptance_criteria": ["Short", "True"],
        "deadline": "2h", "priority": "high",
    })
}

#[tokio::test]
async fn a_handoff_is_declined_taken_over_rejected_and_then_verified() {
    on_each_database(async |app| {
        let (ada, first, second) = (&app.owner, app.agent("first").await, app.agent("second").await);
        let lacking = ada.post("/handoffs", json!({ "agent": "first", "task": "Write" })).await;
        lacking.expect_problem(422, "invalid", "acceptance_criteria, deadline, priority");
        let mut new = contract("first");
        new["fallback_agent"] = json!("second");
        let sent = ada.post("/handoffs", new.clone()).await.expect(201);
        assert_eq!([&sent["status"], &sent["agent"], &sent["ticket"]], ["pending", "first", "ACME-1"]);
        assert_eq!(ada.post("/handoffs", new).await.expect(201), sent);

        let declined = first.post("/handoffs/T-1/decline", json!({ "reason": "Busy" })).await.expect(200);
        assert_eq!([&declined["status"], &declined["agent"]], ["pending", "second"]);
        let deliver = async |receipt| {
            assert_eq!(second.post("/handoffs/T-1/ack", json!({})).await.expect(200)["status"], "acknowledged");
            second.post("/handoffs/T-1/receipt", receipt).await.expect(200)
        };
        assert_eq!(deliver(json!({ "result": "A draft" })).await["status"], "in_progress");
        let rejected = ada.post("/handoffs/T-1/verify", json!({ "accept": false, "reason": "Long" })).await.expect(200);
        assert_eq!((&rejected["receipt"], &rejected["attempts"]), (&Value::Null, &json!(3)));

        let receipt = &deliver(json!({ "result": "Final", "evidence": ["One page", "Checked"] })).await["receipt"];
        assert_eq!((&receipt["on_time"], &receipt["evidence"]), (&json!(true), &json!(["One page", "Checked"])));
        let accept = json!({ "accept": true });
        second.post("/handoffs/T-1/verify", accept.clone()).await.expect_problem(403, "forbidden", "you worked on it");
        ada.post("/handoffs/T-1/verify", accept).await.expect(200);
        assert_eq!(ada.list("/handoffs", "status").await, json!(["complete"]));
        assert_eq!(ada.get("/tickets/ACME-1").await.expect(200)["status"], "done");
    })
    .await;
}

#[tokio::test]
async fn a_sender_extends_reassigns_and_cancels_a_handoff() {
    on_each_database(async |app| {
        let (lead, first, _) = (app.agent("lead").await, app.agent("first").await, app.agent("second").await);
        let sent = lead.post("/handoffs", contract("first")).await.expect(201);
        let later = json!({ "deadline": "2d" });
        first.post("/handoffs/T-1/extend", later.clone()).await.expect_problem(403, "forbidden", "its sender");
        let extended = lead.post("/handoffs/T-1/extend", later).await.expect(200);
        assert!(extended["deadline"].as_str() > sent["deadline"].as_str());
        let reassigned = lead.post("/handoffs/T-1/reassign", json!({ "agent": "second" })).await.expect(200);
        assert_eq!(reassigned["agent"], "second");
        lead.post("/handoffs/T-1/cancel", json!({})).await.expect(200);
        assert_eq!(lead.get("/handoffs/T-1").await.expect(200)["status"], "failed");

        assert_eq!(first.get("/handoff-protocol").await.expect(200)["bind_type"], "task-delegation");
        assert!(first.get("/handoff-protocol/text").await.text.contains("✅ Acknowledged TASK_ID"));
    })
    .await;
}

#[tokio::test]
async fn a_change_that_awaits_approval_answers_202_and_runs_once_it_is_approved() {
    on_each_database(async |app| {
        let (ada, bot) = (&app.owner, app.agent("bot").await);
        ada.create_tickets(&["Guarded"]).await;
        ada.put("/channels/ACME-1/autonomy/bot", json!({ "autonomy": "act_with_approval" })).await.expect(200);
        let ask = async |priority| {
            let reply = bot.patch("/tickets/ACME-1", json!({ "priority": priority })).await;
            let awaiting = reply.expect(202);
            assert_eq!(reply.header("content-type"), "application/json");
            assert_eq!((&awaiting["code"], awaiting.as_object().unwrap().len()), (&json!("awaiting_approval"), 3));
            format!("/approvals/{}", awaiting["approval_id"].as_str().unwrap())
        };
        let (high, low) = (ask("high").await, ask("low").await);
        assert_eq!(bot.get(&high).await.expect(200)["status"], "pending");
        assert_eq!(ada.list("/tickets?priority=high,low", "key").await, json!([]));

        let approve = format!("{high}/approve");
        bot.post(&approve, json!({})).await.expect(403);
        assert_eq!(ada.post(&approve, json!({})).await.expect(200)["status"], "approved");
        ada.post(&approve, json!({})).await.expect_problem(409, "already_decided", "approved");
        ada.post(&format!("{low}/reject"), json!({ "reason": "It is urgent" })).await.expect(200);
        assert!(bot.get(&low).await.expect(200)["outcome"].as_str().unwrap().ends_with("It is urgent"));
        assert_eq!(ada.list("/tickets", "priority").await, json!(["high"]));

        ada.delete("/channels/ACME-1/autonomy/bot").await.expect(204);
        bot.patch("/tickets/ACME-1", json!({ "priority": "low" })).await.expect(200);
        let document = send(ada.at(Method::GET, "/api/v1/openapi.json")).await.expect(200);
        let responses = &document["paths"]["/api/v1/workspaces/{slug}/tickets/{key}"]["patch"]["responses"];
        assert!(responses["202"]["content"]["application/json"].to_string().contains("AwaitingApproval"));
    })
    .await;
}

#[tokio::test]
async fn the_bridge_answers_a_change_that_awaits_approval_with_no_error() {
    on_each_database(async |app| {
        let (bot, _) = (app.agent("bot").await, app.agent("other").await);
        app.owner.post("/channels", json!({ "name": "work" })).await.expect(201);
        for agent in ["/agents/bot", "/agents/other"] {
            app.owner.patch(agent, json!({ "autonomy": "act_with_approval" })).await.expect(200);
        }
        let mut peer = Peer::of(&app.url, &bot).await;
        let command = json!({ "channel_id": "work", "content": "/assign @other Help" });
        peer.send("message", command.clone()).await;
        let told = peer.expect("channel_event").await;

        peer.send_with_id("again", "message", command).await;
        let ack = peer.expect("ack").await;
        assert_eq!(ack["message"], told["content"]);
        assert_eq!(app.owner.list("/inbox", "approval_id").await, json!([ack["approval_id"]]));
    })
    .await;
}

#[tokio::test]
async fn a_budget_shows_what_is_left_and_whether_it_is_enforced() {
    on_each_database(async |app| {
        let (ada, lead, bot) = (&app.owner, app.agent("lead").await, app.agent("bot").await);
        ada.create_tickets(&["The whole"]).await;
        let (route, hundred) = ("/tickets/ACME-1/budget", json!({ "budget_cents": 100 }));
        lead.put(route, hundred.clone()).await.expect(403);
        assert_eq!(ada.put(route, hundred.clone()).await.expect(200)["left_cents"], 100);
        ada.patch("/agents/lead", hundred).await.expect(200);
        let standing = async || {
            let budget = ada.get(route).await.expect(200);
            json!([budget["spent_cents"], budget["left_cents"], budget["enforced"]])
        };

        let part = json!({ "agent": "bot", "title": "A part", "parent": "ACME-1", "budget_cents": 60 });
        let delegated = lead.post("/delegations", part).await.expect(201);
        assert_eq!(standing().await, json!([null, 40, true]));
        let work = format!("/assignments/{}", delegated["assignment"]["id"].as_str().unwrap());
        bot.post(&format!("{work}/ack"), json!({})).await.expect(200);
        bot.post(&format!("{work}/complete"), json!({ "status": "completed", "summary": "Done" })).await.expect(200);
        assert_eq!(standing().await, json!([null, 100, false]));
        bot.post(&format!("{work}/usage"), json!({ "cost_cents": 25 })).await.expect(200);
        assert_eq!(standing().await, json!([25, 75, true]));
        assert!(ada.list("/agent-budgets", "left_cents").await.as_array().unwrap().contains(&json!(75)));

        ada.delete(route).await.expect(204);
        assert_eq!(standing().await, json!([25, null, false]));
    })
    .await;
}
