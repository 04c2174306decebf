//! The tools that give work to another agent.

use serde_json::{Value, json};

use super::{at_work, call, each, refused, result_of};
use crate::app::on_each_database;
use crate::client::Client;

fn contract(task_id: &str) -> Value {
    json!({
        "agent": "coder", "task_id": task_id, "task": "Write the exporter", "acceptance_criteria": ["Quotes commas"],
        "deadline": "2h", "priority": "high",
    })
}

#[tokio::test]
async fn delegated_work_is_found_done_and_reported_back() {
    on_each_database(async |app| {
        let ((planner, _), coder) = (at_work(&app).await, app.agent("coder").await);
        assert_eq!(each(&call(&planner, "list_agents", json!({})).await["items"], "name"), json!(["coder", "planner"]));
        let part = json!({ "agent": "coder", "title": "Quoting", "description": "Mind commas.", "parent": "ACME-1" });
        assert_eq!(call(&planner, "delegate_task", part).await["ticket"]["parent"], "ACME-1");

        let waiting = call(&coder, "list_assignments", json!({ "agent": "me", "status": "queued,dispatched" })).await;
        assert_eq!(each(&waiting["items"], "ticket"), json!(["ACME-2"]));
        let briefing = call(&coder, "acknowledge_assignment", json!({})).await;
        assert!(briefing["description"].as_str().unwrap().contains("Mind commas."), "{briefing}");
        let back = json!({ "agent": "planner", "title": "Yours" });
        refused(&coder, "delegate_task", back, "delegation_cycle", "Delegation refused:").await;
        call(&coder, "complete_assignment", json!({ "status": "completed", "summary": "Commas are quoted." })).await;

        let inbox = call(&planner, "get_inbox", json!({})).await;
        assert!(each(&inbox["items"], "text").to_string().contains("Commas are quoted."), "{inbox}");
    })
    .await;
}

#[tokio::test]
async fn work_can_be_assigned_first_then_dispatched_and_cancelled() {
    on_each_database(async |app| {
        let ((planner, _), coder) = (at_work(&app).await, app.agent("coder").await);
        let statuses =
            async || each(&call(&coder, "list_assignments", json!({ "agent": "me" })).await["items"], "status");
        call(&planner, "delegate_ticket", json!({ "agent": "coder", "title": "Later", "parent": "ACME-1" })).await;
        assert_eq!(statuses().await, json!([]));

        let work = call(&planner, "dispatch_ticket", json!({ "ticket": "ACME-2", "agent": "coder" })).await;
        call(&planner, "cancel_assignment", json!({ "assignment_id": work["assignment_id"] })).await;
        assert_eq!(statuses().await, json!(["cancelled"]));
        let aside = call(&planner, "assign_task", json!({ "agent_name": "coder", "description": "Look around" })).await;
        assert_eq!((&aside["status"], &aside["ticket"]), (&json!("dispatched"), &Value::Null));
    })
    .await;
}

#[tokio::test]
async fn a_receipt_is_verified_by_its_sender_and_not_by_its_worker_or_a_persons_token() {
    on_each_database(async |app| {
        let ((planner, _), coder) = (at_work(&app).await, app.agent("coder").await);
        call(&planner, "send_handoff", contract("csv")).await;
        let deliver = async |result: &str| {
            let briefing = call(&coder, "acknowledge_assignment", json!({})).await;
            call(&coder, "submit_receipt", json!({ "task_id": "csv", "result": result, "evidence": ["Tested"] })).await;
            briefing["description"].to_string()
        };
        assert!(deliver("First").await.contains("Quotes commas"));

        let accept = json!({ "task_id": "csv", "accept": true });
        refused(&coder, "verify_receipt", accept.clone(), "forbidden", "you worked on it").await;
        refused(&app.owner, "verify_receipt", accept.clone(), "forbidden", "outside MCP").await;
        call(&planner, "verify_receipt", json!({ "task_id": "csv", "accept": false, "reason": "Tabs break it." }))
            .await;
        assert!(deliver("Second").await.contains("Tabs break it."));

        let receipt = call(&planner, "get_handoff", json!({ "task_id": "csv" })).await["receipt"].take();
        assert_eq!((&receipt["result"], &receipt["evidence"]), (&json!("Second"), &json!(["Tested"])));
        assert_eq!(call(&planner, "verify_receipt", accept).await["status"], "complete");
    })
    .await;
}

#[tokio::test]
async fn a_handoff_can_be_declined_given_up_extended_reassigned_and_cancelled() {
    on_each_database(async |app| {
        let ((planner, _), coder) = (at_work(&app).await, app.agent("coder").await);
        app.agent("tester").await;
        call(&planner, "send_handoff", contract("a")).await;
        assert_eq!(
            call(&coder, "decline_handoff", json!({ "task_id": "a", "reason": "Busy" })).await["status"],
            "failed"
        );

        let ticket = call(&planner, "send_handoff", contract("b")).await["ticket"].take();
        call(&coder, "acknowledge_assignment", json!({})).await;
        let given_up = call(&coder, "fail_ticket", json!({ "ticket": ticket, "reason": "Too hard" })).await;
        assert!(given_up["note"].as_str().unwrap().contains("handoff b"), "{given_up}");

        let sent = call(&planner, "send_handoff", contract("c")).await;
        let manage = async |field: &str, value: &str| {
            call(&planner, "manage_handoff", json!({ "task_id": "c", field: value })).await
        };
        assert!(manage("deadline", "5h").await["deadline"].as_str() > sent["deadline"].as_str());
        assert_eq!(manage("agent", "tester").await["agent"], "tester");
        assert_eq!(manage("cancel_reason", "Not needed").await["status"], "failed");
    })
    .await;
}

#[tokio::test]
async fn a_change_that_awaits_approval_is_no_error() {
    on_each_database(async |app| {
        let new = json!({ "name": "junior", "autonomy": "act_with_approval" });
        let junior = Client::new(&app.url, app.owner.post("/agents", new).await.expect(201)["token"].as_str());
        let result = result_of(&junior, "create_ticket", json!({ "title": "One" })).await;
        let held = &result["structuredContent"];
        assert_eq!((&result["isError"], &held["code"]), (&json!(false), &json!("awaiting_approval")));
        assert_eq!(app.owner.list("/inbox", "approval_id").await, json!([held["approval_id"]]));
        assert_eq!(app.owner.list("/tickets", "key").await, json!([]));
    })
    .await;
}

#[tokio::test]
async fn an_agent_runs_a_plan_and_reviews_its_steps() {
    on_each_database(async |app| {
        let ((planner, _), coder) = (at_work(&app).await, app.agent("coder").await);
        for title in ["Parse", "Print"] {
            call(&planner, "delegate_ticket", json!({ "agent": "coder", "title": title, "parent": "ACME-1" })).await;
        }
        call(&planner, "link_tickets", json!({ "ticket": "ACME-2", "type": "blocking", "target": "ACME-3" })).await;
        let preview = call(&planner, "preview_plan", json!({ "ticket": "ACME-1" })).await;
        assert_eq!(preview["steps"], json!(["ACME-2: coder", "ACME-3: coder"]));
        let plan = call(&planner, "run_plan", json!({ "ticket": "ACME-1", "preview": preview["fingerprint"] })).await;
        assert_eq!(each(&plan["next"], "work"), json!(["dispatched", "It waits for ACME-2."]));
        let pause = json!({ "plan_id": plan["plan_id"], "action": "pause" });
        refused(&coder, "steer_plan", pause, "forbidden", "the agent that started it").await;

        for ticket in ["ACME-2", "ACME-3"] {
            call(&coder, "acknowledge_assignment", json!({})).await;
            call(&coder, "complete_assignment", json!({ "status": "completed", "summary": "Done." })).await;
            call(&planner, "review_ticket", json!({ "ticket": ticket, "accept": true })).await;
        }
        assert_eq!(call(&planner, "get_plan", json!({ "plan_id": plan["plan_id"] })).await["status"], "finished");
    })
    .await;
}

#[tokio::test]
async fn an_agent_hears_of_a_ticket_that_it_follows() {
    on_each_database(async |app| {
        let (_, watcher) = (at_work(&app).await, app.agent("watcher").await);
        for (follow, content) in [(true, "Heard"), (false, "Unheard")] {
            call(&watcher, "follow_ticket", json!({ "ticket": "ACME-1", "follow": follow })).await;
            app.owner.post("/tickets/ACME-1/comments", json!({ "content": content })).await.expect(201);
        }
        assert_eq!(each(&call(&watcher, "get_inbox", json!({})).await["items"], "text"), json!(["Heard"]));
    })
    .await;
}
