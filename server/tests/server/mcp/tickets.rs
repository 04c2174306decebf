//! The tools on tickets.

use serde_json::{Value, json};

use super::{call, each, refused, result_of, tool_call};
use crate::app::on_each_database;
use crate::client::send;

#[tokio::test]
async fn an_agent_creates_edits_and_links_tickets() {
    on_each_database(async |app| {
        let bot = app.agent("bot").await;
        app.owner.post("/projects", json!({ "name": "Launch" })).await.expect(201);
        assert_eq!(each(&call(&bot, "list_projects", json!({})).await["items"], "name"), json!(["Launch"]));
        call(&bot, "create_ticket", json!({ "title": "Design", "project": "Launch" })).await;
        call(&bot, "create_ticket", json!({ "title": "Build" })).await;

        let ready = async || each(&call(&bot, "list_tickets", json!({ "ready": true })).await["items"], "key");
        let link = json!({ "ticket": "ACME-2", "type": "blockedBy", "target": "ACME-1" });
        call(&bot, "link_tickets", link.clone()).await;
        assert_eq!(ready().await, json!(["ACME-1"]));
        call(&bot, "unlink_tickets", link).await;
        assert_eq!(ready().await.as_array().unwrap().len(), 2);

        let mut edit = json!({ "ticket": "ACME-1", "title": "Sketch", "project": null });
        refused(&bot, "update_ticket", edit.clone(), "version_required", "expected_version").await;
        edit["expected_version"] = json!(1);
        call(&bot, "update_ticket", edit).await;
        let stale = json!({ "ticket": "ACME-1", "title": "Draw", "expected_version": 1 });
        let conflict = result_of(&bot, "update_ticket", stale).await;
        assert!(conflict["content"][1]["text"].as_str().unwrap().contains("Sketch"), "{conflict}");

        let pull_request = "https://git.example/pulls/1";
        call(&bot, "assign_ticket", json!({ "ticket": "ACME-1", "assignee": "me" })).await;
        call(&bot, "link_tickets", json!({ "ticket": "ACME-1", "type": "parentOf", "target": "ACME-2" })).await;
        call(&bot, "link_ticket_to_pr", json!({ "ticket": "ACME-1", "url": pull_request })).await;
        call(&bot, "comment_on_ticket", json!({ "ticket": "ACME-1", "text": "Drafted." })).await;
        let reviewer = json!({ "ticket": "ACME-1", "principal": "ada@example.com", "role": "reviewer" });
        call(&bot, "add_ticket_collaborator", reviewer).await;

        let read = call(&bot, "get_ticket", json!({ "ticket": "ACME-1" })).await;
        let ticket = &read["ticket"];
        assert_eq!((&ticket["title"], &ticket["project"]), (&json!("Sketch"), &Value::Null));
        assert_eq!((&ticket["assignee"]["name"], &ticket["linked_prs"]), (&json!("bot"), &json!([pull_request])));
        assert_eq!(each(&read["sub_tickets"], "key"), json!(["ACME-2"]));
        assert_eq!(each(&read["latest_comments"], "text"), json!(["Drafted."]));
        assert!(each(&read["collaborators"], "role").as_array().unwrap().contains(&json!("reviewer")));
        assert_eq!(
            each(&call(&bot, "list_tickets", json!({ "q": "sketch" })).await["items"], "key"),
            json!(["ACME-1"])
        );
    })
    .await;
}

#[tokio::test]
async fn not_even_an_owners_token_leaves_the_status_graph() {
    on_each_database(async |app| {
        let ada = &app.owner;
        ada.create_tickets(&["One", "Two", "Three"]).await;
        let ignored = call(ada, "close_ticket", json!({ "ticket": "ACME-1" })).await;
        assert_eq!((&ignored["applied"], &ignored["ticket"]["status"]), (&json!(false), &json!("open")));
        assert_eq!(ignored["allowed"], json!(["inProgress", "blocked", "cancelled"]));
        assert_eq!(
            ignored["note"],
            "The move to done was ignored: ACME-1 is open, and can go to inProgress, blocked, cancelled."
        );
        let forced = json!({ "ticket": "ACME-1", "status": "done", "force": true });
        refused(ada, "set_ticket_status", forced, "invalid", "no argument `force`").await;

        for ticket in ["ACME-1", "ACME-2"] {
            call(ada, "set_ticket_status", json!({ "ticket": ticket, "status": "in progress" })).await;
        }
        call(ada, "close_ticket", json!({ "ticket": "ACME-1" })).await;
        refused(ada, "fail_ticket", json!({ "ticket": "ACME-2", "reason": " " }), "invalid", "reason").await;
        call(ada, "fail_ticket", json!({ "ticket": "ACME-2", "reason": "No such API." })).await;
        call(ada, "close_ticket", json!({ "ticket": "ACME-3", "cancel": true })).await;
        call(ada, "set_ticket_status", json!({ "ticket": "ACME-1", "status": "open" })).await;

        for (key, status) in [("ACME-1", "done"), ("ACME-2", "failed"), ("ACME-3", "cancelled")] {
            assert_eq!(ada.get(&format!("/tickets/{key}")).await.expect(200)["status"], status);
        }
        assert_eq!(ada.get("/tickets/ACME-2").await.expect(200)["error_message"], "No such API.");
    })
    .await;
}

#[tokio::test]
async fn a_call_repeated_under_its_key_creates_once() {
    on_each_database(async |app| {
        let new = json!({ "title": "One", "idempotency_key": "a" });
        let first = call(&app.owner, "create_ticket", new.clone()).await;
        assert_eq!(call(&app.owner, "create_ticket", new).await, first);
        let other = json!({ "title": "Two", "idempotency_key": "a" });
        refused(&app.owner, "create_ticket", other, "idempotency_mismatch", "different request").await;
        assert_eq!(app.owner.list("/tickets", "key").await, json!(["ACME-1"]));
    })
    .await;
}

#[tokio::test]
async fn pages_of_the_longest_tickets_stay_under_20_kb_and_miss_none() {
    on_each_database(async |app| {
        let labels: Vec<_> = (0..30).map(|number| format!("{number:-<40}")).collect();
        let ticket = json!({ "title": "語\"".repeat(250), "labels": labels });
        for _ in 0..25 {
            app.owner.post("/tickets", ticket.clone()).await.expect(201);
        }
        let (mut keys, mut cursor, mut pages) = (Vec::new(), Value::Null, 0);
        while pages == 0 || !cursor.is_null() {
            let reply = send(tool_call(&app.owner, "list_tickets", json!({ "cursor": cursor }))).await;
            assert!(reply.text.len() < 20_000, "{} bytes", reply.text.len());
            let mut page = reply.expect(200)["result"]["structuredContent"].take();
            keys.extend(page["items"].as_array().unwrap().iter().map(|item| item["key"].clone()));
            (cursor, pages) = (page["next_cursor"].take(), pages + 1);
        }
        assert!(pages > 1);
        assert_eq!(json!(keys), app.owner.list("/tickets", "key").await);
    })
    .await;
}

#[tokio::test]
async fn no_type_is_a_union_an_empty_argument_is_left_out_and_a_long_description_comes_in_parts() {
    on_each_database(async |app| {
        let bot = app.agent("bot").await;
        let tools = send(super::rpc(&bot, "tools/list", json!({}))).await.expect(200).to_string();
        assert!(!tools.contains(r#""type":["#) && !tools.contains(r#""type":"null""#));

        let new = json!({ "title": "Long", "description": "é".repeat(20_001), "parent": "", "due_date": "2030-01-01", "assignee": "me" });
        call(&bot, "create_ticket", new).await;
        let listed = call(&bot, "list_tickets", json!({ "label": "", "status": "" })).await;
        assert_eq!(each(&listed["items"], "key"), json!(["ACME-1"]));
        call(&bot, "update_ticket", json!({ "ticket": "ACME-1", "description": "", "clear": ["due_date"] })).await;
        call(&bot, "assign_ticket", json!({ "ticket": "ACME-1", "assignee": "none" })).await;

        let from = call(&bot, "get_ticket", json!({ "ticket": "ACME-1" })).await["description_next"].take();
        let rest = call(&bot, "get_ticket", json!({ "ticket": "ACME-1", "description_from": from })).await;
        let ticket = &rest["ticket"];
        assert_eq!(json!([ticket["description"], ticket["due_date"], ticket["assignee"], rest["description_next"]]), json!(["é", null, null, null]));
    })
    .await;
}

#[tokio::test]
async fn an_agent_finds_dates_that_cannot_hold_and_mends_them() {
    on_each_database(async |app| {
        let bot = app.agent("bot").await;
        app.owner.post("/projects", json!({ "name": "Launch" })).await.expect(201);
        for (title, due, label) in [("Design", "2040-03-09", "ui"), ("Build", "2040-03-02", "api")] {
            let ticket = json!({ "title": title, "project": "Launch", "due_date": due, "labels": [label] });
            call(&bot, "create_ticket", ticket).await;
        }
        assert_eq!(call(&bot, "list_labels", json!({})).await["items"], json!(["api", "ui"]));
        call(&bot, "link_tickets", json!({ "ticket": "ACME-2", "type": "blockedBy", "target": "ACME-1" })).await;

        let build = async || call(&bot, "get_timeline", json!({ "project": "Launch" })).await["items"][1].take();
        let late = build().await;
        assert_eq!(late["blocked_by"], json!(["ACME-1"]));
        assert!(late["conflicts"][0].as_str().unwrap().contains("7 days"), "{late}");
        call(&bot, "update_ticket", json!({ "ticket": "ACME-2", "due_date": "2040-03-16" })).await;
        assert_eq!(build().await["conflicts"], Value::Null);
    })
    .await;
}
